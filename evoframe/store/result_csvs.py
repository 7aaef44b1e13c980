"""The results as tidy tables: the run folder's CSV files, and the pandas views."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from evoframe.records import ExperimentRecord, ModelRecord, ResultsRecord
from evoframe.store.files import as_text


def _models(results: ResultsRecord) -> Iterator[tuple[tuple[str, str], ExperimentRecord, ModelRecord]]:
    for name, experiment in results.experiments.items():
        for label, model in experiment.models.items():
            yield (name, label), experiment, model


def _frame(rows: list[tuple], columns: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["experiment", "model", *columns.split()])


def scores(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        (*who, number, fold.repeat, fold.rotation, fold.orientation, part, metric, value)
        for who, experiment, model in _models(results)
        for part, summaries in (("train", model.train), ("test", model.test))
        for metric, summary in summaries.items()
        for number, (fold, value) in enumerate(zip(experiment.folds, summary.folds, strict=True), 1)
    ]
    return _frame(rows, "fold repeat rotation orientation rows metric value")


def summary(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        (*who, metric, test.mean, test.sd, model.train[metric].mean, model.connections and model.connections.mean)
        for who, _, model in _models(results)
        for metric, test in model.test.items()
    ]
    return _frame(rows, "metric test test_sd train connections")


def comparisons(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        (name, c.model, c.against, c.metric, c.difference, *(c.interval or (None, None)), c.p, c.outcome)
        for name, experiment in results.experiments.items()
        for c in experiment.comparisons
    ]
    return _frame(rows, "against metric difference low high p outcome")


def history(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        (*who, str(number), step.number, step.best_cost, step.mean_cost, step.connections, step.trainings)
        for who, _, model in _models(results)
        for number, search in [*enumerate(model.searches, 1), *([("final", model.final.search)] if model.final else [])]
        for step in search.history
    ]
    return _frame(rows, "search generation best_cost mean_cost connections trainings")


def curves(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        (*who, str(number), epoch, *errors, epoch == fit.curve.kept)
        for who, _, model in _models(results)
        for number, fit in [*enumerate(model.fits, 1), *([("final", model.final.fit)] if model.final else [])]
        if fit.curve
        for epoch, errors in enumerate(zip_longest(fit.curve.training, fit.curve.validation or ()), 1)
    ]
    return _frame(rows, "fold epoch training_error validation_error kept")


def predictions(file: Path, experiment: ExperimentRecord) -> pd.DataFrame:
    """Read an experiment's predictions back, with labels as they were written."""
    texts = ["model", *(["actual", "prediction"] if experiment.classes else [])]
    frame = pd.read_csv(file, dtype=dict.fromkeys(texts, str), keep_default_na=False)
    written = {as_text(text): text for text in (*experiment.models, *experiment.classes)}
    return frame.assign(**{name: frame[name].replace(written) for name in texts if name in frame})

"""The results as tidy tables: the run folder's CSV files, and the pandas views."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from evoframe.records import ExperimentRecord, Generation, ModelRecord, ResultsRecord
from evoframe.store.files import as_text

_OF_A_GENERATION = ("best_cost", "mean_cost", "connections", "trainings", "min_cost", "diversity")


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
        (*who, metric, test.mean, test.sd, model.train[metric].mean, model.size, model.flash)
        for who, _, model in _models(results)
        for metric, test in model.test.items()
    ]
    return _frame(rows, "metric test test_sd train connections bytes")


def comparisons(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        (name, c.model, c.against, c.metric, c.difference, *(c.interval or (None, None)), c.p, c.outcome)
        for name, experiment in results.experiments.items()
        for c in experiment.comparisons
    ]
    return _frame(rows, "against metric difference low high p outcome")


def history(results: ResultsRecord) -> pd.DataFrame:
    rows = [
        {"experiment": name, "model": label, "search": which, **_generation(step)}
        for (name, label), _, model in _models(results)
        for which, search in model.named_searches.items()
        for step in search.history
    ]
    return pd.DataFrame(rows) if rows else _frame([], f"search generation {' '.join(_OF_A_GENERATION)}")


def history_of(generations: Sequence[Generation]) -> pd.DataFrame:
    """Of one search."""
    rows = list(map(_generation, generations))
    return pd.DataFrame(rows, columns=None if rows else ["generation", *_OF_A_GENERATION])


def _generation(step: Generation) -> dict[str, Any]:
    """A strategy's figures follow the usual ones."""
    usual = {"generation": step.number} | {name: getattr(step, name) for name in _OF_A_GENERATION}
    return usual | {f"figure_{name}": figure for name, figure in step.figures.items()}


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

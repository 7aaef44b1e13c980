"""Gather an experiment's finished searches into its record and its files."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evoframe.api import Fold, Outcome
from evoframe.digests import digest
from evoframe.evaluation import verdicts
from evoframe.evaluation.dependence import copy_factor, evidence, group_column, periods_of
from evoframe.evaluation.effects import effects_of
from evoframe.evaluation.importance import combined_importance
from evoframe.evaluation.jackknife import jackknife, row_keys
from evoframe.evaluation.scores import Scores, combined_details, summarise
from evoframe.evaluation.seed_tests import compare_seeds
from evoframe.evaluation.segments import cut, segments
from evoframe.evaluation.significance import compare_models, pairs_to_compare
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.tasks import FitResult, SearchResult
from evoframe.preparation.intervals import Intervals, fit_intervals
from evoframe.preparation.target import actual_values
from evoframe.records import (
    ColumnRecord,
    DataRecord,
    ExperimentRecord,
    FinalRecord,
    FoldRecord,
    ModelRecord,
    Rotation,
    Summary,
    Verdict,
)
from evoframe.store.candidate_files import candidates_bytes
from evoframe.store.file_names import candidates_file, kept_file, model_file, predictions_file
from evoframe.store.files import csv_bytes
from evoframe.store.models import model_in, with_intervals
from evoframe.tables.dataset import Dataset


def _digest(dataset: Dataset, scored: np.ndarray, *parts: np.ndarray) -> str:
    """Stored, and compared across versions and machines: what is hashed here must not change."""
    return digest(
        *(rows.astype("<i8") for rows in parts),
        actual_values(dataset, scored).astype("<f8"),
        *([] if dataset.weights is None else [dataset.weights[scored].astype("<f8")]),
    )


def fold_records(dataset: Dataset, folds: Sequence[tuple[int, Fold]], originals: np.ndarray) -> list[FoldRecord]:
    return [
        FoldRecord(
            repeat=repeat,
            rotation=fold.rotation,
            orientation=fold.orientation,
            digest=_digest(dataset, fold.test, fold.search, fold.train, fold.test),
            search_rows=len(fold.search),
            train_rows=len(fold.train),
            test_rows=len(fold.test),
            seen_rows=len(fold.search) + int(np.isin(fold.train, fold.search, invert=True, kind="table").sum()),
            copy_factor=copy_factor(originals, fold),
            periods=periods,
        )
        for (repeat, fold), periods in zip(folds, periods_of(dataset, [fold for _, fold in folds]), strict=True)
    ]


class ExperimentSummary:
    def __init__(self, experiment: Experiment, searches: Mapping[str, Sequence[SearchResult]]) -> None:
        self._experiment, self._dataset, self._searches = experiment, experiment.data.dataset, searches
        self._folds = [fold for _, fold in experiment.folds]
        self._tested = np.concatenate([fold.test for fold in self._folds])
        self._fold_of_tested = np.repeat(np.arange(len(self._folds)), [len(fold.test) for fold in self._folds])
        self._evidence = evidence(experiment.data.facts, experiment.originals, self._folds)
        self._fits = {
            label: sorted((fit for result in results for fit in result.fits if fit.fold), key=lambda fit: fit.fold)
            for label, results in searches.items()
        }
        scored = {name for fits in self._fits.values() for fit in fits for name in fit.test}
        self._scoring = [metric for metric in experiment.metrics if metric.name in scored]
        self._numbers = {metric.name: metric.higher_is_better for metric in self._scoring}
        self._keys = row_keys(self._tested, self._evidence)
        self._groups = None if experiment.options.splitter.column_is_input else group_column(self._dataset, self._folds)
        self._cuts = {column.name: cut(column.take(self._tested)) for column in experiment.segments}
        if self._groups:
            self._cuts[self._groups.name] = cut(self._groups.take(self._tested), by_value=True)
        self.files: dict[str, bytes] = {predictions_file(experiment.name): csv_bytes(self._predictions())}
        self.record = self._record()

    def _record(self) -> ExperimentRecord:
        experiment, dataset = self._experiment, self._dataset
        folds = fold_records(dataset, experiment.folds, experiment.originals)
        models = {plan.label: self._model(plan.label, plan.model.name) for plan in experiment.models}
        pairs = pairs_to_compare(list(models), experiment.options.baseline)
        return ExperimentRecord(
            task=dataset.task,
            rows=len(dataset),
            targets=[column.name for column in dataset.targets],
            classes=list(dataset.classes),
            higher_is_better=self._numbers,
            models=models,
            comparisons=compare_models(models, self._numbers, folds, pairs),
            seed_comparisons=compare_seeds(models, self._numbers, folds, pairs),
            folds=folds,
            data=self._data(),
            predictions=predictions_file(experiment.name),
            settings=experiment.settings(),
            positive=dataset.positive,
            groups=self._groups.name if self._groups else None,
            digest=_digest(dataset, np.arange(len(dataset))),
        )

    def _data(self) -> DataRecord:
        dataset = self._dataset
        roles = dataset.left_out | {column.name: "input" for column in dataset.inputs}
        roles |= {column.name: "target" for column in dataset.targets}
        columns = [
            ColumnRecord(name=c.name, kind=c.kind, role=roles.get(c.name, "splitter"), missing=int(c.missing.sum()))
            for c in dataset.table.columns
        ]
        table = dataset.table
        return DataRecord(
            source=table.source, reading=table.reading, columns=columns, notices=list(self._experiment.notices)
        )

    def _summaries(self, scores: Sequence[Mapping[str, float | None]]) -> dict[str, Summary]:
        return {metric: summarise(fold.get(metric) for fold in scores) for metric in self._numbers}

    def _model(self, label: str, use: str) -> ModelRecord:
        fits, results = self._fits[label], self._searches[label]
        searches = [result.search for result in results if result.search.folds]
        sizes = summarise(fit.record.connections for fit in fits)
        numbers = summarise(fit.record.fitted_numbers for fit in fits)
        inputs = [column.name for column in self._dataset.inputs]
        outcome = None if self._dataset.task == "clustering" else self._outcome(fits)
        importance = combined_importance(inputs, [fit.losses for fit in fits], is_network=sizes.mean is not None)
        return ModelRecord(
            use=use,
            test=self._summaries([fit.test for fit in fits]),
            train=self._summaries([fit.train for fit in fits]),
            connections=None if sizes.mean is None else sizes,
            fitted_numbers=None if numbers.mean is None else numbers,
            trainings=sum(search.trainings for search in searches) + sum(fit.record.trainings for fit in fits),
            verdict=self._by_first_metric(self._verdict(fits), outcome),
            details=combined_details(self._experiment.metrics, [Scores(fit.test, fit.details) for fit in fits]),
            rotations=self._rotations(fits),
            searches=searches,
            fits=[fit.record for fit in fits],
            final=self._final(label, [*importance]) if self._experiment.options.final else None,
            notices=list(dict.fromkeys(notice for result in results for notice in result.notices)),
            importance=importance,
            jackknife=jackknife(self._scoring, outcome, self._keys) if outcome else {},
            candidates=self._candidates(label),
            segments={
                name: segments(parts, outcome, self._tested, self._scoring)
                for name, parts in self._cuts.items()
                if outcome
            },
        )

    def _filed(self, name: str, content: str | bytes) -> str:
        self.files[name] = content.encode() if isinstance(content, str) else content
        return name

    def _candidates(self, label: str) -> str | None:
        searches = {
            str(number) if result.search.folds else "final": result.candidates
            for number, result in enumerate(self._searches[label], 1)
            if result.candidates
        }
        if not searches:
            return None
        return self._filed(candidates_file(self._experiment.name, label), candidates_bytes(searches))

    def _rotations(self, fits: Sequence[FitResult]) -> dict[str, Rotation]:
        def means(scores: Sequence[Mapping[str, float | None]]) -> dict[str, float | None]:
            return {metric: summary.mean for metric, summary in self._summaries(scores).items()}

        grouped: dict[str, list[FitResult]] = {}
        for fold, fit in zip(self._folds, fits, strict=True):
            if fold.rotation is not None:
                grouped.setdefault(fold.rotation, []).append(fit)
        return {
            name: Rotation(train=means([fit.train for fit in group]), test=means([fit.test for fit in group]))
            for name, group in grouped.items()
        }

    def _verdict(self, fits: Sequence[FitResult]) -> Verdict:
        dataset, predicted = self._dataset, np.concatenate([fit.predicted for fit in fits])
        actual, weights = actual_values(dataset, self._tested), dataset.weights_of(self._tested)
        if dataset.task == "classification":
            return verdicts.classifier_verdict(actual, predicted, self._evidence, weights)
        if dataset.task == "regression":
            return verdicts.regressor_verdict(actual, predicted, self._training_means(), self._evidence, weights)
        return verdicts.clustering_verdict(actual, predicted, self._fold_of_tested, weights is not None)

    def _training_means(self) -> np.ndarray:
        """[test row, target] With an exposure, the mean rate times the row's own."""
        dataset, rates = self._dataset, []
        exposures = np.ones(len(dataset)) if dataset.exposure is None else dataset.exposure.values
        for rows in (fold.train for fold in self._folds):
            weights = dataset.weights_of(rows)
            rates.append(np.average(actual_values(dataset, rows), 0, weights) / np.average(exposures[rows], 0, weights))
        return np.array(rates)[self._fold_of_tested] * exposures[self._tested, None]

    def _by_first_metric(self, usual: Verdict, outcome: Outcome | None) -> Verdict:
        if not (outcome and self._scoring):
            return usual
        return verdicts.with_first_metric(usual, self._scoring, outcome, self._evidence)

    def _outcome(self, fits: Sequence[FitResult]) -> Outcome:
        """The test rows of all folds."""
        dataset = self._dataset
        shares = [np.concatenate([fit.columns[f"probability_{name}"] for fit in fits]) for name in dataset.classes]
        return Outcome(
            actual=actual_values(dataset, self._tested),
            predicted=np.concatenate([fit.predicted for fit in fits]),
            probabilities=np.column_stack(shares) if shares else None,
            classes=dataset.classes,
            positive=None if dataset.positive is None else dataset.classes.index(dataset.positive),
            weights=dataset.weights_of(self._tested),
            exposures=dataset.exposures_of(self._tested),
        )

    def _final(self, label: str, by_importance: list[str]) -> FinalRecord:
        def filed(content: str | None, front_point: int | None = None) -> str | None:
            return content and self._filed(model_file(name, label, front_point), content)

        fold = len(self._folds) if self._experiment.options.final == "tested" else 0
        result, fit = next((result, fit) for result in self._searches[label] for fit in result.fits if fit.fold == fold)
        name, rows = self._experiment.name, self._folds[-1].train if fold else np.arange(len(self._dataset))
        kept = {id_: self._filed(kept_file(name, label, id_), content) for id_, content in fit.kept_models.items()}
        front = [
            point.model_copy(update={"file": filed(content, point.connections)})
            for point, content in zip(fit.record.front, fit.front_models, strict=True)
        ]
        record = fit.record.model_copy(update={"front": front})
        model, effects, dataset = fit.model, None, self._dataset
        if model and dataset.task != "clustering":
            effects = effects_of(saved := model_in(model), dataset.inputs, rows, by_importance)
            model = with_intervals(saved, self._intervals(label)) if dataset.task == "regression" else model
        return FinalRecord(
            search=result.search,
            fit=record,
            train=fit.train,
            file=filed(model),
            hits=fit.hits,
            kept=kept,
            effects=effects,
            fold=fold or None,
        )

    def _intervals(self, label: str) -> Intervals:
        """The folds' errors on their test rows stand for those of the saved model."""
        dataset, predicted = self._dataset, np.concatenate([fit.predicted for fit in self._fits[label]])
        actual = actual_values(dataset, self._tested)
        return fit_intervals(actual, predicted, self._tested, dataset.weights_of(self._tested))

    def _predictions(self) -> pd.DataFrame:
        """Every model's prediction for every test row."""
        targets, rows = self._dataset.targets, self._tested
        shared = {"fold": self._fold_of_tested + 1, "row": self._dataset.row_numbers[rows]}
        for column in targets:
            shared["actual" if len(targets) == 1 else f"actual_{column.name}"] = column.take(rows).cells()
        if self._dataset.weights is not None:
            shared["weight"] = self._dataset.weights[rows]
        return pd.concat(
            pd.DataFrame({"model": label, **shared}).join(
                pd.concat((pd.DataFrame(fit.columns) for fit in fits), ignore_index=True)
            )
            for label, fits in self._fits.items()
        )

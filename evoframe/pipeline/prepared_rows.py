"""Fit a model's preparation on some rows, and apply it to any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evoframe import limits
from evoframe.api import Model, RowFacts, Rows, Targets, TrainedModel
from evoframe.api.faults import bad_result, call
from evoframe.config.model_plan import ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.evaluation.counts import repeats
from evoframe.networks.stored import AnyNetwork
from evoframe.networks.topology import frozen
from evoframe.pipeline.column_inputs import Made, fit_column
from evoframe.pipeline.learnt_inputs import add_learnt, learns
from evoframe.preparation.inputs import Preparation, RawRows
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.preparation.profile import Profile
from evoframe.preparation.steps import Matrix
from evoframe.preparation.target import Target, actual_values
from evoframe.tables.dataset import Dataset
from evoframe.tables.roles.row_weights import relative
from evoframe.tables.table import Column


class TrainingRows(NamedTuple):
    positions: np.ndarray  # [row] in the table
    ids: np.ndarray  # [row] which also tell its repeats apart
    actual: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class TaskData:
    """What all the searches of an experiment work on."""

    dataset: Dataset
    facts: RowFacts

    @cached_property
    def repeats(self) -> np.ndarray | None:
        return repeats(self.dataset)

    def training_rows(self, positions: np.ndarray) -> TrainingRows:
        """A row with a count is repeated, since no model could hold out a part of one row."""
        dataset, ids = self.dataset, positions
        weights = np.ones(len(positions)) if dataset.weights is None else dataset.weights[positions]
        if self.repeats is not None:
            times = self.repeats[positions]
            ids = np.arange(times.sum()) + (self.repeats.cumsum()[positions] - times.cumsum()).repeat(times)
            positions, weights = positions.repeat(times), (weights / times).repeat(times)
        actual, exposures = actual_values(dataset, positions), dataset.exposures_of(positions)
        if exposures is not None:  # Any model can learn rates, of which the longer observed are the surer.
            actual, weights = actual / exposures[:, None], weights * exposures
        return TrainingRows(positions, ids, actual, relative(weights))


@dataclass(frozen=True, eq=False)
class Prepared:
    data: TaskData
    preparation: Preparation
    target: Target
    made: Sequence[Made]  # [input] before a reducer
    fitted_on: np.ndarray  # the ids of those rows

    @property
    def trains_on_others(self) -> bool:
        """Whether `rows` may have other inputs than `inputs` gives."""
        return self.data.repeats is not None or any(made.cross_fitted is not None for made in self.made)

    def inputs(self, positions: np.ndarray) -> np.ndarray:
        """As the saved model computes them."""
        return frozen(self._stored(positions))

    def model(self, network: AnyNetwork) -> TrainedModel:
        """New rows must also have the exposure, which no input reads."""
        dataset, preparation = self.data.dataset, self.preparation
        if column := dataset.exposure:
            columns, profiles = {column.name: "numeric"}, {column.name: Profile.of(column)}
            update = {"columns": preparation.columns | columns, "profiles": preparation.profiles | profiles}
            preparation = preparation.model_copy(update=update)
        return TrainedModel(preparation, network, self.target, dataset.reading)

    def rows(self, positions: np.ndarray) -> Rows:
        """To train on. Those that the preparation was fitted on get cross-fitted inputs."""
        dataset, preparation, matrix = self.data.dataset, self.preparation, self.preparation.matrix
        positions, ids, actual, weights = self.data.training_rows(positions)
        exposures = dataset.exposures_of(positions)
        numbers = {name: number for number, name in enumerate(preparation.columns)}
        learnt = np.array([made.learnt for made in self.made])
        learnt = np.array(matrix.weights)[learnt].any(0) if matrix else learnt
        return Rows(
            task=dataset.task,
            inputs=frozen(self._cross_fitted(positions, ids)),
            targets=frozen(self.target.encode(actual)),
            weights=frozen(weights),
            classes=dataset.classes if dataset.task == "classification" else (),
            names=preparation.names,
            columns=tuple(range(len(learnt)) if matrix else (numbers[item.column] for item in preparation.inputs)),
            refines=(False,) * len(learnt) if matrix else tuple(made.refines for made in self.made),
            learnt=tuple(learnt.tolist()),
            _facts=self.data.facts.take(positions),
            _raw=RawRows(preparation, self._table, positions),
            _scales=self.target.desired_scales,
            _link=self.target.link,
            _positive=dataset.positive,
            exposures=None if exposures is None else frozen(exposures),
            _has_costs=len(self.target.costs or ()) > 2,
        )

    @property
    def _table(self) -> dict[str, Column]:
        return {column.name: column for column in self.data.dataset.inputs}

    def _stored(self, positions: np.ndarray) -> np.ndarray:
        limits.CELLS.check(len(positions) * len(self.preparation.names))
        return self.preparation.apply(self._table, positions)

    def _cross_fitted(self, positions: np.ndarray, ids: np.ndarray) -> np.ndarray:
        inputs, matrix, table = self._stored(positions), self.preparation.matrix, self._table
        if crossed := {place: m.cross_fitted for place, m in enumerate(self.made) if m.cross_fitted is not None}:
            _, rows, fitted = np.intersect1d(ids, self.fitted_on, return_indices=True)
            for place, values in crossed.items():
                if matrix:
                    item = self.made[place].item
                    shifts = values[fitted] - item.apply(table[item.column].take(positions[rows]))
                    inputs[rows] += np.outer(shifts, matrix.weights[place])
                else:
                    inputs[rows, place] = values[fitted]
        return inputs


def prepare(
    data: TaskData,
    positions: np.ndarray,
    plan: ModelPlan,
    overrides: Mapping[str, ColumnOptions],
    rng: np.random.Generator,
    costs: np.ndarray | None = None,
) -> Prepared:
    """Nothing here reads a row outside `positions`."""
    dataset, rows = data.dataset, data.training_rows(positions)
    target = Target.fit(
        dataset, rows.positions, costs, plan.model._loss_link, plan.target_normalizer, plan.floor
    ).model_copy(update={"class_weighted": _favours_classes(plan.model, dataset)})
    columns = [fit_column(whole.take(rows.positions), plan, overrides) for whole in dataset.inputs]
    limits.INPUTS.check(sum(len(own.inputs) for own in columns))
    if dataset.task != "clustering" and any(learns(own.encoder) or learns(own.normalizer) for own in columns):
        add_learnt(columns, _targets(dataset, target, rows), data.facts.take(rows.positions), rng)
    limits.INPUTS.check(len(inputs := [made for own in columns for made in own.inputs]))
    if not inputs:  # Only an encoder can make no input of a column.
        raise bad_result(columns[0].encoder.encode, {}, "a Lookup for some column, as there is no other input")
    kinds = {column.name: "nominal" if column.has_levels else column.kind for column in dataset.inputs}
    profiles = {own.column.name: Profile.of(own.column) for own in columns}

    def assembled(chosen: list[Made], matrix: Matrix | None = None) -> Prepared:
        read = {made.item.column: kinds[made.item.column] for made in chosen}
        preparation = Preparation(
            columns=read,  # type: ignore[arg-type]
            inputs=tuple(made.item for made in chosen),
            matrix=matrix,
            profiles=profiles,
            scalings=dataset.scalings,
            windows=dataset.windows if isinstance(dataset, LogDataset) else None,
            offered={} if read == kinds else kinds,  # type: ignore[arg-type]
        )
        return Prepared(data, preparation, target, chosen, rows.ids)

    if plan.reducer is None:
        return assembled(inputs)
    matrix = call(plan.reducer.reduce, assembled(inputs).rows(positions), rng)
    if not isinstance(matrix, Matrix) or len(matrix.weights) != len(inputs):
        raise bad_result(plan.reducer.reduce, matrix, f"a Matrix with {len(inputs)} rows of weights")
    used = [place for place, row in enumerate(matrix.weights) if any(row)]
    matrix = matrix.model_copy(update={"weights": tuple(matrix.weights[place] for place in used)})
    return assembled([inputs[place] for place in used], matrix)


def _targets(dataset: Dataset, target: Target, rows: TrainingRows) -> Targets:
    are_classes = dataset.task == "classification"
    first = int(are_classes and len(dataset.classes) == 2)
    values = target.encode(rows.actual)[:, first:]
    names = dataset.classes[first:] if are_classes else target.names
    return Targets(frozen(values), frozen(rows.weights), names, are_classes)


def _favours_classes(model: Model, dataset: Dataset) -> bool:
    if not (class_weight := getattr(model, "class_weight", None)) or dataset.task != "classification":
        return False
    if isinstance(class_weight, Mapping):
        return len({class_weight.get(name, 1) for name in dataset.classes}) > 1
    return bool(np.ptp(np.bincount(dataset.targets[0].values, dataset.weights)))

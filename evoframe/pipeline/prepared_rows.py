"""Fit a model's preparation on some rows, and apply it to any."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evoframe import limits
from evoframe.api import Encoder, Model, Normalizer, RowFacts, Rows, TrainedModel
from evoframe.api.faults import bad_result, call
from evoframe.config.model_plan import ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.networks.stored import AnyNetwork
from evoframe.networks.topology import frozen
from evoframe.preparation.inputs import Input, Preparation, RawRows
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.preparation.profile import Profile
from evoframe.preparation.steps import Affine, Impute, IsMissing, Lookup, Matrix, towards_one
from evoframe.preparation.target import Target, actual_values
from evoframe.tables.dataset import Dataset
from evoframe.tables.roles.row_weights import relative
from evoframe.tables.table import Column

Refining = tuple[Input, bool]  # an input, and whether it only refines another
_LARGEST_FITTED = 1e150  # Some programs write 1.8e308 for a gap; a normalizer must be able to square a value.
_LARGEST_PLAIN = 1e100


@dataclass(frozen=True, eq=False)
class TaskData:
    """What all the searches of an experiment work on."""

    dataset: Dataset
    facts: RowFacts


@dataclass(frozen=True, eq=False)
class Prepared:
    data: TaskData
    preparation: Preparation
    refines: tuple[bool, ...]
    target: Target

    def inputs(self, positions: np.ndarray) -> np.ndarray:
        limits.CELLS.check(len(positions) * len(self.preparation.names))
        return frozen(self.preparation.apply({column.name: column for column in self.data.dataset.inputs}, positions))

    def model(self, network: AnyNetwork) -> TrainedModel:
        """New rows must also have the exposure, which no input reads."""
        dataset, preparation = self.data.dataset, self.preparation
        if column := dataset.exposure:
            columns, profiles = {column.name: "numeric"}, {column.name: Profile.of(column)}
            update = {"columns": preparation.columns | columns, "profiles": preparation.profiles | profiles}
            preparation = preparation.model_copy(update=update)
        return TrainedModel(preparation, network, self.target, dataset.reading)

    def rows(self, positions: np.ndarray) -> Rows:
        dataset, preparation = self.data.dataset, self.preparation
        weights, exposures = dataset.weights_of(positions), dataset.exposures_of(positions)
        actual = actual_values(dataset, positions)
        if exposures is not None:  # Any model can learn rates, of which the longer observed are the surer.
            actual, weights = actual / exposures[:, None], exposures if weights is None else weights * exposures
        numbers = {name: number for number, name in enumerate(preparation.columns)}
        columns = range(len(self.refines)) if preparation.matrix else (numbers[i.column] for i in preparation.inputs)
        return Rows(
            task=dataset.task,
            inputs=self.inputs(positions),
            targets=frozen(self.target.encode(actual)),
            weights=frozen(np.ones(len(positions), np.float32) if weights is None else relative(weights)),
            classes=dataset.classes if dataset.task == "classification" else (),
            names=preparation.names,
            columns=tuple(columns),
            refines=self.refines,
            _facts=self.data.facts.take(positions),
            _raw=RawRows(preparation, {column.name: column for column in dataset.inputs}, positions),
            _scales=self.target.desired_scales,
            _link=self.target.link,
            exposures=None if exposures is None else frozen(exposures),
            _has_costs=len(self.target.costs or ()) > 2,
        )


def fit_column(column: Column, plan: ModelPlan, overrides: Mapping[str, ColumnOptions]) -> list[Refining]:
    own = overrides.get(column.name, ColumnOptions())
    return list(_column_inputs(column, own.encoder or plan.encoder, own.normalizer or plan.normalizer))


def prepare(
    data: TaskData,
    positions: np.ndarray,
    plan: ModelPlan,
    overrides: Mapping[str, ColumnOptions],
    rng: np.random.Generator,
    costs: np.ndarray | None = None,
) -> Prepared:
    """Nothing here reads a row outside `positions`."""
    dataset = data.dataset
    target = Target.fit(
        dataset, positions, costs, plan.model._loss_link, plan.target_normalizer, plan.floor
    ).model_copy(update={"class_weighted": _favours_classes(plan.model, dataset)})
    inputs, profiles = list[Refining](), {}
    for column in (whole.take(positions) for whole in dataset.inputs):
        inputs += fit_column(column, plan, overrides)
        profiles[column.name] = Profile.of(column)
    limits.INPUTS.check(len(inputs))
    if not inputs:  # Only an encoder can make no input of a column.
        encoder = overrides.get(dataset.inputs[0].name, ColumnOptions()).encoder or plan.encoder
        raise bad_result(encoder.encode, {}, "a Lookup for some column, as there is no other input")
    kinds = {column.name: "nominal" if column.has_levels else column.kind for column in dataset.inputs}

    def assembled(chosen: list[Refining], matrix: Matrix | None = None) -> Prepared:
        columns = {item.column: kinds[item.column] for item, _ in chosen}
        preparation = Preparation(
            columns=columns,  # type: ignore[arg-type]
            inputs=tuple(item for item, _ in chosen),
            matrix=matrix,
            profiles=profiles,
            windows=dataset.windows if isinstance(dataset, LogDataset) else None,
            offered={} if columns == kinds else kinds,  # type: ignore[arg-type]
        )
        refines = (False,) * len(matrix.names) if matrix else tuple(refining for _, refining in chosen)
        return Prepared(data, preparation, refines, target)

    if plan.reducer is None:
        return assembled(inputs)
    matrix = call(plan.reducer.reduce, assembled(inputs).rows(positions), rng)
    if not isinstance(matrix, Matrix) or len(matrix.weights) != len(inputs):
        raise bad_result(plan.reducer.reduce, matrix, f"a Matrix with {len(inputs)} rows of weights")
    used = [place for place, row in enumerate(matrix.weights) if any(row)]
    matrix = matrix.model_copy(update={"weights": tuple(matrix.weights[place] for place in used)})
    return assembled([inputs[place] for place in used], matrix)


def _favours_classes(model: Model, dataset: Dataset) -> bool:
    if not (class_weight := getattr(model, "class_weight", None)) or dataset.task != "classification":
        return False
    if isinstance(class_weight, Mapping):
        return len({class_weight.get(name, 1) for name in dataset.classes}) > 1
    return bool(np.ptp(np.bincount(dataset.targets[0].values, dataset.weights)))


def _column_inputs(column: Column, encoder: Encoder, normalizer: Normalizer) -> Iterator[Refining]:
    gaps = column.missing
    if column.has_levels:
        # Which levels occur in other rows is not the encoder's to know, unless the file declares them.
        column = column if column.declared else column.without_unused_levels()
        lookups = call(encoder.encode, column)
        if not isinstance(lookups, Mapping) or not all(isinstance(lookup, Lookup) for lookup in lookups.values()):
            raise bad_result(encoder.encode, lookups, "a dict of Lookup steps")
        limits.INPUTS.check(len(lookups), f'"{column.name}"')
        for ending, lookup in lookups.items():
            encoded = Input(name=f"{column.name}{ending}", column=column.name, source=lookup)
            if {*lookup.values.values()} <= {0, 1}:  # Indicators need no scaling.
                yield encoded, False
            else:
                yield from _normalized(encoded, lookup.apply(column), normalizer)
    else:
        # Sorting once makes every later quantile cheap.
        known = np.zeros(1) if gaps.all() else np.sort(column.values[~gaps])
        source = Impute(value=known[(len(known) - 1) // 2] / 2 + known[len(known) // 2] / 2)
        yield from _normalized(Input(name=column.name, column=column.name, source=source), known, normalizer)
    if gaps.any():
        yield Input(name=f"{column.name} is missing", column=column.name, source=IsMissing()), False


def _rescaling(values: np.ndarray) -> tuple[Affine, ...]:
    """A first step for a column whose usual values are too large or too small to square."""
    sizes = np.abs(values)
    if (size := sizes.max()) > _LARGEST_PLAIN:
        size = np.quantile(sizes[sizes > 0], 0.5, method="lower")  # A few such values are only outliers.
        return (Affine(scale=towards_one(size)),) if size > _LARGEST_PLAIN else ()
    return (Affine(scale=towards_one(size)),) if 0 < size < 1 / _LARGEST_PLAIN else ()


def _normalized(plain: Input, values: np.ndarray, normalizer: Normalizer) -> list[Refining]:
    first = _rescaling(values)
    values = first[0].apply(values) if first else values
    chains = call(normalizer.normalize, values.clip(-_LARGEST_FITTED, _LARGEST_FITTED))
    try:
        inputs = [
            (
                Input(
                    name=f"{plain.name}{ending}",
                    column=plain.column,
                    source=plain.source,
                    transforms=(*first, *steps) if steps else (),
                ),
                place > 0,
            )
            for place, (ending, steps) in enumerate(chains.items())
        ]
    except (AttributeError, TypeError, ValueError):
        inputs = []
    if not inputs:
        raise bad_result(normalizer.normalize, chains, "a dict of lists of Affine, Curve, Log1p or SoftClip")
    return inputs

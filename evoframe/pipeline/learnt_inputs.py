"""Let encoders and then normalizers add what they learn from the target."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np

from evoframe.api import Column, Encoder, Lookup, Normalizer, RowFacts, Split, Targets
from evoframe.api.faults import bad_result, call
from evoframe.pipeline.column_inputs import LARGEST_FITTED, FittedColumn, Made, as_encoded, chained, checked_lookups
from evoframe.preparation.inputs import Input
from evoframe.preparation.steps import Affine, Calendar, Impute
from evoframe.tables.table import LARGEST_INPUT

_FOLDS = 10


def learns(component: Encoder | Normalizer) -> bool:
    return type(component).learn not in (Encoder.learn, Normalizer.learn)


def add_learnt(columns: Sequence[FittedColumn], targets: Targets, facts: RowFacts, rng: np.random.Generator) -> None:
    splits = cache(partial(_splits, facts, rng))
    for own in columns:
        if own.column.has_levels and learns(own.encoder):
            column = as_encoded(own.column)
            if lookups := checked_lookups(own.encoder.learn, column, targets):
                own.inputs += _cross_fitted(own, dict(lookups), targets, splits())
    learners = {id(own.normalizer): own.normalizer for own in columns if learns(own.normalizer)}
    for normalizer in learners.values():
        _learn_numbers(normalizer, columns, targets)


def _splits(facts: RowFacts, rng: np.random.Generator) -> list[Split]:
    count = min(_FOLDS, facts.pieces)
    return [(facts.others(part), part) for part in facts.cut([1] * count, rng)] if count > 1 else []


def _cross_fitted(
    own: FittedColumn, lookups: dict[str, Lookup], targets: Targets, splits: Sequence[Split]
) -> Iterator[Made]:
    """A row's own target would give itself away, so each row gets the number that other folds give its level."""
    column = own.column
    values = {ending: np.full(len(column.values), lookup.default) for ending, lookup in lookups.items()}
    tells = set()
    for training, held in splits:
        found = checked_lookups(own.encoder.learn, as_encoded(column.take(training)), targets.take(training))
        for ending in lookups.keys() & found.keys():
            values[ending][held] = numbers = found[ending].apply(column.take(held))
            tells |= {ending} if (numbers != found[ending].default).any() else set()
    # Beside a level's indicator, a number that differs from fold to fold would tell each fold's mean target.
    sources = (made.item.source for made in own.inputs)
    indicated = {level: 1.0 for s in sources if isinstance(s, Lookup) and len(s.values) == 1 for level in s.values}
    has_indicator = Lookup(values=indicated).apply(column) > 0
    for ending, lookup in lookups.items():
        if ending in tells:  # It does not if each level lies within one group, and then no weight could be learnt.
            item = Input(name=f"{column.name}{ending}", column=column.name, source=lookup)
            numbers = np.where(has_indicator, item.apply(column), values[ending]).clip(-LARGEST_INPUT, LARGEST_INPUT)
            yield Made(item, learnt=True, cross_fitted=numbers.astype(np.float32))


def _learn_numbers(normalizer: Normalizer, columns: Sequence[FittedColumn], targets: Targets) -> None:
    origins, others = list[tuple[FittedColumn, Input]](), list[tuple[Column, Made]]()
    for own in columns:
        for made in (made for made in own.inputs if not made.refines):
            if own.normalizer is normalizer and made.origin and isinstance(made.origin.source, Impute):
                origins.append((own, made.origin))
            else:
                others.append((own.column, made))
    if not origins:
        return
    given = [_numbers(own.column, origin) for own, origin in origins]
    found = call(normalizer.learn, given, _matrix(others, len(targets.weights)), targets)
    is_list = isinstance(found, Sequence) and len(found) == len(origins)
    for place, (own, origin) in enumerate(origins):
        chains = found[place] if is_list and isinstance(found[place], Mapping) else None
        kept = chains and {ending: steps for ending, steps in chains.items() if steps is not None}
        if chains is None or (inputs := chained(origin, kept)) is None:
            raise bad_result(normalizer.learn, found, "a list that has a dict of lists of steps for each column")
        _merge(own.inputs, origin, inputs)
        dropped = {f"{origin.name}{ending}" for ending, steps in chains.items() if steps is None}
        own.inputs = [made for made in own.inputs if not (made.refines and made.item.name in dropped)]


def _numbers(column: Column, origin: Input) -> Column:
    with np.errstate(over="ignore"):
        values = origin.apply(column).clip(-LARGEST_FITTED, LARGEST_FITTED)
    return Column(origin.name, "numeric" if origin.transforms else column.kind, values)


def _matrix(inputs: Sequence[tuple[Column, Made]], rows: int) -> np.ndarray:
    matrix = np.empty((rows, len(inputs)), np.float32, order="F")
    with np.errstate(over="ignore"):
        for out, (column, made) in zip(matrix.T, inputs, strict=True):
            values = made.item.apply(column) if made.cross_fitted is None else made.cross_fitted
            out[:] = values.clip(-LARGEST_INPUT, LARGEST_INPUT)
    return matrix


def _merge(inputs: list[Made], origin: Input, learnt: Sequence[Input]) -> None:
    places = {made.item.name: place for place, made in enumerate(inputs) if made.origin is origin}
    end = max(places.values()) + 1
    for item in learnt:
        # A straight line holds nothing of the target.
        made = Made(item, True, not all(isinstance(step, Affine | Calendar) for step in item.transforms), origin)
        if (place := places.get(item.name)) is None:
            inputs.insert(end, made)
            end += 1
        else:
            inputs[place] = made._replace(refines=inputs[place].refines)

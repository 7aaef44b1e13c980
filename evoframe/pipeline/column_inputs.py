"""The inputs that an encoder or a normalizer makes of one column, without the target."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evoframe import limits
from evoframe.api import Encoder, Normalizer
from evoframe.api.faults import bad_result, call
from evoframe.config.model_plan import ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.preparation.calendar import calendar_parts
from evoframe.preparation.inputs import Input
from evoframe.preparation.steps import Affine, Impute, IsMissing, Lookup, towards_one
from evoframe.tables.table import Column

LARGEST_FITTED = 1e150  # Some programs write 1.8e308 for a gap; a normalizer must be able to square a value.
_LARGEST_PLAIN = 1e100


class Made(NamedTuple):
    item: Input
    refines: bool = False  # whether it only refines another input
    learnt: bool = False  # whether it was fitted to the target
    origin: Input | None = None  # the numbers that a normalizer got for it
    cross_fitted: np.ndarray | None = None  # [row that it was fitted on]


@dataclass(eq=False)
class FittedColumn:
    column: Column
    encoder: Encoder
    normalizer: Normalizer
    inputs: list[Made] = field(default_factory=list)


def fit_column(column: Column, plan: ModelPlan, overrides: Mapping[str, ColumnOptions]) -> FittedColumn:
    own = overrides.get(column.name, ColumnOptions())
    fitted = FittedColumn(column, own.encoder or plan.encoder, own.normalizer or plan.normalizer)
    if column.has_levels:
        fitted.inputs += _of_levels(as_encoded(column), fitted.encoder, fitted.normalizer)
    else:
        fitted.inputs += _of_numbers(column, fitted.normalizer)
    if column.missing.any():
        fitted.inputs.append(Made(Input(name=f"{column.name} is missing", column=column.name, source=IsMissing())))
    return fitted


def as_encoded(column: Column) -> Column:
    """Which levels occur in other rows is not the encoder's to know, unless the file declares them."""
    return column if column.declared else column.without_unused_levels()


def checked_lookups(method: Callable[..., Mapping[str, Lookup]], column: Column, *more: Any) -> Mapping[str, Lookup]:
    lookups = call(method, column, *more)
    if not isinstance(lookups, Mapping) or not all(isinstance(lookup, Lookup) for lookup in lookups.values()):
        raise bad_result(method, lookups, "a dict of Lookup steps")
    limits.INPUTS.check(len(lookups), f'"{column.name}"')
    return lookups


def chained(origin: Input, chains: Any) -> list[Input] | None:
    """An input for each of a normalizer's lists of steps, or None if they are no such lists."""
    # Values that stay as they are need no rescaling.
    unscaled = tuple(step for step in origin.transforms if not isinstance(step, Affine))
    try:
        return [
            Input(
                name=f"{origin.name}{ending}",
                column=origin.column,
                source=origin.source,
                transforms=(*origin.transforms, *steps) if steps else unscaled,
            )
            for ending, steps in chains.items()
        ]
    except (AttributeError, TypeError, ValueError):
        return None


def _of_levels(column: Column, encoder: Encoder, normalizer: Normalizer) -> Iterator[Made]:
    for ending, lookup in checked_lookups(encoder.encode, column).items():
        encoded = Input(name=f"{column.name}{ending}", column=column.name, source=lookup)
        if {*lookup.values.values()} <= {0, 1}:  # Indicators need no scaling.
            yield Made(encoded)
        else:
            yield from _normalized(encoded, lookup.apply(column), normalizer)


def _of_numbers(column: Column, normalizer: Normalizer) -> Iterator[Made]:
    gaps = column.missing
    # Sorting once makes every later quantile cheap.
    known = np.zeros(1) if gaps.all() else np.sort(column.values[~gaps])
    source = Impute(value=known[(len(known) - 1) // 2] / 2 + known[len(known) // 2] / 2)
    yield from _normalized(Input(name=column.name, column=column.name, source=source), known, normalizer)
    for step in calendar_parts(known) if column.kind == "date" and normalizer.reads_calendar else ():
        part = Input(name=f"{column.name} {step.part}", column=column.name, source=source, transforms=(step,))
        yield from _normalized(part, step.apply(known), normalizer)


def _rescaling(values: np.ndarray) -> Affine | None:
    """A first step for a column whose usual values are too large or too small to square."""
    sizes = np.abs(values)
    if (size := sizes.max()) > _LARGEST_PLAIN:
        size = np.quantile(sizes[sizes > 0], 0.5, method="lower")  # A few such values are only outliers.
        return Affine(scale=towards_one(size)) if size > _LARGEST_PLAIN else None
    return Affine(scale=towards_one(size)) if 0 < size < 1 / _LARGEST_PLAIN else None


def _normalized(origin: Input, values: np.ndarray, normalizer: Normalizer) -> list[Made]:
    if first := _rescaling(values):
        origin, values = origin.model_copy(update={"transforms": (*origin.transforms, first)}), first.apply(values)
    chains = call(normalizer.normalize, values.clip(-LARGEST_FITTED, LARGEST_FITTED))
    if not (inputs := chained(origin, chains)):
        raise bad_result(normalizer.normalize, chains, "a dict of lists of Affine, Curve, Log1p or SoftClip")
    return [Made(item, refines=place > 0, origin=origin) for place, item in enumerate(inputs)]

"""From the constraints on columns to those on a search's inputs, and how a genome is made to keep them."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from evoframe.api import Affine, Curve, Genome, IsMissing, Log1p, Rows, SoftClip, Transform, UsageError
from evoframe.api.constraints import Constraints
from evoframe.preparation.inputs import Input
from evoframe.search.options import SearchOptions
from evoframe.tables.messages import quoted


def constraints_of(options: SearchOptions, rows: Rows) -> Constraints | None:
    if not options.constraints:
        return None
    if rows._raw is None or rows._raw.preparation.matrix:
        raise UsageError(f"`{options.constraints[0]}` needs the table's own columns, but the inputs were replaced.")
    inputs = rows._raw.preparation.inputs
    if absent := sorted({*options.monotone, *options.required} - {item.column for item in inputs}):
        raise UsageError(f"the column {quoted(absent[0])} has a constraint, but no input.")
    trends = trends_of(inputs, options.monotone)
    # A logistic output is the probability of the second class.
    turn = -1 if rows.classes and rows._positive == rows.classes[0] else 1
    return Constraints(
        trends=tuple(turn * (trend or 0) for trend in trends) if any(trends) else (),
        barred=tuple(place for place, trend in enumerate(trends) if trend is None),
        required=tuple(place for name in dict.fromkeys(options.required) for place in _plain(name, rows, trends)),
        additive=options.additive,
    )


def trends_of(inputs: Sequence[Input], monotone: Mapping[str, str]) -> list[int | None]:
    """[input] How the prediction must go with it: 0 is any way. None for one that does not keep its column's order.

    A gap has no place in that order, so the input that marks it is free.
    """
    trends: list[int | None] = [0] * len(inputs)
    for name, direction in monotone.items():
        own = [place for place, item in enumerate(inputs) if item.column == name and item.source != IsMissing()]
        for place in own:
            trends[place] = prod(map(_trend, inputs[place].transforms), start=_SIGNS[direction]) or None
        if not any(trends[place] for place in own):
            raise UsageError(
                f"{quoted(name)} cannot be monotone, as its normalizer makes no input that keeps its order. "
                'Give it another, such as "bins".'
            )
    return trends


_SIGNS = {"increasing": 1, "decreasing": -1}


def _trend(step: Transform) -> int:
    """0 if it may go both ways."""
    if isinstance(step, Curve):
        rises = np.diff(step.y)
        return 1 if (rises >= 0).all() else -1 if (rises <= 0).all() else 0
    if isinstance(step, Affine):
        return 1 if step.scale >= 0 else -1
    return int(isinstance(step, Log1p | SoftClip))


def _plain(column: str, rows: Rows, trends: Sequence[int | None]) -> list[int]:
    """The inputs that stand for it: its value, or its levels."""
    assert rows._raw
    inputs = rows._raw.preparation.inputs
    own = [place for place, item in enumerate(inputs) if item.column == column and trends[place] is not None]
    return [place for place in own if not rows.refines[place] and inputs[place].source != IsMissing()] or own[:1]


def constrained(genome: Genome, rng: np.random.Generator) -> Genome:
    """Without the connections that break a constraint, and with those that one requires."""
    if (constraints := (space := genome.space).constraints) is None:
        return genome
    # New units go first to the columns that have bins, as a curve can add nothing to indicators.
    has_bins = np.bincount(space.columns, space.refines) > 0
    turns = rng.random(len(has_bins)) + space.hidden * ~has_bins
    worth = genome.harms if genome.weights is None else np.abs(genome.weights)
    wrong = constraints.breaking(genome.expressed(), genome.rising, space.columns, worth, turns)
    connections = genome.connections & ~wrong | space.required
    if np.array_equal(connections, genome.connections):
        return genome
    return genome.replace(connections=connections).made_by("constraints", genome)

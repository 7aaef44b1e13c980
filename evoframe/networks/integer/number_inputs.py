"""What the inputs of a column of numbers need: a range for its 16 bits, and their steps as straight lines."""

from collections.abc import Mapping, Sequence
from functools import reduce
from statistics import median_low
from types import EllipsisType
from typing import Any, NamedTuple, cast

import numpy as np

from evoframe.errors import UsageError
from evoframe.networks.integer.input_codes import LARGEST, Coding, entry_name
from evoframe.operations import AFFINE, Call, Interpolate, Number, Operation, in_order
from evoframe.preparation.profile import Profile
from evoframe.preparation.steps import CALENDAR, SOFT_CLIP, Affine, Calendar
from evoframe.tables.messages import quoted

_SPREADS = np.array([-4, -2, -1.5, -1, -0.5, -0.2, 0, 0.2, 0.5, 1, 1.5, 2, 4])  # of usual values from their middle
_SOFT_CLIPS = 6  # Beyond so many limits, a soft clip is level to within 1.4%.
_ROOM = 3  # times the training range, where nothing limits a value
_MOST_SPREADS = 500  # One wild value must not take the bits of all the others.
_MOST_STRETCHES = 1000  # the same, in usual stretches of its curves
_SURE_SUM = 300  # the same, in what it adds to a sum: by then a classifier has long been sure
_TOLERANCE = 0.002  # of an input's range


class Chain(NamedTuple):
    """An input's operations: one that reads a column, and then steps from number to number."""

    first: Operation
    steps: tuple[Call | Interpolate, ...]

    @classmethod
    def to(cls, last: Operation) -> "Chain":
        first, *steps = in_order([last])
        return cls(first, tuple(step for step in steps if isinstance(step, Call | Interpolate)))

    def of_entry(self) -> "tuple[Chain, Calendar | None]":
        """As if its entry of x were a column. Also the part of a date that the entry holds."""
        for part, function in CALENDAR.items():
            if isinstance(self.first, Number) and self.steps and getattr(self.steps[0], "function", None) == function:
                calendar = Calendar(part=part)  # type: ignore[arg-type]
                fill = float(calendar.apply(np.array(self.first.fill)))
                return Chain(Number(entry_name(self.first.column, calendar), fill), self.steps[1:]), calendar
        return self, None

    def transformed(self, values: np.ndarray) -> np.ndarray:
        return reduce(lambda values, step: step.apply(values), self.steps, values)

    def parts(self) -> tuple[Affine, Call | Interpolate | EllipsisType | None, Affine]:
        """The step that is not affine, and those before and after it. It is Ellipsis if there are several."""
        bends = [place for place, step in enumerate(self.steps) if getattr(step, "function", None) != AFFINE]
        if len(bends) != 1:
            return _joined(self.steps[: min(bends, default=None)]), ... if bends else None, Affine()
        return _joined(self.steps[: bends[0]]), self.steps[bends[0]], _joined(self.steps[bends[0] + 1 :])


def limit_of(step: object) -> float | None:
    """If it is a soft clip."""
    return cast(float, step.arguments[1]) if isinstance(step, Call) and step.function == SOFT_CLIP else None


def _joined(affines: Sequence[Any]) -> Affine:
    joined = Affine()
    for place, (_, centre, scale, offset) in enumerate(step.arguments for step in affines):
        if place:
            centre, scale, offset = joined.centre, joined.scale * scale, (joined.offset - centre) * scale + offset
        joined = Affine(centre=centre, scale=scale, offset=offset)
    return joined


def coding_of(column: str, items: Mapping[Chain, float], profile: Profile | None) -> tuple[Coding, np.ndarray]:
    """Also some usual codes, rising. The number that stands for a gap gets the code 0.

    `items` has the largest weight that a classifier gives each input, or else 0.
    """
    centre, *others = {item.first.fill for item in items if isinstance(item.first, Number)} or {0.0}
    if others:
        raise UsageError(f'in integers a column has one value for a gap, but the inputs of "{column}" have several.')
    seen = None if profile is None or profile.range is None else np.array(profile.range)
    usual, reach, most, stretches = [np.array([centre])], 0.0, np.inf, list[float]()
    with np.errstate(over="ignore"):
        for item, weight in items.items():
            before, step, _ = item.parts()
            if not before.scale:
                continue
            if isinstance(step, Interpolate):
                own = ends = before.invert(np.array(step.x))
                stretches += [] if step.y == (0, 1) else np.abs(np.diff(ends)).tolist()  # A step may be very narrow.
            elif limit := limit_of(step):
                own, ends = before.invert(_SPREADS), before.invert(np.array([-1, 1]) * _SOFT_CLIPS * limit)
                most = min(most, _MOST_SPREADS / abs(before.scale))
            else:
                # A model of format 1 does not know its ranges.
                guess = centre + _SPREADS * (abs(centre) + 1) if before == Affine() else before.invert(_SPREADS)
                own = guess if seen is None else np.linspace(seen[0], seen[1], len(_SPREADS))
                ends = centre + _ROOM * (own - centre)
                if step is None and weight:
                    most = min(most, _SURE_SUM / weight / abs(before.scale))
            usual.append(own if seen is None else own.clip(*seen))
            reach = max(reach, np.abs(ends - centre).max())
        if stretches:
            most = min(most, _MOST_STRETCHES * median_low(stretches))
        scale = float(np.clip(LARGEST / (min(reach, most) or 1), 1e-300, 1e300))
        codes = ((np.sort(np.concatenate(usual)) - centre) * scale).clip(-LARGEST, LARGEST)
    return Coding(column=column, centre=centre, scale=scale), codes


def clipping(own: Coding, fixed: Coding, profile: Profile | None) -> str | None:
    """A warning, if a user's scaling cuts off training values that the network's own would tell apart."""
    if profile is None or profile.range is None:
        return None
    (low, high), (least, most) = np.clip(profile.range, *own.span), fixed.span
    if max(least - low, high - most) * abs(fixed.scale) < 0.5:  # Rounding moves a value as far.
        return None
    return (
        f"With its fixed scaling, x holds {quoted(own.column)} only from {least:.6g} to {most:.6g}, but the training "
        f"rows ran from {profile.range[0]:.6g} to {profile.range[1]:.6g}. Use a smaller scale, or an offset."
    )


def knots_of(item: Chain, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """Places from -1 to 1, and the input at each. Straight lines between them follow it."""

    def heights(places: np.ndarray) -> np.ndarray:
        return item.transformed(coding.centre + places * LARGEST / coding.scale)

    before, step, _ = item.parts()
    if step is None or not before.scale:
        places = np.array([-1.0, 1.0])
    elif isinstance(step, Interpolate):
        places = np.unique(((before.invert(np.array(step.x)) - coding.centre) * coding.scale / LARGEST).clip(-1, 1))
    else:
        grid = np.linspace(-1, 1, LARGEST // 4)
        exact, chosen = heights(grid), [0, len(grid) - 1]
        allowed = _TOLERANCE * np.ptp(exact)
        while (misses := np.abs(np.interp(grid, grid[chosen], exact[chosen]) - exact)).max() > allowed:
            chosen = sorted([*chosen, int(misses.argmax())])
        places = grid[chosen]
    return places, heights(places)

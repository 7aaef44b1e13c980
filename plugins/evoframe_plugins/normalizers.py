"""Normalizers bring a column's numbers to a range in which networks learn."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from evoframe.api import Affine, Column, Curve, Normalizer, SoftClip, Targets, Transform, hookimpl
from evoframe_plugins.cuts import best_cuts
from evoframe_plugins.straight_laws import are_straight

Chains = dict[str, list[Transform]]
_QUARTILES_APART = 1.349  # in standard deviations, if the values are normal
_UNCLIPPED, _BEYOND, _LIMIT = 0.99, 1.2, 6.0  # a share of the values; times their reach; the largest input
_STEPS, _MOST = 1024, 0.8  # that a small network resolves within a reach; of the values that any reach tells apart
_STEEPNESSES = np.outer(2.0 ** np.arange(-1, 7), [4, 5, 6, 7]).ravel()  # of ramps, which 4 bits hold exactly
_SOFT_LIMIT, _WILD = 4.0, 1000  # spreads from the median
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000  # to learn from


def _inverse(spread: float) -> float:
    return 1 / spread if spread > 1e-300 else 1.0


class MinMax(Normalizer):
    """The smallest value becomes `low` and the largest `high`. New values may fall outside."""

    name = "min_max"
    low: float = 0.0
    """What the smallest value becomes."""
    high: float = 1.0
    """What the largest value becomes."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"`low` ({self.low}) must be below `high` ({self.high})")
        return self

    def normalize(self, values: np.ndarray) -> Chains:
        return {
            "": [Affine(centre=values.min(), scale=(self.high - self.low) * _inverse(np.ptp(values)), offset=self.low)]
        }


class ZScore(Normalizer):
    """Mean 0 and standard deviation 1."""

    name = "z_score"

    def normalize(self, values: np.ndarray) -> Chains:
        return {"": [Affine(centre=values.mean(), scale=_inverse(values.std() if np.ptp(values) else 0))]}


class Robust(Normalizer):
    """Median 0 and a spread near 1 that outliers do not change; outliers are then pulled in smoothly."""

    name = "robust"
    limit: float = Field(_SOFT_LIMIT, gt=0)
    """No value ends up further from 0."""

    def normalize(self, values: np.ndarray) -> Chains:
        median, scale = _median_and_scale(values)
        return {"": [Affine(centre=median, scale=scale), SoftClip(limit=self.limit)]}


def _median_and_scale(values: np.ndarray) -> tuple[float, float]:
    low, lower, median, upper, high = np.percentile(values, [5, 25, 50, 75, 95])
    # The quartiles meet when most rows share a value: the tails, or the few other values, then give the scale.
    spread = max((upper - lower) / _QUARTILES_APART, (high - low) / 3.29)
    if not spread and len(others := values[values != median]):
        spread = np.median(np.abs(others - median)) / 2
    return median, _inverse(spread)


class Straight(Normalizer):
    """Median 0 and a spread of at most 1, in a straight line. A column with a value 1,000 spreads out is `robust`."""

    name = "straight"

    def normalize(self, values: np.ndarray) -> Chains:
        median, scale = _median_and_scale(values)
        if np.abs(values - median).max() > _WILD / scale:  # It would flatten all the others.
            return Robust(limit=_SOFT_LIMIT).normalize(values)
        return {"": [Affine(centre=median, scale=1 / max(1 / scale, values.std()))]}


class Quantile(Normalizer):
    """A value becomes its rank, from 0 to 1, so that only the order counts."""

    name = "quantile"
    points: int = Field(33, ge=2, le=10_000)
    """The ranks are interpolated between this many quantiles."""

    def normalize(self, values: np.ndarray) -> Chains:
        shares = np.linspace(0, 1, self.points)
        knots, knot_of_share = np.unique(np.quantile(values, shares), return_inverse=True)
        ranks = np.bincount(knot_of_share, shares) / np.bincount(knot_of_share)
        return {"": [Curve(x=knots.tolist(), y=ranks.tolist())]}


class Bins(Robust):
    """The `robust` value and, beside it, a ramp across each quantile bin, with which a network can bend sharply."""

    name = "bins"
    count: int = Field(6, ge=2, le=1000)
    """The number of bins. Tied values give fewer."""

    def normalize(self, values: np.ndarray) -> Chains:
        edges = np.unique(np.quantile(values, np.linspace(0, 1, self.count + 1), method="nearest")).tolist()
        ramps: Chains = {f" bin {n}": [Curve(x=ends, y=(-0.5, 0.5))] for n, ends in enumerate(pairwise(edges), 1)}
        return super().normalize(values) | (ramps if len(ramps) > 1 else {})


class Learnt(Bins):
    """`bins`, steps where the target changes, and a date's weekday, hour and season. A straight law stays straight."""

    name = "learnt"
    reads_calendar = True
    count: int = Field(6, ge=1, le=1000)
    """The number of bins. Tied values give fewer, and 1 gives none."""
    steps: int = Field(40, ge=0)
    """The most steps of all columns together."""

    def learn(
        self, columns: Sequence[Column], others: np.ndarray, targets: Targets
    ) -> list[dict[str, list[Transform] | None]]:
        most = min(_MOST_ROWS, max(2_000, _MOST_CELLS // (len(columns) + others.shape[1])))
        rows = np.sort(np.random.default_rng(0).permutation(len(others))[:most])
        numbers, others = np.column_stack([column.values[rows] for column in columns]), others[rows]
        targets, found = targets.take(rows), [Chains() for _ in columns]
        if not targets.are_classes:
            bends = Bins(limit=_SOFT_LIMIT, count=6)
            straight = are_straight(numbers, others, targets, lambda own: _applied(bends.normalize(own), own))
            for place in np.flatnonzero(straight).tolist():
                if len((line := Straight().normalize(columns[place].values))[""]) == 1:
                    found[place] = line
        if self.steps:
            usual = [self.normalize(column.values) | line for column, line in zip(columns, found, strict=True)]
            bins = np.column_stack(list(map(_applied, usual, numbers.T)))
            for place, cuts in enumerate(best_cuts(numbers, others, bins, targets, self.steps)):
                for ends in cuts:
                    if [Curve(x=ends, y=(-0.5, 0.5))] not in usual[place].values():
                        found[place][f" > {_spelled(columns[place], ends[0])}"] = [Curve(x=ends, y=(0, 1))]
        # Bins add up to the same line, but end with the training rows, so a straight column must not offer them.
        return [
            (dict.fromkeys(self.normalize(column.values)) if "" in own else {}) | own
            for column, own in zip(columns, found, strict=True)
        ]


def _applied(chains: Chains, values: np.ndarray) -> np.ndarray:
    return np.column_stack([reduce(lambda own, step: step.apply(own), chain, values) for chain in chains.values()])


def _spelled(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime64(round(value * 86_400), "s")).removesuffix("T00:00:00")
    return f"{value:.12g}"


class ClippedBins(Normalizer):
    """Like `bins`, but all in straight lines, which take few bytes in integers. The default under `max_bytes`."""

    name = "clipped_bins"
    count: int = Field(6, ge=1, le=1000)
    """The number of bins. Tied values give fewer, and 1 leaves only the clipped value."""

    def normalize(self, values: np.ndarray) -> Chains:
        median = np.median(values)
        reach = _BEYOND * max(_usual_distance(values[values != median] - median), 1e-300, 1e-9 * abs(median))
        values = values.clip(median - reach, median + reach)
        limit = min(_LIMIT, reach * _inverse(values.std()))
        edges = np.unique(np.quantile(values, np.linspace(0, 1, self.count + 1), method="nearest"))
        ramps: Chains = {}
        for number, (left, right) in enumerate(pairwise(edges), 1):
            half = reach / _STEEPNESSES[np.abs(np.log(_STEEPNESSES * (right - left) / 2 / reach)).argmin()]
            middle = np.clip((left + right) / 2, median - reach + half, median + reach - half)
            ramps[f" bin {number}"] = [Curve(x=(middle - half, middle + half), y=(-0.5, 0.5))]
        line: Chains = {"": [Curve(x=(median - reach, median + reach), y=(-limit, limit))]}
        return line | (ramps if len(ramps) > 1 else {})


def _usual_distance(offsets: np.ndarray) -> float:
    """The widest at which integers still tell most values apart. Spikes beyond it must not take all the bits."""
    if not len(offsets):
        return 1
    percentiles = np.quantile(offsets, np.linspace(0, 1, 101), method="nearest")
    reaches = np.quantile(np.abs(offsets), np.linspace(0.2, _UNCLIPPED, 80), method="higher")
    told_apart = np.array([len(np.unique(np.rint(percentiles.clip(-r, r) / r * _STEPS))) for r in reaches])
    return reaches[told_apart >= _MOST * told_apart.max()].max()


class Unchanged(Normalizer):
    """The values as they are."""

    name = "none"

    def normalize(self, values: np.ndarray) -> Chains:
        return {"": []}


@hookimpl
def evoframe_normalizers() -> list[type[Normalizer]]:
    return [MinMax, ZScore, Robust, Straight, Quantile, Bins, Learnt, ClippedBins, Unchanged]

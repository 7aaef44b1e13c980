"""The values of a column at which to show a model, and how the rows spread over them."""

from collections.abc import Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np

_FEW_VALUES = 20
_EVEN_POINTS, _QUANTILES, _BINS = 33, 17, 20
_TAIL = 0.01
_SKEWED = 12  # times the median


class Grid(NamedTuple):
    values: np.ndarray  # rising, from the least to the greatest
    spread: list[tuple[float, float]]  # the middle and the share of each bar of a histogram, without long tails
    is_logarithmic: bool = False


def rounded(values: np.ndarray, finest: float, *, are_dates: bool = False) -> np.ndarray:
    """To three digits, or to more where that is needed to tell apart values that are `finest` from each other."""
    decimals = -floor(log10(finest)) if 0 < finest < np.inf else 0
    if are_dates:
        return values.round() if decimals <= 0 else values
    digits = (min(17, max(3, 1 + decimals + floor(log10(abs(value) or 1)))) for value in values.tolist())
    return np.array([float(f"{value:.{count}g}") for value, count in zip(values, digits, strict=True)])


def grid_of(known: np.ndarray, marks: Sequence[float], *, are_dates: bool) -> Grid:
    """`known` has no gaps. The grid includes those `marks` that lie among them, unless there are few values."""
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) <= _FEW_VALUES:
        return Grid(distinct, list(zip(distinct.tolist(), (counts / len(known)).tolist(), strict=True)))
    quantiles = np.quantile(known, np.linspace(_TAIL, 1 - _TAIL, _QUANTILES), method="inverted_cdf")
    low, high = quantiles[[0, -1]] if np.ptp(quantiles) else distinct[[0, -1]]
    is_logarithmic = bool(not are_dates and low > 0 and high > _SKEWED * np.median(quantiles))
    spaced, are_whole = np.geomspace if is_logarithmic else np.linspace, not (distinct % 1).any()
    with np.errstate(all="ignore"):  # A column may span all that floats hold.
        inner = rounded(np.append(spaced(low, high, _EVEN_POINTS), quantiles), (high - low) / 100, are_dates=are_dates)
        edges = spaced(low, high, _BINS + 1)
        if are_whole and not is_logarithmic and high - low < 1e6:  # Each bar holds equally many whole numbers.
            width = np.ceil((high - low + 1) / _BINS)
            edges = np.arange(low - 0.5, high + width, width)
    values = np.unique([*(inner.round() if are_whole else inner), *marks, distinct[0], distinct[-1]])
    edges = np.unique(edges[np.isfinite(edges)])
    shares = np.histogram(known, edges)[0] / len(known) if len(edges) > 1 else np.zeros(0)
    middles = np.sqrt(edges[:-1]) * np.sqrt(edges[1:]) if is_logarithmic else edges[:-1] / 2 + edges[1:] / 2
    spread = list(zip(middles.tolist(), shares.tolist(), strict=True))
    return Grid(values[(distinct[0] <= values) & (values <= distinct[-1])], spread, is_logarithmic)

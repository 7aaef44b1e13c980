"""Selections choose the parents of the next generation."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from evoframe.api import Candidate, Selection, hookimpl


def _comparable(costs: np.ndarray) -> np.ndarray:
    """NaN counts as the worst cost."""
    return np.where(np.isnan(costs), np.inf, costs)


class Tournament(Selection):
    """Each parent is the best of a few drawn at random."""

    name = "tournament"
    size: int = Field(3, ge=1, le=10_000)
    """How many are drawn."""

    def select(self, costs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        rivals = rng.integers(len(costs), size=(count, self.size))
        return rivals[np.arange(count), _comparable(costs)[rivals].argmin(1)]


class Roulette(Selection):
    """A genome's chance grows with the gap between its cost and the worst finite one."""

    name = "roulette"

    def select(self, costs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        costs = _comparable(costs)
        finite, shares = np.isfinite(costs), (costs == costs.min()).astype(float)
        if np.isfinite(costs.min()) and (gaps := costs[finite].max() / 2 - costs[finite] / 2).any():
            shares[finite] = gaps / gaps.max() + 1 / len(costs)  # the worst keeps a small chance
        return rng.choice(len(costs), count, p=shares / shares.sum())


class Rank(Selection):
    """A genome's chance falls evenly with its rank; equal costs have equal chances."""

    name = "rank"

    def select(self, costs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        costs = _comparable(costs)
        ordered = np.sort(costs)
        shares = len(costs) - (ordered.searchsorted(costs) + ordered.searchsorted(costs, "right")) / 2
        return rng.choice(len(costs), count, p=shares / shares.sum())


class Lexicase(Selection):
    """Each parent survives a series of judging rows in random order, so a network that is best on some rows breeds."""

    name = "lexicase"
    rows: int = Field(64, ge=1)
    """The longest series. If several candidates survive it, one is drawn."""

    def choose(self, candidates: Sequence[Candidate], count: int, rng: np.random.Generator) -> np.ndarray:
        errors = np.minimum([candidate.row_errors for candidate in candidates], 1e300).T  # [row, candidate]
        return np.array([self._survivor(errors, rng) for _ in range(count)])

    def _survivor(self, errors: np.ndarray, rng: np.random.Generator) -> int:
        """Real numbers seldom tie, so an error within the row's median absolute deviation of the best one passes."""
        series = errors[rng.choice(len(errors), min(self.rows, len(errors)), replace=False)]
        margins = np.median(np.abs(series - np.median(series, axis=1, keepdims=True)), axis=1)
        left = np.arange(errors.shape[1])
        for row, margin in zip(series, margins, strict=True):
            left = left[row[left] <= row[left].min() + margin * (margin < 1e299)]
            if len(left) == 1:
                break
        return int(rng.choice(left))


@hookimpl
def evoframe_selections() -> list[type[Selection]]:
    return [Tournament, Roulette, Rank, Lexicase]

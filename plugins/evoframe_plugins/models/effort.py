"""How hard a search works unless it is told: it follows the size of the table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoframe.api import Context, Rows, Split

MOST_WORK = 1.2e12  # connections times rows times epochs in a search: one to two minutes of a recent core
_FEWEST_SPLITS = 4  # so that even a lone training learns from three quarters of the rows


class Effort(NamedTuple):
    hidden: int  # the most units
    generations: int
    trainings: int  # of each candidate
    restarts: int  # of the winner
    sample: int  # the most rows that a candidate trains on

    @classmethod
    def suiting(cls, rows: Rows, ensemble: bool) -> "Effort":
        """Few rows give noisy costs, which more trainings steady and a long search overfits. Many feed more units."""
        width = max(1, rows.inputs.shape[1] / 150)
        load = len(rows) * width
        return cls(
            hidden=256 if ensemble else 128 if len(rows) >= 10_000 else 64,
            generations=_between(8, len(rows) ** 0.5 / 2, 16),
            trainings=_between(1, 4_000 / load, 4),
            restarts=_between(2, 60_000 / load, 12),
            sample=max(2_000, round(20_000 / width)),
        )


def _between(least: int, value: float, most: int) -> int:
    return min(max(least, round(value)), most)


def inner_splits(rows: Rows, count: int, context: Context) -> list[Split]:
    return context.splits(rows, max(count, _FEWEST_SPLITS))[:count]


def sampled(splits: Sequence[Split], most: int, rng: np.random.Generator) -> list[Split]:
    """At most `most` training rows in each split, and half as many validation rows."""

    def some(rows: np.ndarray, count: int) -> np.ndarray:
        return rows if len(rows) <= count else rng.choice(rows, count, replace=False)

    return [(some(training, most), some(held, most // 2)) for training, held in splits]

"""The front of error against size, and the choice of finalists and winners."""

from collections.abc import Iterable, Sequence

import numpy as np

from evoframe.api import Candidate, fronts

_POINTS = 10  # of the front that a search returns


def front_of(candidates: Iterable[Candidate]) -> list[Candidate]:
    """From the smallest to the most accurate."""
    return next(fronts(candidate for candidate in candidates if candidate.error < np.inf), [])


def preferred(candidates: Sequence[Candidate], tolerance: float | None) -> list[Candidate]:
    """By cost; but with a tolerance, first those whose error is within it of the lowest, smallest first."""
    ranked = sorted(candidate for candidate in candidates if candidate.cost < np.inf)
    if tolerance is None or not ranked:
        return ranked
    lowest = min(candidate.error for candidate in ranked)
    close = [candidate for candidate in ranked if candidate.error <= lowest + tolerance]
    return list(dict.fromkeys([*sorted(close, key=lambda c: (c.size, c.error, c.id)), *ranked]))


def spread(front: Sequence[Candidate]) -> list[Candidate]:
    """A few points, as evenly spaced in the logarithm of their sizes as the front allows."""
    if len(front) <= _POINTS:
        return list(front)
    sizes = np.log([candidate.size for candidate in front])
    nearest = np.abs(sizes - np.linspace(sizes[0], sizes[-1], _POINTS)[:, None]).argmin(1)
    return [front[place] for place in np.unique(nearest)]

"""How far the mean target of each level lies from that of all rows, as a model of random effects estimates it."""

import numpy as np

_BEYOND_CHANCE = 2  # standard errors
_ROUNDS = 3


def level_effects(codes: np.ndarray, levels: int, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[level, output] shrunk towards 0, the more the fewer rows a level has. All 0 if levels differ only by chance."""
    shares = weights / weights.mean(dtype=float)
    return np.column_stack([_effects(codes, levels, own.astype(float), shares) for own in targets.T])


def _effects(codes: np.ndarray, levels: int, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    def by_level(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, levels)

    deviations = target - np.average(target, weights=weights)
    terms = weights * deviations
    mass, squared_mass = by_level(weights).clip(1e-100), by_level(weights**2).clip(1e-200)
    sums, squares, rows = by_level(terms), by_level(terms**2), mass**2 / squared_mass
    # Two rows of one level have the variance of the effects as their covariance.
    products, pairs = sums**2 - squares, mass**2 - squared_mass
    chance = np.sqrt(2 * ((squares**2 - by_level(terms**4)).clip(0) / mass**2).sum())
    freedom = (pairs / mass).clip(0).sum()
    if freedom < 1 or (products / mass).sum() <= _BEYOND_CHANCE * chance:
        return np.zeros(levels)
    within = max(weights @ (deviations - (sums / mass)[codes]) ** 2 / freedom, 1e-12)
    prior = float(np.median(rows[by_level(weights) > 0]))  # the rows that the mean of all rows counts for
    for _ in range(_ROUNDS):
        trust = (rows / (rows + prior) / mass) ** 2
        prior = within / max(trust @ products / (trust @ pairs), 1e-12)
    return sums / mass * rows / (rows + prior)

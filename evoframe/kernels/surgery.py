"""Rank one unit's connections for cutting, as in Hassibi and Stork's Optimal Brain Surgeon."""

import numpy as np

from evoframe.kernels.compiling import kernel


@kernel
def rank_cuts(inverse: np.ndarray, weights: np.ndarray, harms: np.ndarray) -> None:
    """Cut the least harmful weight, let the others make up for it, and repeat. The bias, which is first, stays.

    `inverse` is that of the loss's curvature; it and `weights` are used up. `harms` must start as -1.
    """
    count, worst = len(weights), 0.0
    for _ in range(count - 1):
        cut, least = 0, np.inf
        for k in range(1, count):
            harm = weights[k] ** 2 / (2 * inverse[k, k])
            if harms[k] < 0 and not harm >= least:
                cut, least = k, harm
        # Never falling, so that sorting by harm repeats this order.
        worst = harms[cut] = max(worst, least)
        for k in range(1, count):
            if harms[k] < 0:
                share = inverse[k, cut] / inverse[cut, cut]
                weights[k] -= share * weights[cut]
                for other in range(1, count):
                    inverse[k, other] -= share * inverse[cut, other]

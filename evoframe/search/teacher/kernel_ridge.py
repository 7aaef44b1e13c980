"""The teacher's kernel ridge regression. It is smooth where networks are not, and learns much from few rows.

Each input is stretched by how much the fit depends on it, and the fit is made again, as in Radhakrishnan and others'
recursive feature machines.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from evoframe.api import Split
from evoframe.search.teacher.mixture import Fitted
from evoframe.search.teacher.regression import KernelMethod, Regression, in_parts, squared_distances
from evoframe.training.context import ModelContext

_MOST_ROWS = 1_200  # to fit on: the time is cubic
_ROWS_FOR_RELEVANCE = 800
_RIDGES = (0.01, 0.1, 1.0)


class KernelRidge(KernelMethod):
    def _fit(self, problem: Regression, splits: Sequence[Split], context: ModelContext) -> Fitted:
        rng, stretches, scores = context.rng("kernel ridge"), [], []  # [split], and [split, ridge]
        for training, held in splits:
            context.check_stop()
            some = rng.permutation(training)[:_MOST_ROWS]
            stretches.append(stretch := _stretch(*problem.take(some[:_ROWS_FOR_RELEVANCE])))
            scores.append(np.hsplit(_scores(problem, some, stretch, _RIDGES, problem.inputs[held]), len(_RIDGES)))
        by_ridge = list(zip(*scores, strict=True))
        (_, sharpness), ridge = min((problem.best_sharpness(held, splits), n) for n, held in enumerate(by_ridge))

        def predict(new: np.ndarray) -> np.ndarray:
            some = context.rng("kernel ridge", "all").permutation(len(problem.inputs))[: 2 * _MOST_ROWS]
            found = _scores(problem, some, np.mean(stretches, axis=0), [_RIDGES[ridge]], problem.placed(new))
            return problem.outputs(found, sharpness)

        return Fitted([problem.outputs(held, sharpness) for held in by_ridge[ridge]], predict)


def _stretch(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[input] by the root of its mean squared slope, and so that the mean squared distance between rows is 2."""

    def scaled(stretch: np.ndarray) -> np.ndarray:
        return (stretch / np.sqrt(stretch**2 @ inputs.var(0, dtype=float) + 1e-12)).astype(np.float32)

    points, squares = inputs * scaled(np.ones(inputs.shape[1])), np.zeros(inputs.shape[1])
    among, slopes = _matern(points, points)
    for fit in _solve(among, targets, weights, _RIDGES[1]).T[:10]:
        gradient = slopes @ (points * fit[:, None]) - points * (slopes @ fit)[:, None]
        squares += np.square(gradient, dtype=float).mean(0)
    return scaled(np.sqrt(squares / (squares.max() + 1e-300) + 1e-9))


def _matern(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel and, but for a factor, its slope in the squared distance. This takes most of the time."""
    distances = np.sqrt(squares := squared_distances(a, b), out=squares)
    slopes = np.exp(-distances)
    distances += 1
    distances *= slopes
    return distances, slopes


def _scores(
    problem: Regression, rows: np.ndarray, stretch: np.ndarray, ridges: Sequence[float], new: np.ndarray
) -> np.ndarray:
    """[new row, ridge and target] from fits to `rows`."""
    inputs, targets, weights = problem.take(rows)
    among = _matern(points := inputs * stretch, points)[0]
    fits = np.hstack([_solve(among, targets, weights, ridge) for ridge in ridges])
    return in_parts(lambda part: _matern(part * stretch, points)[0] @ fits)(new)


def _solve(among: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    system = among.copy()
    system.flat[:: len(system) + 1] += ridge / weights
    return cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), targets, check_finite=False)

"""The teacher's kernel ridge regression. It is smooth where networks are not, and learns much from few rows.

Each input is stretched by how much the fit depends on it, and the fit is made again, as in Radhakrishnan and others'
recursive feature machines.
"""

from collections.abc import Sequence

import numpy as np

from evoframe.api import Split
from evoframe.search.teacher.cholesky import solved
from evoframe.search.teacher.kernel_methods import KernelMethod, Regression, in_parts, matern, matern_with_slopes
from evoframe.search.teacher.mixture import Fitted
from evoframe.training.context import ModelContext

_MOST_ROWS = 1_200  # to fit on: the time is cubic
_ROWS_FOR_RELEVANCE = 800
_RIDGES = (0.01, 0.1, 1.0)


class KernelRidge(KernelMethod):
    def _fit(self, problem: Regression, splits: Sequence[Split], context: ModelContext) -> Fitted:
        def fit_split(number: int) -> tuple[np.ndarray, list[np.ndarray]]:
            training, held = splits[number]
            some = context.rng("kernel ridge", number).permutation(training)[:_MOST_ROWS]
            stretch = _stretch(*problem.take(some[:_ROWS_FOR_RELEVANCE]))
            return stretch, np.hsplit(_scores(problem, some, stretch, _RIDGES, problem.inputs[held]), len(_RIDGES))

        stretches, scores = zip(*context.map(fit_split, range(len(splits))), strict=True)
        by_ridge = list(zip(*scores, strict=True))
        (_, sharpness), ridge = min((problem.best_sharpness(held, splits), n) for n, held in enumerate(by_ridge))

        def predict(new: np.ndarray) -> np.ndarray:
            some = context.rng("kernel ridge", "all").permutation(len(problem.inputs))[: 2 * _MOST_ROWS]
            found = _scores(problem, some, np.mean(stretches, axis=0), [_RIDGES[ridge]], problem.placed(new))
            return problem.outputs(found, sharpness)

        return Fitted([problem.outputs(held, sharpness) for held in by_ridge[ridge]], [predict])


def _stretch(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[input] by the root of its mean squared slope, and so that the mean squared distance between rows is 2."""

    def scaled(stretch: np.ndarray) -> np.ndarray:
        return (stretch / np.sqrt(stretch**2 @ inputs.var(0, dtype=float) + 1e-12)).astype(np.float32)

    points, squares = inputs * scaled(np.ones(inputs.shape[1])), np.zeros(inputs.shape[1])
    among, slopes = matern_with_slopes(points, points)
    for fit in _solve(among, targets, weights, _RIDGES[1]).T[:10]:
        gradient = slopes @ (points * fit[:, None]) - points * (slopes @ fit)[:, None]
        squares += np.square(gradient, dtype=float).mean(0)
    return scaled(np.sqrt(squares / (squares.max() + 1e-300) + 1e-9))


def _scores(
    problem: Regression, rows: np.ndarray, stretch: np.ndarray, ridges: Sequence[float], new: np.ndarray
) -> np.ndarray:
    """[new row, ridge and target] from fits to `rows`."""
    inputs, targets, weights = problem.take(rows)
    among = matern(points := inputs * stretch, points)
    fits = np.hstack([_solve(among, targets, weights, ridge) for ridge in ridges])
    return in_parts(lambda part: matern(part * stretch, points) @ fits)(new)


def _solve(among: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    system = among.copy()
    system.flat[:: len(system) + 1] += ridge / weights
    return solved(system, targets)[1]

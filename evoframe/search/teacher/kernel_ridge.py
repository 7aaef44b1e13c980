"""The teacher's kernel ridge regressions. They are smooth where networks are not, and learn much from few rows.

Each input is stretched by how much the fit depends on it, and the fit is made again, as in Radhakrishnan and others'
recursive feature machines.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import softmax

from evoframe.api import Rows, Split
from evoframe.search.teacher.mixture import Fitted
from evoframe.search.teacher.networks import MOST_INPUTS_WITH_BINS
from evoframe.training.context import ModelContext

_MOST_ROWS = 1_200  # to fit on: the time is cubic
_ROWS_FOR_RELEVANCE = 800
_ROWS_AT_ONCE = 256
_RIDGES = (0.01, 0.1, 1.0)
_SHARPNESS = (2.0, 3.0, 4.5, 7.0, 10.0, 16.0)  # of the softmax that turns scores into probabilities


@dataclass(frozen=True)
class KernelRidge:
    kernel: Literal["matern", "gaussian"]
    reads_bins: bool
    rounds: int  # of stretching
    power: float  # an input is stretched by its mean squared slope to this power

    def fit(self, rows: Rows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        if self.reads_bins and not (any(rows.refines) and len(rows.refines) <= MOST_INPUTS_WITH_BINS):
            return None
        try:
            return self._fit(rows, splits, context)
        except LinAlgError:
            return None

    def _fit(self, rows: Rows, splits: Sequence[Split], context: ModelContext) -> Fitted:
        read, rng = np.flatnonzero(~np.array(rows.refines) | self.reads_bins), context.rng("kernel ridge")
        centre, mean = rows.inputs.mean(0)[read], np.average(rows.targets, axis=0, weights=rows.weights).astype("f")
        inputs, targets, weights = _centred(rows.inputs, read, centre), rows.targets - mean, rows.weights
        stretches, scores = [], []  # [split], and [split, ridge]
        for training, held in splits:
            context.check_stop()
            some = rng.permutation(training)[:_MOST_ROWS]
            few = some[:_ROWS_FOR_RELEVANCE]
            stretches.append(stretch := self._stretch(inputs[few], targets[few], weights[few]))
            points = inputs[some] * stretch
            among = self._similarity(points, points)[0]
            fits = np.hstack([_solve(among, targets[some], weights[some], ridge) for ridge in _RIDGES])
            scores.append(np.hsplit(self._scores(inputs[held] * stretch, points, fits), len(_RIDGES)))

        def outputs(scores: np.ndarray, sharpness: float) -> np.ndarray:
            return softmax(sharpness * (scores + mean), axis=1) if rows.classes else scores + mean

        def error(choice: tuple[int, float]) -> float:
            misses = (
                outputs(s[choice[0]], choice[1]) - rows.targets[held]
                for s, (_, held) in zip(scores, splits, strict=True)
            )
            return sum(weights[held] @ np.square(miss).sum(1) for miss, (_, held) in zip(misses, splits, strict=True))

        ridge, sharpness = min(product(range(len(_RIDGES)), _SHARPNESS if rows.classes else [1.0]), key=error)

        def predict(new: np.ndarray) -> np.ndarray:
            some = context.rng("kernel ridge", "all").permutation(len(rows))[: 2 * _MOST_ROWS]
            points = inputs[some] * (stretch := np.mean(stretches, axis=0))
            fit = _solve(self._similarity(points, points)[0], targets[some], weights[some], _RIDGES[ridge])
            return outputs(self._scores(_centred(new, read, centre) * stretch, points, fit), sharpness)

        return Fitted([outputs(by_ridge[ridge], sharpness) for by_ridge in scores], predict)

    def _stretch(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """[input] scaled so that the mean squared distance between rows is 2."""

        def scaled(stretch: np.ndarray) -> np.ndarray:
            return (stretch / np.sqrt(stretch**2 @ inputs.var(0, dtype=float) + 1e-12)).astype(np.float32)

        stretch = scaled(np.ones(inputs.shape[1]))
        for _ in range(self.rounds):
            points = inputs * stretch
            among, slopes = self._similarity(points, points)
            squares = np.zeros(len(stretch))
            for fit in _solve(among, targets, weights, _RIDGES[1]).T[:10]:
                gradient = slopes @ (points * fit[:, None]) - points * (slopes @ fit)[:, None]
                squares += np.square(gradient * stretch, dtype=float).mean(0)
            stretch = scaled((squares / (squares.max() + 1e-300) + 1e-9) ** self.power)
        return stretch

    def _similarity(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The kernel and, but for a factor, its slope in the squared distance. This takes most of the time."""
        squares = np.column_stack([a, np.square(a).sum(1), np.ones(len(a), "f")]) @ np.vstack(
            [-2 * b.T, np.ones(len(b), "f"), np.square(b).sum(1)]
        )
        np.clip(squares, 0, 60, out=squares)  # Beyond it, results would be subnormal, and slow.
        if self.kernel == "gaussian":
            squares *= -0.5
            return np.exp(squares, out=squares), squares
        distances = np.sqrt(squares, out=squares)
        slopes = np.exp(-distances)
        distances += 1
        distances *= slopes
        return distances, slopes

    def _scores(self, inputs: np.ndarray, points: np.ndarray, fit: np.ndarray) -> np.ndarray:
        parts = np.array_split(inputs, -(-len(inputs) // _ROWS_AT_ONCE))
        return np.vstack([self._similarity(part, points)[0] @ fit for part in parts])


def _centred(inputs: np.ndarray, read: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return (inputs[:, read] - centre).clip(-1e9, 1e9)


def _solve(among: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    system = among.copy()
    system.flat[:: len(system) + 1] += ridge / weights.clip(1e-6, 10)
    return cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), targets, check_finite=False)

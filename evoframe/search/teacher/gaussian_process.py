"""The teacher's Gaussian process. It learns from few rows which inputs matter, and which of them act together.

Its covariance is a sum of Gaussian kernels, each with its own stretch of every input. The stretches are those under
which the targets are most likely (automatic relevance determination), found by Adam on small batches of rows.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError

from evoframe.api import Split
from evoframe.kernels.blocks import aligned_empty, aligned_zeros, block_count
from evoframe.kernels.covariance import Batch, likelihood_gradient
from evoframe.kernels.lanes import WIDTH
from evoframe.search.teacher.cholesky import solved
from evoframe.search.teacher.kernel_methods import KernelMethod, Regression, gaussian, in_parts
from evoframe.search.teacher.mixture import Fitted, Predict
from evoframe.training.context import ModelContext

_KERNELS = 2
_STEPS, _BATCH, _RATE = 60, 128, 0.15
_SPARSITY = 0.5  # pulls stretches to 0, so that inputs which only seem to matter drop out
_MOST_ROWS, _ROWS_TO_COMPARE = 1_000, 500  # The time is cubic.


class _Covariance(NamedTuple):
    stretches: np.ndarray  # [kernel, input]
    variances: np.ndarray  # [kernel + noise]

    def between(self, a: np.ndarray, b: np.ndarray, fit: np.ndarray) -> np.ndarray:
        """[row of a, target] from the coefficients of b's rows."""
        return reduce(add, (gaussian(a * s, b * s) @ (variance * fit) for s, variance in self._kernels))

    def among(self, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Of the targets."""
        whole = reduce(add, (variance * gaussian(points * s, points * s) for s, variance in self._kernels))
        whole.flat[:: len(whole) + 1] += self.noise(weights)
        return whole

    def noise(self, weights: np.ndarray) -> np.ndarray:
        """A floor keeps the covariance within float32's reach."""
        return self.variances[-1] / weights + 1e-4 * self.variances.sum()

    @property
    def _kernels(self) -> Iterator[tuple[np.ndarray, np.float32]]:
        return zip(self.stretches, self.variances, strict=False)


class GaussianProcess(KernelMethod):
    def _fit(self, problem: Regression, splits: Sequence[Split], context: ModelContext) -> Fitted:
        """Each split learns its own covariance. The likeliest of them then serves all the rows."""

        def fit_split(number: int) -> tuple[_Covariance, np.ndarray]:
            (training, held), rng = splits[number], context.rng("gaussian process", number)
            covariance, some = _learn(problem, training, rng), rng.permutation(training)[:_MOST_ROWS]
            return covariance, _predictor(covariance, problem, some)(problem.inputs[held])

        covariances, scores = zip(*context.map(fit_split, range(len(splits))), strict=True)
        _, sharpness = problem.best_sharpness(scores, splits)
        order = context.rng("gaussian process", "all").permutation(len(problem.inputs))

        def predict(new: np.ndarray) -> np.ndarray:
            best = min(covariances, key=lambda covariance: _surprise(covariance, problem, order[:_ROWS_TO_COMPARE]))
            return problem.outputs(_predictor(best, problem, order[:_MOST_ROWS])(problem.placed(new)), sharpness)

        return Fitted([problem.outputs(held, sharpness) for held in scores], [predict])


def _learn(problem: Regression, training: np.ndarray, rng: np.random.Generator) -> _Covariance:
    spreads = problem.inputs[training].var(0, dtype=float)
    stretches = (rng.lognormal(0, 0.5, (_KERNELS, len(spreads))) / np.sqrt(spreads.sum() + 1e-12)).astype(np.float32)
    covariance = _Covariance(stretches, np.array([*[1 / _KERNELS] * _KERNELS, 0.3], np.float32))
    # A stretch moves in proportion to its size plus this, so one that has reached 0 can return.
    least = (0.1 / np.sqrt(np.maximum(spreads, 1))).astype(np.float32)
    mean = square = np.zeros(stretches.size + _KERNELS + 1, np.float32)
    for step in range(1, _STEPS + 1):
        batch, (stretches, variances) = rng.choice(training, min(_BATCH, len(training)), replace=False), covariance
        by_stretch, by_variance = _gradient(covariance, problem, batch)
        by_stretch -= _SPARSITY * len(batch) / len(training) / (stretches + least / 2)
        gradient = np.concatenate([by_stretch.ravel(), by_variance])
        mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * gradient**2
        move = mean / (1 - 0.8**step) / np.sqrt(square / (1 - 0.95**step) + 1e-8)
        move *= _RATE * min(1, 2 * (_STEPS + 1 - step) / _STEPS)
        moved = stretches + (stretches + least) * move[: stretches.size].reshape(stretches.shape)
        covariance = _Covariance(moved.clip(0), variances * np.exp(2 * move[stretches.size :]))
    return covariance


def _gradient(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the log likelihood, for each target: in the stretches, and in the logarithms of the variances."""
    inputs, targets, weights = problem.take(rows)
    width, outputs = block_count(len(rows)) * WIDTH, targets.shape[1]
    given = aligned_zeros((inputs.shape[1] + 2 * outputs) * width).reshape(-1, width)
    fit, padded_targets, padded_inputs = given[:outputs], given[outputs : 2 * outputs], given[2 * outputs :]
    padded_inputs[:, : len(rows)], padded_targets[:, : len(rows)] = inputs.T, targets.T
    matrices = aligned_empty((_KERNELS + 1) * len(rows) * width).reshape(-1, len(rows), width)
    batch = Batch(padded_inputs, padded_targets, covariance.noise(weights), matrices[1:], matrices[0], fit)
    by_stretch, by_entry = np.empty_like(covariance.stretches), np.empty(_KERNELS + len(rows), np.float32)
    if not likelihood_gradient(batch, *covariance, by_stretch, by_entry):
        raise LinAlgError
    by_entry[_KERNELS] = covariance.variances[-1] * (by_entry[_KERNELS:] / weights).sum()
    return by_stretch, by_entry[: _KERNELS + 1]


def _solved(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inputs, targets, weights = problem.take(rows)
    return solved(covariance.among(inputs, weights), targets)


def _surprise(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> float:
    """The negative log likelihood, for each target."""
    roots, fit = _solved(covariance, problem, rows)
    return float((fit * problem.targets[rows]).mean(1).sum() / 2 + np.log(roots).sum())


def _predictor(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> Predict:
    known, (_, fit) = problem.inputs[rows], _solved(covariance, problem, rows)
    return in_parts(lambda inputs: covariance.between(inputs, known, fit))

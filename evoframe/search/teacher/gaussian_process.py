"""The teacher's Gaussian process. It learns from few rows which inputs matter, and which of them act together.

Its covariance is a sum of Gaussian kernels, each with its own stretch of every input. The stretches are those under
which the targets are most likely (automatic relevance determination), found by Adam on small batches of rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import strtri

from evoframe.api import Split
from evoframe.search.teacher.mixture import Fitted, Predict
from evoframe.search.teacher.regression import KernelMethod, Regression, in_parts, squared_distances
from evoframe.training.context import ModelContext

_KERNELS = 2
_STEPS, _BATCH, _RATE = 60, 128, 0.15
_SPARSITY = 0.5  # pulls stretches to 0, so that inputs which only seem to matter drop out
_MOST_ROWS, _ROWS_TO_COMPARE = 1_000, 500  # The time is cubic.


class _Covariance(NamedTuple):
    stretches: np.ndarray  # [kernel, input]
    variances: np.ndarray  # [kernel + noise]

    def kernels(self, a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
        kernels = [squared_distances(a * stretch, b * stretch) for stretch in self.stretches]
        for kernel, variance in zip(kernels, self.variances, strict=False):
            kernel *= -0.5
            np.exp(kernel, out=kernel)
            kernel *= variance
        return kernels

    def root(self, kernels: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
        """The Cholesky factor of the targets' covariance. A floor under the noise keeps it within float32's reach."""
        whole = np.sum(kernels, axis=0)
        whole.flat[:: len(whole) + 1] += self.variances[-1] / weights + 1e-4 * self.variances.sum()
        return cholesky(whole.T, lower=True, overwrite_a=True, check_finite=False)


class GaussianProcess(KernelMethod):
    def _fit(self, problem: Regression, splits: Sequence[Split], context: ModelContext) -> Fitted:
        """Each split learns its own covariance. The likeliest of them then serves all the rows."""
        rng, covariances, scores = context.rng("gaussian process"), [], []
        for training, held in splits:
            context.check_stop()
            covariances.append(covariance := _learn(problem, training, rng))
            scores.append(_predictor(covariance, problem, rng.permutation(training)[:_MOST_ROWS])(problem.inputs[held]))
        sharpness, order = problem.best_sharpness(scores, splits)[1], rng.permutation(len(problem.inputs))

        def predict(new: np.ndarray) -> np.ndarray:
            best = min(covariances, key=lambda covariance: _surprise(covariance, problem, order[:_ROWS_TO_COMPARE]))
            return problem.outputs(_predictor(best, problem, order[:_MOST_ROWS])(problem.placed(new)), sharpness)

        return Fitted([problem.outputs(held, sharpness) for held in scores], predict)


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
    kernels = covariance.kernels(inputs, inputs)
    inverse_root, _ = strtri(covariance.root(kernels, weights), lower=1)
    fit = (inverse := inverse_root.T @ inverse_root) @ targets
    pulls = fit @ (fit.T / targets.shape[1]) - inverse  # twice the gradient in each entry of the covariance
    for kernel in kernels:
        kernel *= pulls
    by_stretch = [((kernel @ inputs) * inputs).sum(0) - kernel.sum(1) @ np.square(inputs) for kernel in kernels]
    by_variance = [*(kernel.sum() for kernel in kernels), covariance.variances[-1] * (pulls.diagonal() / weights).sum()]
    return covariance.stretches * by_stretch, np.array(by_variance) / 2


def _solved(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor, and each row's coefficients."""
    inputs, targets, weights = problem.take(rows)
    root = covariance.root(covariance.kernels(inputs, inputs), weights)
    return root, cho_solve((root, True), targets, check_finite=False)


def _surprise(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> float:
    """The negative log likelihood, for each target."""
    root, fit = _solved(covariance, problem, rows)
    return float((fit * problem.targets[rows]).mean(1).sum() / 2 + np.log(root.diagonal()).sum())


def _predictor(covariance: _Covariance, problem: Regression, rows: np.ndarray) -> Predict:
    known, (_, fit) = problem.inputs[rows], _solved(covariance, problem, rows)
    return in_parts(lambda inputs: sum(kernel @ fit for kernel in covariance.kernels(inputs, known)))

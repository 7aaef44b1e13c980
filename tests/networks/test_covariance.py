"""The inner loops of the teacher's kernel methods."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import LinAlgError
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from evoframe.search.teacher.cholesky import solved
from evoframe.search.teacher.gaussian_process import _Covariance, _gradient
from evoframe.search.teacher.kernel_methods import gaussian, matern_with_slopes

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("rows", [1, 9, 64])
def test_kernels_equal_their_formulas(rows):
    a, b = RNG.normal(size=(rows, 3)).astype("f"), RNG.normal(size=(7, 3)).astype("f")
    distances = cdist(a, b)
    np.testing.assert_allclose(gaussian(a, b), np.exp(-(distances**2) / 2), atol=1e-5)
    np.testing.assert_allclose(matern_with_slopes(a, b), np.exp(-distances) * [1 + distances, distances**0], atol=1e-5)


def test_a_positive_definite_system_is_solved_and_another_is_refused():
    matrix, right = np.cov(RNG.normal(size=(5, 20))), RNG.normal(size=(5, 2))
    roots, solution = solved(matrix, right)
    np.testing.assert_allclose(roots, np.linalg.cholesky(matrix).diagonal(), rtol=1e-4)
    np.testing.assert_allclose(matrix @ solution, right, atol=1e-4)
    with pytest.raises(LinAlgError):
        solved(-matrix, right)


def problem_of(rows):
    parts = RNG.normal(size=(rows, 3)), RNG.normal(size=(rows, 2)), RNG.uniform(0.5, 2, rows)
    return SimpleNamespace(take=lambda _: [part.astype("f") for part in parts])


@pytest.mark.parametrize("rows", [2, 64, 70])
def test_the_likelihoods_gradient_equals_finite_differences(rows):
    problem, start = problem_of(rows), np.r_[RNG.uniform(0.3, 1, 6), np.log([0.6, 0.4, 0.3])]
    inputs, targets, weights = problem.take(None)

    def likelihood(settings):
        stretches, variances = settings[:6].reshape(2, 3), np.exp(settings[6:])
        bells = [np.exp(-cdist(inputs * stretch, inputs * stretch, "sqeuclidean") / 2) for stretch in stretches]
        whole = np.tensordot(variances, [*bells, np.diag(1 / weights)], 1)
        return multivariate_normal(cov=whole).logpdf(targets.T).mean()

    expected = [(likelihood(start + nudge) - likelihood(start - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(9)]
    covariance = _Covariance(start[:6].reshape(2, 3).astype("f"), np.exp(start[6:]).astype("f"))
    np.testing.assert_allclose(np.append(*_gradient(covariance, problem, np.arange(rows))), expected, 0.01, 0.02)


def test_a_covariance_that_cannot_be_inverted_is_reported():
    with pytest.raises(LinAlgError):
        _gradient(_Covariance(np.ones((2, 3), "f"), np.float32([1, 1, -5])), problem_of(5), np.arange(5))

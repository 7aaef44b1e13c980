"""What the teacher's kernel methods share. They regress on the targets, also where those are classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgError
from scipy.special import softmax

from evoframe.api import Rows, Split
from evoframe.kernels.blocks import aligned_empty, block_count
from evoframe.kernels.covariance import from_squares
from evoframe.kernels.lanes import WIDTH
from evoframe.search.teacher.mixture import Fitted, Predict
from evoframe.training.context import ModelContext

_MOST_ROWS = 4_000  # They learn from a thousand or two, and beyond this the members that learn from all are better.
_ROWS_AT_ONCE = 512
_SHARPNESS = (2.0, 3.0, 4.5, 7.0, 10.0, 16.0)  # of the softmax that turns scores into probabilities


@dataclass(frozen=True, eq=False)
class Regression:
    """Centred inputs without the bins, and targets with a mean of 0 and a variance of 1."""

    rows: Rows
    read: np.ndarray  # the inputs' places
    centre: np.ndarray
    inputs: np.ndarray
    mean: np.ndarray
    spread: float
    targets: np.ndarray

    @classmethod
    def of(cls, rows: Rows) -> Self:
        read = np.flatnonzero(~np.array(rows.refines, bool))
        centre, mean = rows.inputs.mean(0)[read], np.average(rows.targets, axis=0, weights=rows.weights).astype("f")
        spread = float(np.sqrt(np.square(rows.targets - mean).mean())) or 1.0
        return cls(
            rows, read, centre, _centred(rows.inputs, read, centre), mean, spread, (rows.targets - mean) / spread
        )

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Inputs, targets and weights."""
        return self.inputs[rows], self.targets[rows], self.rows.weights[rows].clip(1e-6, 10).astype(np.float32)

    def placed(self, inputs: np.ndarray) -> np.ndarray:
        """New rows, as `inputs` has the known ones."""
        return _centred(inputs, self.read, self.centre)

    def outputs(self, scores: np.ndarray, sharpness: float) -> np.ndarray:
        values = scores * self.spread + self.mean
        return softmax(sharpness * values, axis=1) if self.rows.classes else values

    def best_sharpness(self, scores: Sequence[np.ndarray], splits: Sequence[Split]) -> tuple[float, float]:
        """The least squared error that these scores of the validation rows can have, and the sharpness for it."""
        held, joined = np.concatenate([held for _, held in splits]), np.concatenate(scores)
        targets, weights = self.rows.targets[held], self.rows.weights[held]
        return min(
            (weights @ np.square(self.outputs(joined, sharpness) - targets).sum(1), sharpness)
            for sharpness in (_SHARPNESS if self.rows.classes else [1.0])
        )


class KernelMethod(ABC):
    """A member of the teacher that drops out on a long table, or if its kernel cannot be factored."""

    def fit(self, rows: Rows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        if len(rows) > _MOST_ROWS:
            return None
        try:
            return self._fit(Regression.of(rows), splits, context)
        except LinAlgError:
            return None

    @abstractmethod
    def _fit(self, problem: Regression, splits: Sequence[Split], context: ModelContext) -> Fitted: ...


def _centred(inputs: np.ndarray, read: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return (inputs[:, read] - centre).clip(-1e9, 1e9)


def gaussian(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[row of a, row of b]"""
    return _kernel(a, b, is_matern=False, has_slopes=False)[0]


def matern(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _kernel(a, b, is_matern=True, has_slopes=False)[0]


def matern_with_slopes(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    """The kernel and, but for a factor, its slope in the squared distance."""
    return _kernel(a, b, is_matern=True, has_slopes=True)


def _kernel(a: np.ndarray, b: np.ndarray, *, is_matern: bool, has_slopes: bool) -> list[np.ndarray]:
    size = len(a) * len(b)
    lines = aligned_empty((1 + has_slopes) * block_count(size) * WIDTH).reshape(1 + has_slopes, -1)
    matrices, lines[0, size:] = [line[:size].reshape(len(a), len(b)) for line in lines], 0
    left, right = np.ones((len(a), a.shape[1] + 2), "f"), np.ones((len(b), a.shape[1] + 2), "f")
    left[:, 2:], left[:, 0] = -2 * a, np.einsum("ij,ij->i", a, a)
    right[:, 2:], right[:, 1] = b, np.einsum("ij,ij->i", b, b)
    np.matmul(left, right.T, out=matrices[0])
    from_squares(lines[0], is_matern, lines[1:].ravel())
    return matrices


def in_parts(predict: Callable[[np.ndarray], Any]) -> Predict:
    """So that the kernel stays in the cache."""
    return lambda inputs: np.vstack(list(map(predict, np.array_split(inputs, -(-len(inputs) // _ROWS_AT_ONCE)))))

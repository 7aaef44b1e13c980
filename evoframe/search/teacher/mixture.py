"""Mix the teacher's members by their errors on rows that they were not fitted on."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

import numpy as np

from evoframe.api import Rows, Split
from evoframe.training.context import ModelContext

if TYPE_CHECKING:
    from evoframe.search.teacher.columns import CodedRows

Predict = Callable[[np.ndarray], np.ndarray]
_PRIOR_ROWS = 10  # draws the shares towards equal ones, as far as this many rows would
_LEAST_SHARE = 0.03  # Labelling takes time, which a smaller share would not repay.


class Fitted(NamedTuple):
    held: list[np.ndarray]  # [split] its outputs for the validation rows
    predictors: Sequence[Predict]  # one for each split, or one for all
    # If they are slow, only so many take turns to answer for a row. A small network cannot learn that noise.
    votes: int | None = None

    @classmethod
    def averaging(cls, predictors: Sequence[Predict], rows: Rows, splits: Sequence[Split]) -> Self:
        """From one predictor for each split."""
        held = [predict(rows.inputs[part]) for predict, (_, part) in zip(predictors, splits, strict=True)]
        return cls(held, predictors)

    def followed_by(self, later: "Fitted") -> "Fitted":
        """With the same member's fit on the later splits."""
        has_one_for_all = len(self.predictors) < len(self.held)
        predictors = self.predictors if has_one_for_all else [*self.predictors, *later.predictors]
        return Fitted(self.held + later.held, predictors, self.votes)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        count = len(self.predictors)
        if self.votes is None or min(count, len(inputs)) <= self.votes:
            return np.divide(sum(predict(inputs) for predict in self.predictors), count)
        turns = [(np.arange(len(inputs)) + number) % count < self.votes for number in range(count)]
        answers = [predict(inputs[turn]) for predict, turn in zip(self.predictors, turns, strict=True)]
        total = np.zeros((len(inputs), answers[0].shape[1]))
        for turn, own in zip(turns, answers, strict=True):
            total[turn] += own
        return total / self.votes


class Member(Protocol):
    def fit(self, rows: "CodedRows", splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        """None if it fails, or has nothing to add on these rows."""


def mixed(held: Sequence[list[np.ndarray]], rows: Rows, splits: Sequence[Split]) -> tuple[np.ndarray, float]:
    """Each member's share, and the mixture's squared error. For that, each split is mixed as the others suggest."""
    parts = [part for _, part in splits]
    held = held or [[np.average(rows.targets, axis=0, weights=rows.weights)] * len(parts)]
    products = []  # [split, member, member] of the members' misses
    for number, part in enumerate(parts):
        roots = np.sqrt(rows.weights[part], dtype=float)[:, None]
        misses = np.array([((outputs[number] - rows.targets[part]) * roots).ravel() for outputs in held])
        misses = np.nan_to_num(misses, nan=1e6).clip(-1e6, 1e6)
        products.append(misses @ misses.T)
    total, count = np.sum(products, axis=0), sum(map(len, parts))
    error = sum((shares := _shares(total - own, count)) @ own @ shares for own in products)
    return _shares(total, count), float(error / sum(rows.weights[part].sum() for part in parts))


def _shares(products: np.ndarray, rows: int) -> np.ndarray:
    """Those of least squared error that are not negative and add up to 1."""
    from scipy.optimize import nnls

    products = (products + 1e-30) / (products.diagonal() + 1e-30).min()
    prior = _PRIOR_ROWS / rows + 1e-9 * products.diagonal()
    root = np.linalg.cholesky(products + np.diag(prior))
    shares, _ = nnls(root.T, np.linalg.solve(root, np.ones(len(root))), maxiter=1000)
    shares[shares < _LEAST_SHARE * shares.sum()] = 0
    return shares / shares.sum()

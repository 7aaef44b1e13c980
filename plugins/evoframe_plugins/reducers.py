"""Reducers make fewer inputs out of many."""

import numpy as np
from pydantic import Field

from evoframe.api import Matrix, Reducer, Rows, hookimpl, limits

_BINS = 8


class Pca(Reducer):
    """Project the inputs on their principal components."""

    name = "pca"
    components: int | None = Field(None, ge=1)
    """How many to keep, at most. By default `variance` decides."""
    variance: float = Field(0.95, gt=0, le=1)
    """Keep the fewest components that hold this share of the variance."""

    def reduce(self, rows: Rows, rng: np.random.Generator) -> Matrix:
        from sklearn.decomposition import PCA

        count = self.components and min(self.components, *rows.inputs.shape)
        if len(rows.names) * min(rows.inputs.shape) > limits.REDUCER_WEIGHTS.most:
            limits.REDUCER_WEIGHTS.check(len(rows.names) * (count or _fewest_components(rows.inputs, self.variance)))
        with np.errstate(invalid="ignore", divide="ignore"):  # constant inputs have no shares of variance
            pca = PCA(count, random_state=int(rng.integers(2**32))).fit(rows.inputs.astype(float))
        held = np.cumsum(np.nan_to_num(pca.explained_variance_))
        weights = pca.components_[: count or np.searchsorted(held, self.variance * held[-1]) + 1].T
        limits.REDUCER_WEIGHTS.check(weights.size)
        names = tuple(f"component {number}" for number in range(1, weights.shape[1] + 1))
        return Matrix(names=names, weights=weights.tolist(), offsets=(-pca.mean_ @ weights).tolist())


def _fewest_components(inputs: np.ndarray, share: float) -> int:
    """A bound that needs no decomposition: k eigenvalues sum to at most the root of k times the sum of all squares."""
    centred = inputs - inputs.mean(0)
    centred /= max(centred.max(), -centred.min()) or 1
    products = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    squares = np.einsum("ij,ij", products, products, dtype=float)
    return int((share * products.trace(dtype=float)) ** 2 / squares) if squares else 1


def _binned(values: np.ndarray) -> np.ndarray:
    """Few distinct values keep a bin each: quantiles would lose a rare one."""
    distinct = np.unique(values)
    edges = distinct if len(distinct) <= _BINS else np.unique(np.quantile(values, np.arange(1, _BINS) / _BINS))
    return np.searchsorted(edges, values)


def _information(a: np.ndarray, b: np.ndarray) -> float:
    """Mutual information, less what chance alone gives (Miller and Madow): else more bins would always win."""
    width = b.max() + 1
    joint = np.bincount(a * width + b, minlength=(a.max() + 1) * width).reshape(-1, width) / len(a)
    rows, columns, seen = joint.sum(1), joint.sum(0), joint > 0
    chance = (np.count_nonzero(rows) - 1) * (np.count_nonzero(columns) - 1) / (2 * len(a))
    return float(joint[seen] @ np.log(joint[seen] / np.outer(rows, columns)[seen]) - chance)


class Select(Reducer):
    """Keep the inputs that say most about the target, by mutual information; with no target, those that vary most."""

    name = "select"
    inputs: int = Field(20, ge=1)
    """How many to keep."""

    def reduce(self, rows: Rows, rng: np.random.Generator) -> Matrix:
        limits.REDUCER_WEIGHTS.check(len(rows.names) * min(self.inputs, len(rows.names)))
        worth = rows.inputs.var(0, dtype=float)
        if rows.task != "clustering":
            targets = [rows.labels] if rows.classes else [_binned(target) for target in rows.targets.T]
            worth = np.array([sum(_information(bins, t) for t in targets) for bins in map(_binned, rows.inputs.T)])
        kept = np.sort(np.argsort(-worth, kind="stable")[: self.inputs])
        weights = np.arange(len(worth))[:, None] == kept
        names = tuple(rows.names[place] for place in kept)
        return Matrix(names=names, weights=weights.astype(float).tolist(), offsets=(0.0,) * len(kept))


@hookimpl
def evoframe_reducers() -> list[type[Reducer]]:
    return [Pca, Select]

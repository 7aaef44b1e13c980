"""Counts: weights that say how many single rows a row sums up."""

import math

import numpy as np

from evoframe.evaluation.copies import equal_rows
from evoframe.tables.dataset import Dataset

_ENOUGH = 20_000  # rows. Beyond them, a repeated row keeps a part of its weight.
_MIXED = 0.1  # of the rows, which repeat the inputs of another with another target
_FULL = 0.5  # of all combinations of the inputs' values


def repeats(dataset: Dataset) -> np.ndarray | None:
    """[row] how many rows it becomes in training, if the weights are counts."""
    if dataset.weights is None or not _sums_up(dataset, dataset.weights):
        return None
    share = min(1, max(_ENOUGH, len(dataset)) / dataset.weights.sum())
    return np.ceil(dataset.weights * share).astype(np.int64)


def summed_cells(dataset: Dataset) -> np.ndarray | None:
    """[row] a number that it shares with the other outcomes of its inputs, if the weights are counts."""
    return None if repeats(dataset) is None else equal_rows(dataset.inputs)


def _sums_up(dataset: Dataset, weights: np.ndarray) -> bool:
    """Whole weights may also be a survey's. Counts show in that no row repeats, where single rows surely would."""
    if (weights % 1).any() or weights.max() == 1 or dataset.task == "clustering":
        return False
    cells, rows = (equal_rows([*dataset.inputs, *more]).max() + 1 for more in ((), dataset.targets))
    if rows < len(dataset):
        return False
    if cells < rows and len(np.unique(dataset.targets[0].values)) > rows / 2:  # Measurements differ anyway.
        return False
    if rows - cells >= _MIXED * rows:
        return True
    values = [len(np.unique(column.values)) for column in dataset.inputs]
    are_discrete = all(own.has_levels or count <= rows / 2 for own, count in zip(dataset.inputs, values, strict=True))
    return are_discrete and math.prod(values) <= int(rows / _FULL)

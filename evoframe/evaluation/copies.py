"""Copies: rows that repeat the inputs and the target of another more often than chance would."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evoframe.tables.dataset import Dataset
from evoframe.tables.table import Column

_ROWS_IN_CACHE = 16_000
_FEW_VALUES = 10
_MANY_ROWS = 10
_BEYOND_CHANCE = 10  # times as many equal rows as independent columns would give


def equal_rows(columns: Sequence[Column]) -> np.ndarray:
    """[row] a number that it shares with the rows that are the same in these columns."""
    hashes = np.zeros(len(columns[0].values), np.uint64)
    for start in range(0, len(hashes), _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        for column in columns:
            bits = (column.values[rows] + 0.0).view(np.uint64)  # Adding 0 turns -0.0 into 0.0.
            hashes[rows] = pd.util.hash_array(hashes[rows] ^ bits)
    return pd.factorize(hashes)[0]


def originals(dataset: Dataset) -> np.ndarray:
    """[row] the first row of which it is a copy, or itself."""
    columns = [*dataset.inputs, *filter(None, [dataset.exposure])]
    size, cells = len(dataset), equal_rows(columns)
    if cells.max() + 1 == size:
        return np.arange(size)
    twins = equal_rows([Column("", "numeric", cells), *dataset.targets])
    _, firsts, counts = np.unique(twins, return_index=True, return_counts=True)
    cells = cells[firsts]
    if dataset.task == "regression" and len(firsts) > cells.max() + 1:  # The target has noise of its own.
        columns += dataset.targets
    expected, are_plain = _chance([column.take(firsts) for column in columns], counts)
    expected[are_plain] = expected[are_plain].clip(np.median(expected))

    are_copies = counts - 1 > _BEYOND_CHANCE * expected
    # Columns that go together make plain rows meet more often than expected, but then their targets differ at times.
    repeats = np.bincount(cells, counts)[cells] - 1
    if (met := repeats > _BEYOND_CHANCE * expected).any() and np.mean((counts - 1)[met] / repeats[met]) < 0.9:
        are_copies &= ~are_plain
    # If chance would leave many rows single and hardly any is, the whole table was repeated.
    if np.mean(counts == 1) < 0.05 and np.mean(np.exp(-expected)) > 0.2:
        are_copies[:] = True
    # A plain row that fills much of the table, such as one of zeros, will be as common among new rows.
    are_copies &= ~(are_plain & (counts >= max(_MANY_ROWS, size / 30)))
    # So will inputs that come often, with one target and with another.
    are_copies &= ~((counts >= _MANY_ROWS) & (counts < 0.8 * repeats))
    return np.where(are_copies[twins], firsts[twins], np.arange(size))


def _chance(columns: Sequence[Column], counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct row: how many equal rows chance would give it, and whether all its values are common ones."""
    size = counts.sum()
    expected, are_plain, cells = np.full(len(counts), float(size)), np.ones(len(counts), bool), np.zeros_like(counts)
    for column in columns:
        codes = pd.factorize(column.values, use_na_sentinel=False)[0]
        rows = np.bincount(codes, counts)[codes]
        if codes.max() < _FEW_VALUES:
            before, cells = cells.max(), pd.factorize(cells * _FEW_VALUES + codes)[0]
            if cells.max() == before and np.mean(expected / counts) > 0.25:
                continue  # It restates earlier columns, as the last one of a one-hot code does.
        else:
            is_blank = column.missing | (column.values == 0)
            are_plain &= is_blank | (np.bincount(codes)[codes] - 1 > 0.05 * len(counts))
            if (column.values % 1 > 0).any():  # Only other rows can show that a measurement is a usual one.
                rows = np.where(is_blank, rows, rows - counts)
        expected *= rows / size
    return expected, are_plain

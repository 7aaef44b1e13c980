"""Row weights: how much each row counts in training and in the scores."""

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.cells.numbers import is_number
from evoframe.tables.messages import numbered, quoted
from evoframe.tables.table import Column, Table

_LARGEST = 1e50  # A weight multiplies a squared error.
_LEAST_SHARE = 1e-18  # of the largest weight, so that none vanishes in 32 bits


def table_weights(table: Table, column: Column | None, rows: np.ndarray) -> np.ndarray | None:
    """The weights of these rows: the column's, times those that the file itself gives them."""
    lines = table.lines[rows]
    own = None if table.weights is None else checked_weights(table.weights[rows], f"{table.source}: the weight", lines)
    if column is None:
        return own
    subject = f"{table.source}: the weight {quoted(column.name)}"
    if column.kind != "numeric":
        word = next((level for level in column.levels if not is_number(level)), None)
        found = "dates" if column.kind == "date" else "labels" + (f" such as {quoted(word)}" if word else "")
        raise UsageError(f"{subject} holds {found}, not numbers.")
    weights = checked_weights(column.values[rows], subject, lines)
    return weights if own is None else checked_weights(weights * own, subject, lines)


def checked_weights(weights: np.ndarray, subject: str, places: np.ndarray, unit: str = "line") -> np.ndarray:
    for fault, wrong in {
        "missing": np.isnan(weights),
        "negative": weights < 0,
        "too large": weights > _LARGEST,
    }.items():
        if wrong.any():
            raise UsageError(
                f"{subject} is {fault} in {numbered(unit, places[wrong])}. "
                f"Every row needs a weight from 0 to {_LARGEST:g}, and 0 leaves the row out."
            )
    if not weights.any():
        raise UsageError(f"{subject} is zero in every row, so there is nothing to learn from.")
    return weights


def relative(weights: np.ndarray) -> np.ndarray:
    """As models get them: in 32 bits, with a mean of 1."""
    shares = np.maximum(weights / weights.max(), _LEAST_SHARE)
    return (shares / shares.mean()).astype(np.float32)

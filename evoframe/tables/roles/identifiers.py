"""Columns that name or number the rows, and so say nothing about new ones."""

import re
from collections.abc import Sequence

import numpy as np

from evoframe.tables.layout.column_names import is_default_name
from evoframe.tables.table import Column

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)\W*$|^id[\W_]|^unnamed|^(#|index|idx|key|no\.?|nr\.?|row( ?names)?)$)|[a-z]I[dD]$"
)
_DOUBTFUL_NAME = re.compile(r"(?i)(^|[\W_])(key|index|idx|no|nr|number|row)\W*$")  # Order number, Reynolds number
_GLANCE = 200
_FEWEST_ROWS = 20


def is_identifier(column: Column) -> bool:
    """Text of single words, or numbers that stand for the rows."""
    if column.kind == "text":
        return all(" " not in level for level in column.levels[:_GLANCE])
    return column.kind == "numeric" and _numbers_rows(column)


def could_be_measurement(column: Column, targets: Sequence[Column]) -> bool:
    """Whether only the user can tell that these numbers are an identifier."""
    if column.kind != "numeric" or _IDENTIFIER_NAME.search(column.name) or is_default_name(column.name):
        return False
    values = column.values[~column.missing]
    if np.ptp(values) > 2 * len(values):  # They are no count of the rows, so only the name speaks for it.
        return True
    quantities = [target.values[~column.missing] for target in targets if target.kind == "numeric"]
    return any(np.ptp(quantity) and abs(np.corrcoef(values, quantity)[0, 1]) > 0.5 for quantity in quantities)


def are_calendar_numbers(values: np.ndarray) -> bool:
    """Days such as 20240131, or months such as 202401."""
    months, day = np.divmod(values, 100) if values[0] > 1e6 else (values, np.ones(1))
    year, month = np.divmod(months, 100)
    return bool(((year >= 1800) & (year <= 2200) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def _numbers_rows(column: Column) -> bool:
    """Whole numbers that count the rows, or that rarely repeat and are named like an identifier."""
    values = column.values
    if len(values) < 4 or (values[:_GLANCE] % 1 > 0).any():
        return False
    is_named = _IDENTIFIER_NAME.search(column.name) or _DOUBTFUL_NAME.search(column.name)
    if is_named and len(np.unique(values)) >= 0.9 * len(values):
        return True
    if len(values) < _FEWEST_ROWS or (1800 <= values[0] <= 2100 and not is_default_name(column.name)):  # years
        return False
    # Skipped rows leave a few holes in the count.
    steps = np.diff(values)
    return bool((steps > 0).all() and (steps == 1).mean() >= 0.9) and not are_calendar_numbers(values)

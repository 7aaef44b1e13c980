"""Columns that name or number the rows, and so say nothing about new ones."""

import re

import numpy as np

from evoframe.tables.layout.column_names import is_default_name
from evoframe.tables.table import Column

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|index|idx|no|nr|number|row)\W*$|^id[\W_]|^unnamed|^#$|^row ?names$)|[a-z]I[dD]$"
)
_GLANCE = 200
_FEWEST_ROWS = 20


def is_identifier(column: Column) -> bool:
    """Text of single words, or numbers that stand for the rows."""
    if column.kind == "text":
        return all(" " not in level for level in column.levels[:_GLANCE])
    return column.kind == "numeric" and _numbers_rows(column)


def _numbers_rows(column: Column) -> bool:
    """Whole numbers that count the rows, or that rarely repeat and are named like an identifier."""
    values = column.values
    if len(values) < 4 or (values[:_GLANCE] % 1 > 0).any():
        return False
    if _IDENTIFIER_NAME.search(column.name) and len(np.unique(values)) >= 0.9 * len(values):
        return True
    if len(values) < _FEWEST_ROWS or (1800 <= values[0] <= 2100 and not is_default_name(column.name)):  # years
        return False
    # Skipped rows leave a few holes in the count.
    steps = np.diff(values)
    return bool((steps > 0).all() and (steps == 1).mean() >= 0.9)

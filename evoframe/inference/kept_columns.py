"""Columns that pass from a file of new rows to its predictions, with nothing inferred and nothing tidied."""

import datetime
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evoframe.tables.cells.values import spell_moment
from evoframe.tables.files.sheet import Sheet
from evoframe.tables.table import Table


def copied_columns(sheet: Sheet, places: Sequence[int], table: Table) -> pd.DataFrame:
    """The sheet's cells in these places, for the rows that are in the table."""
    rows = sheet.frame[np.isin(sheet._line_numbers(), table.lines)]
    return pd.DataFrame({table.header[place]: _as_written(rows.iloc[:, place]) for place in places}, dtype=object)


def _as_written(column: pd.Series) -> Sequence[str]:
    return ["" if is_gap else _spelled(cell) for cell, is_gap in zip(column.array, column.isna(), strict=True)]


def _spelled(cell: object) -> str:
    """Workbooks and Parquet store values, which have no spelling of their own."""
    if isinstance(cell, datetime.datetime):
        return spell_moment(cell)
    if isinstance(cell, float | np.floating):  # pandas makes floats of whole numbers beside a gap
        return str(cell).removesuffix(".0")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)

"""Columns that pass from a file of new rows to its predictions, with nothing inferred and nothing tidied."""

import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evoframe.pipeline.table_loader import Readers, read_sheet
from evoframe.store.files import as_identifier
from evoframe.tables.cells.dates import spell_moment
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import columns_named, counted, quoted
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Table


def kept_columns(keep: Sequence[str], table: Table, path: Path, options: ReadOptions, readers: Readers) -> pd.DataFrame:
    """The file is read again, since a column may be both a number for the model and text to keep."""
    places = [find_column(wanted, table.header, f"{path}: --keep") for wanted in keep]
    as_text = options.model_copy(update={"text": tuple(place + 1 for place in places)})
    sheet = read_sheet(path, str(path), as_text, readers)
    rows = sheet.frame[np.isin(sheet._line_numbers(), table.lines)]
    return pd.DataFrame({table.header[place]: _as_written(rows.iloc[:, place]) for place in places}, dtype=object)


def formula_notices(kept: pd.DataFrame) -> Iterator[str]:
    for name, cells in kept.items():
        if formulas := [cell for cell in cells if as_identifier(cell) != cell]:
            yield (
                f"In {columns_named([name])}, a spreadsheet would run {counted(len(formulas), 'cell')}, such as "
                f"{quoted(formulas[0])}. An apostrophe is put before each."
            )


def _as_written(column: pd.Series) -> Sequence[str]:
    return ["" if is_gap else _spelled(cell) for cell, is_gap in zip(column.array, column.isna(), strict=True)]


def _spelled(cell: object) -> str:
    """Workbooks and Parquet store values, which have no spelling of their own."""
    if isinstance(cell, datetime.datetime):
        return spell_moment(cell)
    if isinstance(cell, float | np.floating):  # pandas makes floats of whole numbers beside a gap
        return str(cell).removesuffix(".0")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)

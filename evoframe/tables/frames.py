"""Tables from pandas data frames."""

from collections.abc import Collection, Mapping

import pandas as pd

from evoframe.tables.builder import tabulate, tabulate_columns
from evoframe.tables.files.sheet import Sheet
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import ColumnKind, Table


def table_from_frame(frame: pd.DataFrame, options: ReadOptions, source: str = "the data frame") -> Table:
    """Numbers, dates and categoricals keep their kind; columns of text are inferred as a file's are."""
    return tabulate(Sheet(frame), options, source, has_options=False)


def columns_from_frame(
    frame: pd.DataFrame,
    kinds: Mapping[str, ColumnKind],
    options: ReadOptions | None = None,
    levels: Mapping[str, Collection[str]] | None = None,
) -> Table:
    """Take just these columns, as these kinds. A word in `levels`, such as "NA", is a category and not a gap."""
    return tabulate_columns(
        Sheet(frame), kinds, options or ReadOptions(), "the data frame", levels or {}, has_options=False
    )

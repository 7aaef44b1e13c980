"""Exposures: how long, or how much, each row was at risk. A prediction is a rate times its row's exposure."""

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.messages import counted, numbered, quoted
from evoframe.tables.table import Column, Table


def checked_exposures(table: Table, column: Column, rows: np.ndarray) -> np.ndarray:
    subject = f"{table.source}: the exposure {quoted(column.name)}"
    if column.kind != "numeric":
        raise UsageError(f"{subject} holds {'dates' if column.kind == 'date' else 'labels'}, not numbers.")
    exposures = column.values[rows]
    for fault, wrong in {"missing": np.isnan(exposures), "negative": exposures < 0}.items():
        if wrong.any():
            raise UsageError(f"{subject} is {fault} in {numbered('line', table.lines[rows][wrong])}.")
    return exposures


def exposed_rows(table: Table, column: Column, rows: np.ndarray, notices: list[str]) -> np.ndarray:
    """Those of these rows from which a rate can be learnt."""
    exposures = checked_exposures(table, column, rows)
    notices.append(f"Each prediction is a rate times the row's {quoted(column.name)}.")
    if len(idle := rows[exposures == 0]):
        notices.append(f"Left out {counted(len(idle), 'row')} of exposure 0: {numbered('line', table.lines[idle])}.")
    if len(rows) - len(idle) < 2:
        raise UsageError(f"{table.source} has too few rows with an exposure above 0 to learn from.")
    return rows[exposures > 0]

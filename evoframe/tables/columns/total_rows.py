"""Rows of totals at the end of a table, which show only once its columns are numbers."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from evoframe.tables.findings import Fault, Findings
from evoframe.tables.messages import quoted
from evoframe.tables.table import Column

_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|somme|suma|average|mean|итого|合计|合計)( ?[:(].*)?",
    re.IGNORECASE,
)
_LAST_ROWS = 3


def flag_totals(
    cells: Sequence[Column], columns: Sequence[Column], confirmed: Collection[str], findings: Findings
) -> None:
    """Mark the last rows as bad if they are labelled as a summary, or if the very last adds up the others."""
    count = len(findings.lines)
    for row in range(max(2, count - _LAST_ROWS), count):
        for column in cells:
            code = column.values[row]
            if not column.has_levels or code < 0 or column.name in confirmed:
                continue
            if _SUMMARY.fullmatch(column.levels[code]) and np.count_nonzero(column.values == code) == 1:
                problem = f"{quoted(column.levels[code])} marks a row of totals"
                remedy = f"If it is an ordinary label, list {quoted(column.name)} in `nominal` or `text`."
                findings.faults[int(findings.lines[row])] = Fault(column.name, problem, remedy)
    if count > 3 and (summed := _summed_columns(columns)):
        fault = Fault(summed[0].name, "this looks like a row of totals: it is the sum of the rows above")
        findings.faults.setdefault(int(findings.lines[-1]), fault)


def _summed_columns(columns: Sequence[Column]) -> list[Column]:
    numeric = [column for column in columns if column.kind == "numeric" and not np.isnan(column.values[-1])]
    summed = [column for column in numeric if _ends_in_its_sum(column.values)]
    # One sum can be chance, as in 1, 1, 2, 4, unless the rest of the row is blank.
    labels = [column for column in columns if column.kind != "numeric"]
    unlabelled = bool(labels) and all(column.take(np.array([-1])).missing[0] for column in labels)
    return summed if 2 * len(summed) >= len(numeric) and (len(summed) > 1 or unlabelled) else []


def _ends_in_its_sum(values: np.ndarray) -> bool:
    above, last = values[:-1], values[-1]
    if last == 0 or (np.abs(above[:100]) >= abs(last)).any():
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.isclose(np.nansum(above), last, rtol=1e-4, atol=0) and np.count_nonzero(np.abs(above) > 0) > 2)

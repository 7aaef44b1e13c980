"""Rows of totals and subtotals, which show only once a table's columns are numbers."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from evoframe.tables.findings import Fault, Findings
from evoframe.tables.messages import quoted
from evoframe.tables.table import Column

_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|somme|suma|average|mean|итого|合计|合計)( ?[:(].*)?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"\b(?:sub)?tota|summe\b|gesamt|итого|[合小][计計]", re.IGNORECASE)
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
    for column in cells:
        if column.has_levels and column.name not in confirmed:
            _flag_subtotals(column, columns, findings)
    if count > 3 and (summed := _summed_columns(columns)):
        fault = Fault(summed[0].name, "this looks like a row of totals: it is the sum of the rows above")
        findings.faults.setdefault(int(findings.lines[-1]), fault)


def _flag_subtotals(labels: Column, columns: Sequence[Column], findings: Findings) -> None:
    """Anywhere in the table, a row that is labelled as a total and adds up the rows since the last such one."""
    if not _SUBTOTAL.search("\n".join(labels.levels)):
        return
    codes = [code for code, level in enumerate(labels.levels) if _SUBTOTAL.search(level)]
    numeric = [column.values for column in columns if column.kind == "numeric"]
    for above, row in pairwise([-1, *np.flatnonzero(np.isin(labels.values, codes))]):
        sums = [_ends_in_its_sum(values[above + 1 : row + 1], 2) for values in numeric if row - above > 2]
        if any(sums) and 2 * sum(sums) >= sum(not np.isnan(values[row]) for values in numeric):
            problem = f"{quoted(labels.levels[labels.values[row]])} marks the total of the rows above"
            remedy = f"If it is an ordinary label, list {quoted(labels.name)} in `nominal` or `text`."
            findings.faults.setdefault(int(findings.lines[row]), Fault(labels.name, problem, remedy))


def _summed_columns(columns: Sequence[Column]) -> list[Column]:
    numeric = [column for column in columns if column.kind == "numeric" and not np.isnan(column.values[-1])]
    summed = [column for column in numeric if _ends_in_its_sum(column.values)]
    # One sum can be chance, as in 1, 1, 2, 4, unless the rest of the row is blank.
    labels = [column for column in columns if column.kind != "numeric"]
    unlabelled = bool(labels) and all(column.take(np.array([-1])).missing[0] for column in labels)
    return summed if 2 * len(summed) >= len(numeric) and (len(summed) > 1 or unlabelled) else []


def _ends_in_its_sum(values: np.ndarray, fewest: int = 3) -> bool:
    above, last = values[:-1], values[-1]
    if last == 0 or (np.abs(above[:100]) >= abs(last)).any():
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(
            np.isclose(np.nansum(above), last, rtol=1e-4, atol=0) and np.count_nonzero(np.abs(above) > 0) >= fewest
        )

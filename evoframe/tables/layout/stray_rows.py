"""Rows of a hand-made table that are not data: empty ones, rules, repeated headers and totals."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from evoframe.tables.findings import Fault, Findings
from evoframe.tables.layout.column_names import is_default_name, loosely
from evoframe.tables.messages import counted, numbered, quoted
from evoframe.tables.table import Column

_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|somme|suma|average|mean|итого|合计|合計)( ?[:(].*)?",
    re.IGNORECASE,
)
_DASHES = re.compile(r"\[?[-=_\u2013\u2014]+\]?")
_LAST_ROWS = 3


def rows_of_data(columns: Sequence[Column], header: Sequence[str], findings: Findings) -> np.ndarray:
    """Return which rows to keep, and report the others."""
    keep = np.ones(len(findings.lines), bool)
    empty = _empty_rows(columns, np.arange(len(keep)))
    keep[empty] = False
    if keep.any() and len(inner := empty[empty < np.flatnonzero(keep)[-1]]):
        lines = numbered("line", findings.lines[inner])
        findings.notices.append(f"Skipped {counted(len(inner), 'empty row')}: {lines}.")

    if len(columns) > 1 and any(header) and keep.sum() > 1 and _is_rule(columns, first := int(keep.argmax())):
        keep[first] = False
        findings.notices.append(f"Skipped the dashes under the header: line {findings.lines[first]}.")

    headers = _repeated_headers(columns, header, np.flatnonzero(keep))
    if len(headers):
        titles = _empty_rows(columns[1:], headers[headers > 0] - 1) if len(columns) > 2 else headers[:0]
        skipped = np.union1d(headers, titles[keep[titles]])
        keep[skipped] = False
        lines = findings.lines[skipped].tolist()
        for above in (findings.lines[headers] - 1).tolist():
            # A title that is not padded with separators has one field.
            if above in findings.faults and findings.faults[above].problem.startswith("1 field "):
                del findings.faults[above]
                lines.append(above)
        findings.notices.append(f"Skipped a repeated header, with any title: {numbered('line', sorted(lines))}.")
    return keep


def _empty_rows(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    for column in columns:
        rows = rows[column.take(rows).missing]
    return rows


def _is_rule(columns: Sequence[Column], row: int) -> bool:
    """It underlines the header, or says that the columns have no units. Dashes that recur are values."""
    for column in columns:
        if not column.take(np.array([row])).missing[0]:
            code = column.values[row]
            if not column.has_levels or not _DASHES.fullmatch(column.levels[code]) or column.counts()[code] > 1:
                return False
    return True


def _repeated_headers(columns: Sequence[Column], header: Sequence[str], rows: np.ndarray) -> np.ndarray:
    named = [
        (column, loosely(name))
        for column, name in zip(columns, header, strict=True)
        if name and not is_default_name(name)
    ]
    if not named or not all(column.has_levels for column, _ in named):
        return rows[:0]
    for column, name in sorted(named, key=lambda pair: len(pair[0].levels)):
        codes = [code for code, level in enumerate(column.levels) if loosely(level) == name]
        rows = rows[np.isin(column.values[rows], codes)]
        if not len(rows):
            break
    return rows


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

"""Rows of a hand-made table that are not data: empty ones, rules and repeated headers."""

import re
from collections.abc import Sequence

import numpy as np

from evoframe.tables.findings import Findings
from evoframe.tables.layout.column_names import is_default_name, loosely
from evoframe.tables.messages import counted, numbered
from evoframe.tables.table import Column

_DASHES = re.compile(r"\[?[-=_\u2013\u2014]+\]?")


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

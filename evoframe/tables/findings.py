"""What turns up while a table is read: notices, bad rows, and questions for the user."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.messages import columns_named, counted, numbered, quoted
from evoframe.tables.table import Column

_MOST_SHOWN = 10
_CONVERT = "Convert the column first, with pd.to_numeric or pd.to_datetime."


class Fault(NamedTuple):
    column: str | None
    problem: str
    remedy: str = ""  # other than skipping the row


@dataclass
class Findings:
    source: str
    lines: np.ndarray
    unit: str = "line"  # "row" where there are no lines
    faults: dict[int, Fault] = field(default_factory=dict)  # by line
    notices: list[str] = field(default_factory=list)
    reading: dict[str, str] = field(default_factory=dict)
    has_options: bool = True  # A data frame's user can set none, so must not be advised to.
    are_new_rows: bool = False  # A model has settled the columns' kinds.
    _remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def remark(self, column: Column, text: str, remedy: str = "") -> None:
        """Columns that earn the same remark share one notice."""
        self._remarks[f"{text} {remedy}" if remedy and self.has_options else text].append(column.name)

    def all_notices(self) -> tuple[str, ...]:
        remarks = [f"In {columns_named(names)}, {text}" for text, names in self._remarks.items()]
        if len(remarks) > _MOST_SHOWN:
            rest = dict.fromkeys(name for names in list(self._remarks.values())[_MOST_SHOWN:] for name in names)
            remarks[_MOST_SHOWN:] = [f"There are such remarks on {columns_named(rest)} as well."]
        return (*self.notices, *remarks)

    def line_of(self, column: Column, level: str) -> int:
        return int(self.lines[np.argmax(column.values == column.levels.index(level))])

    def question(self, column: Column, level: str, text: str, remedy: str) -> UsageError:
        """An ambiguity that only an option can settle."""
        if not self.has_options:
            remedy = _CONVERT if self.are_new_rows else ""
        place = self._place(self.line_of(column, level), column.name)
        return UsageError(f"{self.source}, {place}: {quoted(level)} {text} {remedy}".rstrip())

    def settle_faults(self, *, skip: bool) -> np.ndarray | None:
        """Return which rows to keep, if any must go."""
        if not self.faults:
            return None
        lines = sorted(self.faults)
        if not skip:
            raise UsageError(self._describe(lines))
        self.notices.append(f"Skipped {counted(len(lines), 'bad row')}: {numbered(self.unit, lines)}.")
        return ~np.isin(self.lines, lines)

    def _place(self, line: int, column: str | None) -> str:
        return f"{self.unit} {line}" + (f", column {quoted(column)}" if column else "")

    def _describe(self, lines: list[int]) -> str:
        shown = {line: self.faults[line] for line in lines[:_MOST_SHOWN]}
        parts = [f"{self._place(line, fault.column)}: {fault.problem}." for line, fault in shown.items()]
        if len(lines) > _MOST_SHOWN:
            parts.append(f"... and {len(lines) - _MOST_SHOWN:,} more.")
        can_skip = self.has_options and not np.isin(self.lines, lines).all()
        skip = ', or set bad_rows = "skip" to leave such rows out' if can_skip else ""
        parts.append(f"Mend {'it' if len(lines) == 1 else 'them'}{skip}.")
        if self.has_options:
            parts += [fault.remedy for fault in shown.values() if fault.remedy][:1]
        return "\n  ".join([f"{self.source} has {counted(len(lines), 'bad row')}.", *parts])

"""What a column is: numbers, dates, categories or free text. Every format and data frame comes through here."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evoframe.tables.cells.dates import YEAR_AND_MONTH, is_date
from evoframe.tables.cells.durations import DAYS, are_times
from evoframe.tables.cells.gaps import GAPS_AMONG_LABELS, is_gap, na_is_a_code
from evoframe.tables.cells.labels import plain_level
from evoframe.tables.cells.numbers import is_number, looks_numeric, split_unit, units_of
from evoframe.tables.cells.text import tidy
from evoframe.tables.columns.categories import (
    as_text,
    in_order,
    is_free_text,
    merge_equal_values,
    merge_spellings,
    merge_truths,
    refuse_mixed_case,
    remark_on_equal_values,
    with_spellings,
)
from evoframe.tables.columns.date_order import read_dates
from evoframe.tables.columns.number_format import read_numbers
from evoframe.tables.findings import Fault, Findings
from evoframe.tables.messages import counted, literal, quoted, some
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Column, ColumnKind, relabel

_LEVELS_SAMPLED = 2000
_FEW_VALUES = 10
_DIGITS_IN_A_FLOAT = 16
_MOST_GAP_WORDS = 8
_INFINITIES = ("inf", "infinity", "∞")


@dataclass(frozen=True)
class ColumnParser:
    options: ReadOptions
    findings: Findings
    check_case: bool

    def read(
        self, column: Column, kind: ColumnKind | None = None, *, lenient: bool = False, known: Collection[str] = ()
    ) -> Column:
        """Read the cells as `kind`, or as what they look like.

        A value that does not fit is a gap if `lenient`, and otherwise makes its row bad. `known` levels are no gaps.
        """
        column = self._without_chosen_gaps(column)
        if not column.has_levels and kind in (None, column.kind):
            return self._without_infinities(column, lenient)
        is_written, column = column.has_levels, as_text(column)
        if kind is None and column.kind == "nominal":
            kind = "nominal"
        if kind not in ("nominal", "text"):
            values = relabel(column, [None if is_gap(level) else level for level in column.levels])
            # With no number beside them, words that `missing` does not list are labels.
            only_labels = self.options.missing is not None and column.levels and not values.levels
            if quantity := kind or (None if only_labels else self._guess_quantity(values)):
                self._remark_on_rare_gaps(column)
                return self._read_quantities(values, quantity, lenient)
        column = self._read_labels(column, kind, known)
        return with_spellings(column) if kind == "nominal" and is_written else column

    def _without_chosen_gaps(self, column: Column) -> Column:
        gaps = {plain_level(tidy(str(gap))) for gap in self.options.missing or ()}
        if not gaps or column.kind == "date":
            return column
        if column.has_levels:
            return relabel(column, [None if plain_level(level) in gaps else level for level in column.levels])
        numbers = pd.to_numeric(list(gaps), errors="coerce")
        return replace(column, values=np.where(np.isin(column.values, numbers), np.nan, column.values))

    def _without_infinities(self, column: Column, lenient: bool) -> Column:
        if not np.isinf(column.values).any():
            return column
        return self._read_quantities(as_text(column), "numeric", lenient, decimal=".")

    def _guess_quantity(self, column: Column) -> ColumnKind | None:
        """Return "numeric" or "date" if the column is one, stray words apart."""
        if column.levels and all(level.isalpha() and level.lower() not in _INFINITIES for level in column.levels):
            return None
        step = len(column.levels) // _LEVELS_SAMPLED + 1
        levels, counts = column.levels[::step], column.counts()[::step]
        if not levels:
            return "numeric"
        if all(map(YEAR_AND_MONTH.fullmatch, levels)) or 2 * counts[list(map(is_date, levels))].sum() >= counts.sum():
            return "date"
        if are_times(levels):  # A few that recur are the names of slots or terms.
            return None if len(levels) <= min(_FEW_VALUES, counts.sum() / 2) else "numeric"
        if all(map(str.isdecimal, levels)) and max(map(len, levels)) > _DIGITS_IN_A_FLOAT:
            self.findings.remark(column, "numbers are too long to be quantities, and are read as codes.")
            return None
        texts, _ = split_unit(levels, could_be_names=True)
        numbers = np.array([is_number(text) or text.lstrip("-+").lower() in _INFINITIES for text in texts])
        if numbers.all() or (numbers.any() and _words_are_strays(levels, counts, numbers)):
            return "numeric"
        if 2 * counts[list(map(looks_numeric, levels))].sum() >= counts.sum():
            as_gaps = ", or in `numeric` to read them as gaps" if numbers.any() else ""
            remedy = f"List it in `nominal` to confirm{as_gaps}."
            self.findings.remark(column, "values that are not plain numbers make it a column of labels.", remedy)
        return None

    def _read_quantities(self, column: Column, kind: ColumnKind, lenient: bool, decimal: str | None = None) -> Column:
        if kind == "date":
            parsed, unit = read_dates(column, self.options.date_order, self.findings), ""
        else:
            parsed, unit = read_numbers(column, decimal or self.options.decimal, self.findings)
        strays = ~np.isfinite(parsed)
        if strays.any():
            rows = np.flatnonzero(np.append(strays, False)[column.values])
            self._report_strays(replace(column, unit=unit), kind, rows, lenient)
        values = np.append(np.where(strays, np.nan, parsed), np.nan)[column.values]
        return Column(column.name, kind, values, unit=unit)

    def _report_strays(self, column: Column, kind: ColumnKind, rows: np.ndarray, lenient: bool) -> None:
        if not len(rows):
            return
        lines, words = self.findings.lines[rows].tolist(), [column.levels[code] for code in column.values[rows]]
        noun = "date" if kind == "date" else "time" if column.unit == DAYS else "number"
        if lenient:
            example = f"{quoted(words[0])} in {self.findings.unit} {lines[0]}"
            self.findings.remark(column, f"gaps stand for {counted(len(rows), f'non-{noun}')}, such as {example}.")
            return
        units = [] if kind == "date" else units_of(column.levels)
        mixed = f" (the column mixes {some(map(quoted, units))})" if len(units) > 1 else ""
        remedy = self._remedy_for_strays(column, kind, list(dict.fromkeys(words)))
        for line, word in zip(lines, words, strict=True):
            self.findings.faults.setdefault(line, Fault(column.name, f"{quoted(word)} is not a {noun}{mixed}", remedy))

    def _remedy_for_strays(self, column: Column, kind: ColumnKind, words: list[str]) -> str:
        name, remedies = literal([column.name]), []
        if len(words) <= _MOST_GAP_WORDS:
            gaps = ("?", "NA") if self.options.missing is None else self.options.missing
            remedies.append(
                f"missing = {literal([*gaps, *words])} if {'those are gaps' if words[1:] else 'that is a gap'}"
            )
        remedies.append(f"{kind} = {name} to read all such values as gaps")
        if not self.findings.are_new_rows:
            remedies.append(f"nominal = {name} if the column holds categories")
        return f"Or set {', or '.join(remedies)}."

    def _remark_on_rare_gaps(self, column: Column) -> None:
        if words := sorted(level for level in column.levels if is_gap(level) and level not in GAPS_AMONG_LABELS):
            self.findings.remark(column, f"gaps are written {some(map(quoted, words))}.")

    def _read_labels(self, column: Column, kind: ColumnKind | None, known: Collection[str]) -> Column:
        if self.options.missing is None and column.kind == "text":
            column = self._without_usual_gaps(column, known)
        column = replace(column, kind=kind or ("text" if is_free_text(column) else "nominal"))
        if column.kind == "text":
            return column
        if kind is None:
            column = merge_equal_values(column, self.findings)
        elif self.check_case:
            column = merge_truths(column)
            remark_on_equal_values(column, self.findings)
        if self.options.letter_case == "merge":
            column = merge_spellings(column, str.casefold)
        elif self.options.letter_case is None and self.check_case:
            refuse_mixed_case(column, self.findings)
        levels = set(column.levels)
        if label := next((level for level in column.levels if level + "." in levels), None):
            self.findings.remark(
                column, f"{quoted(label)} and {quoted(label + '.')} are two labels. Mend one if they are not."
            )
        return in_order(column)

    def _without_usual_gaps(self, column: Column, known: Collection[str]) -> Column:
        gaps = GAPS_AMONG_LABELS.intersection(column.levels).difference(known)
        if "NA" in gaps and not known and na_is_a_code(column.levels):
            gaps -= {"NA"}
            remedy = "If it is a gap, list it in `missing`."
            self.findings.remark(column, '"NA" is read as a code like the others.', remedy)
        if words := sorted(gaps - {"?"}):
            remedy = "" if self.findings.are_new_rows else 'If that is a category, set missing = ["?"].'
            self.findings.remark(column, f"{some(map(quoted, words))} is read as a gap.", remedy)
        return relabel(column, [None if level in gaps else level for level in column.levels]) if gaps else column


def _words_are_strays(levels: tuple[str, ...], counts: np.ndarray, numbers: np.ndarray) -> bool:
    """Whether the words in a column are mistakes among its numbers, and not labels in their own right."""
    words = [level for level, number in zip(levels, numbers, strict=True) if not number]
    word_rows = int(counts[~numbers].sum())
    share = word_rows / counts.sum()
    if numbers.sum() <= _FEW_VALUES and word_rows >= 5 and share >= 0.05:
        return False  # 1, 2, 3, "more"
    if share > 0.15 and sum(not looks_numeric(word) for word in words) > 3:
        return False  # ticket numbers, some with letters
    return bool(share <= 0.5 or (numbers.sum() > _FEW_VALUES and len(words) <= 3))

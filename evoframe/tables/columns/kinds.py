"""What a column is: numbers, dates, categories or free text. Every format and data frame comes through here."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from evoframe.tables.cells.dates import YEAR_AND_MONTH, is_date
from evoframe.tables.cells.durations import DAYS, are_times, is_duration
from evoframe.tables.cells.gaps import GAPS_AMONG_LABELS, is_gap, na_is_a_code
from evoframe.tables.cells.labels import plain_level
from evoframe.tables.cells.numbers import is_number, looks_numeric, split_unit
from evoframe.tables.cells.text import tidy
from evoframe.tables.columns.categories import (
    as_text,
    check_letter_case,
    in_order,
    is_free_text,
    merge_equal_values,
    merge_spellings,
    merge_truths,
    remark_on_equal_values,
    with_spellings,
)
from evoframe.tables.columns.date_format import read_dates
from evoframe.tables.columns.number_format import read_numbers
from evoframe.tables.findings import Fault, Findings
from evoframe.tables.messages import counted, literal, quoted, some
from evoframe.tables.notation import Learnt, Notation, Parsed
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Column, ColumnKind, relabel

_LEVELS_SAMPLED = 2000
_FEW_VALUES = 10
_DIGITS_IN_A_FLOAT = 16
_MOST_GAP_WORDS = 8
_DECIMALS = re.compile(r"-?\d*[.,]\d+")
_INFINITIES = ("inf", "infinity", "∞")


@dataclass(frozen=True)
class ColumnParser:
    options: ReadOptions
    findings: Findings
    check_case: bool
    learnt: Mapping[str, Learnt] = field(default_factory=dict)  # by column, for new rows

    def read(
        self, column: Column, kind: ColumnKind | None = None, *, lenient: bool = False, known: Collection[str] = ()
    ) -> Column:
        """Read the cells as `kind`, or as what they look like.

        A value that does not fit is a gap if `lenient`, and otherwise makes its row bad. `known` levels are no gaps.
        """
        column = self._without_chosen_gaps(column)
        if not column.has_levels and kind in (None, column.kind):
            return self._read_typed(column, lenient)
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

    def _read_typed(self, column: Column, lenient: bool) -> Column:
        """Stored numbers and dates are taken as they are, unless they are infinite or not in the model's unit."""
        learnt = self.learnt.get(column.name)
        if np.isinf(column.values).any() or (learnt and learnt.unit != column.unit):
            written = as_text(column)
            written = relabel(written, [f"{level} {column.unit}".strip() for level in written.levels])
            return self._read_quantities(written, "numeric", lenient, is_typed=True)
        if column.kind == "date":
            return column
        mark: Literal[".", ","] = "," if self.findings.reading.get("decimal") == "," else "."
        return replace(column, notation=Notation(mark, mixed_units=False, clock="long" if column.unit else None))

    def _guess_quantity(self, column: Column) -> ColumnKind | None:
        """Return "numeric" or "date" if the column is one, stray words apart."""
        if column.levels and all(level.isalpha() and level.lower() not in _INFINITIES for level in column.levels):
            return None
        step = len(column.levels) // _LEVELS_SAMPLED + 1
        levels, counts = column.levels[::step], column.counts()[::step]
        if not levels:
            return "numeric"
        dates = np.array(list(map(is_date, levels)))
        # Among times such as 18.00.00, some could be dates.
        mostly_dates = 2 * counts[dates].sum() >= counts.sum() and (dates.all() or not all(map(is_duration, levels)))
        if mostly_dates or all(map(YEAR_AND_MONTH.fullmatch, levels)):
            return "date"
        if are_times(levels):  # A few that recur are the names of slots or terms.
            return None if len(levels) <= min(_FEW_VALUES, counts.sum() / 2) else "numeric"
        if all(map(str.isdecimal, levels)) and max(map(len, levels)) > _DIGITS_IN_A_FLOAT:
            self.findings.remark(column, "numbers are too long to be quantities, and are read as codes.")
            return None
        numbers = _numbers_among(levels, counts)
        if numbers.all() or (numbers.any() and _words_are_strays(levels, counts, numbers)):
            return "numeric"
        if (
            any(level[0].isdigit() for level in levels)
            and 2 * counts[list(map(looks_numeric, levels))].sum() >= counts.sum()
        ):
            as_gaps = ", or in `numeric` to read them as gaps" if numbers.any() else ""
            remedy = f"List it in `nominal` to confirm{as_gaps}."
            self.findings.remark(column, "values that are not plain numbers make it a column of labels.", remedy)
        return None

    def _read_quantities(self, column: Column, kind: ColumnKind, lenient: bool, *, is_typed: bool = False) -> Column:
        learnt = self.learnt.get(column.name)
        if kind == "date":
            parsed = read_dates(column, self.options, learnt, lenient, self.findings)
        else:
            parsed = read_numbers(column, "." if is_typed else self.options.decimal, learnt, self.findings)
        if parsed.misfits and learnt and learnt.notation.mixed_units is False:
            lenient = False  # No training row was made a gap for its unit.
        strays = ~np.isfinite(parsed.values)
        if len(rows := np.flatnonzero(np.append(strays, False)[column.values])):
            self._report_strays(column, kind, parsed, rows, lenient)
        values = np.append(np.where(strays, np.nan, parsed.values), np.nan)[column.values]
        return Column(column.name, kind, values, unit=parsed.unit, notation=parsed.notation)

    def _report_strays(self, column: Column, kind: ColumnKind, parsed: Parsed, rows: np.ndarray, lenient: bool) -> None:
        lines, words = self.findings.lines[rows].tolist(), [column.levels[code] for code in column.values[rows]]
        noun = "date" if kind == "date" else "time" if parsed.unit == DAYS else "number"
        if lenient:
            example = f"{quoted(words[0])} in {self.findings.unit} {lines[0]}"
            self.findings.remark(column, f"gaps stand for {counted(len(rows), f'non-{noun}')}, such as {example}.")
            return
        is_for_gaps = not (parsed.misfits and self.findings.are_new_rows)
        remedy = self._remedy_for_strays(column, kind, list(dict.fromkeys(words))) if is_for_gaps else ""
        for line, word in zip(lines, words, strict=True):
            problem = f"{quoted(word)} {parsed.misfits.get(word, f'is not a {noun}')}"
            self.findings.faults.setdefault(line, Fault(column.name, problem, remedy))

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
        elif self.options.letter_case is None and (self.check_case or kind is None):
            check_letter_case(column, self.findings, may_stop=self.check_case)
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


def _numbers_among(levels: tuple[str, ...], counts: np.ndarray) -> np.ndarray:
    """Many dressed-up numbers are measurements, as <0.05 and 850 g. A few are names, as 3G and 1st."""
    infinite = np.array([level.lstrip("-+").lower() in _INFINITIES for level in levels])
    dressed = np.array(list(map(looks_numeric, levels)))
    if dressed.sum() > np.clip(counts.sum() / 10, _FEW_VALUES, 2 * _FEW_VALUES):
        return dressed | infinite
    texts, units = zip(*map(split_unit, levels), strict=True)
    marked = [level for level, unit in zip(levels, units, strict=True) if unit]
    is_shared = 2 * len(marked) > len(levels) and len(set(units) - {""}) == 1
    is_unit = is_shared and (len(levels) > _FEW_VALUES or " " in marked[0] or not max(units).isalpha())
    return (
        np.array([is_number(text) and (is_unit or not unit) for text, unit in zip(texts, units, strict=True)])
        | infinite
    )


def _words_are_strays(levels: tuple[str, ...], counts: np.ndarray, numbers: np.ndarray) -> bool:
    """Whether the words in a column are mistakes among its numbers, and not labels in their own right."""
    words = [level for level, number in zip(levels, numbers, strict=True) if not number]
    word_rows = int(counts[~numbers].sum())
    share = word_rows / counts.sum()
    if numbers.sum() <= _FEW_VALUES and word_rows >= 5 and share >= 0.05:
        return False  # 1, 2, 3, "more"
    are_measured = sum(map(bool, map(_DECIMALS.fullmatch, levels))) > max(_FEW_VALUES, len(words))
    if not are_measured and share > 0.15 and sum(not looks_numeric(word) for word in words) > 3:
        return False  # ticket numbers, some with letters
    return bool(are_measured or share <= 0.5 or (numbers.sum() > _FEW_VALUES and len(words) <= 3))

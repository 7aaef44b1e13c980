"""A column of numbers: its decimal mark and its unit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from evoframe.tables.cells.durations import DAYS, SECONDS_IN, are_times
from evoframe.tables.cells.labels import TRUTHS
from evoframe.tables.cells.numbers import CURRENCIES, decimal_mark_of, is_number, parse_numbers, split_unit
from evoframe.tables.columns.clock_format import read_times
from evoframe.tables.findings import Findings
from evoframe.tables.messages import literal, quoted
from evoframe.tables.notation import Learnt, Notation, Parsed
from evoframe.tables.table import Column

_LEVELS_SAMPLED = 1000
_Mark = Literal[".", ","]


def read_numbers(column: Column, decimal: _Mark | None, learnt: Learnt | None, findings: Findings) -> Parsed:
    """A number for each of the column's levels, in the one unit that the model has learnt or that most rows have."""
    levels = column.levels
    if all(level.lower() in TRUTHS for level in levels):
        return Parsed(np.array([TRUTHS[level.lower()] for level in levels], np.float64), Notation("."))
    texts, units = zip(*map(split_unit, levels), strict=True)
    mark = decimal or _choose_mark(column, texts, learnt.notation if learnt else Notation(), findings)
    numbers, grouping = parse_numbers(texts, mark), "," if mark == "." else "."
    has_times = are_times(levels[:: len(levels) // _LEVELS_SAMPLED + 1])
    unit = learnt.unit if learnt else DAYS if has_times else _usual_unit(column, numbers, units)
    if learnt and not unit and not learnt.notation.decimal and (has_times or DAYS in units):
        learnt, unit = None, DAYS  # An older model took a workbook's durations for plain numbers.
    _remark(column, texts, unit, has_times, findings)

    notation, misfits = Notation(), {}
    if (has_times or learnt) and unit in SECONDS_IN and unit != "m":  # which may be metres
        seconds, notation, _, doubts = read_times(column, learnt, findings)
        counted = numbers * np.array([SECONDS_IN.get(own, np.nan) for own in units])
        seconds = np.where(np.isnan(counted), seconds, counted)
        converted = ~np.isnan(seconds) & (np.array(units) != unit)
        numbers[converted], misfits = seconds[converted] / SECONDS_IN[unit], dict(doubts)
        units = tuple(unit if done else own for own, done in zip(units, converted, strict=True))
    if set(units) != {unit}:
        misfits |= _in_other_units(column, numbers, units, unit, learnt, findings)
    if misfits:
        numbers[[level in misfits for level in levels]] = np.nan
    thousands = any(grouping in text and is_number(text) for text in texts)
    notation = replace(notation, decimal=mark, thousands=thousands, mixed_units=bool(misfits))
    return Parsed(numbers, notation, unit, misfits)


def _usual_unit(column: Column, numbers: np.ndarray, units: Sequence[str]) -> str:
    if not any(units):
        return ""
    rows = Counter[str]()
    for unit, count in zip(units, (column.counts() * (np.abs(numbers) > 0)).tolist(), strict=True):
        rows[unit] += count
    return max(rows, key=lambda unit: (rows[unit], bool(unit)))


def _in_other_units(
    column: Column, numbers: np.ndarray, units: Sequence[str], unit: str, learnt: Learnt | None, findings: Findings
) -> dict[str, str]:
    """Nothing is converted, so a number with another unit, or with none, fits only where that can change nothing."""
    usual = "the training rows were" if learnt else "most of the column is"
    usual += f" in {quoted(unit)}" if unit else " without one"
    may_be_factor = len(unit.strip(CURRENCIES)) == 1  # as % and K are
    is_optional = unit and not may_be_factor
    low, high = learnt.range if is_optional and learnt and learnt.range and not learnt.notation.mixed_units else (0, 0)
    misfits, bare = {}, []
    for level, number, own in zip(column.levels, numbers.tolist(), units, strict=True):
        shorter, longer = sorted((own, unit), key=len)
        if own == unit or not abs(number) > 0 or (len(shorter) > 1 and longer == shorter + "s"):
            continue
        if not own and (unit in CURRENCIES or low <= number <= high):
            bare.append(level)
        elif not (learnt and not unit and own in CURRENCIES):
            misfits[level] = f"{f'is in {quoted(own)}' if own else 'has no unit'}, but {usual}"
    if bare:
        findings.remark(column, f"numbers with no unit, such as {quoted(bare[0])}, are taken to be in {quoted(unit)}.")
    return misfits


def _remark(column: Column, texts: Sequence[str], unit: str, has_times: bool, findings: Findings) -> None:
    if any(
        level[-1] in ")-" and is_number(text) and not unit for level, text in zip(column.levels, texts, strict=True)
    ):
        findings.remark(column, "numbers in brackets or before a minus sign are read as negative.")
    if findings.are_new_rows:
        return
    if has_times:
        remedy = "If they are labels, list it in `nominal`."
        findings.remark(column, "times of day and durations are read as numbers of days: 06:00 is 0.25.", remedy)
    elif unit:
        findings.remark(column, f"numbers are read without their {quoted(unit)}.")
    if any(len(text) > 3 and text[0] == "0" and text.isdigit() for text in texts):
        findings.remark(column, "numbers have leading zeros.", "If they are codes, list it in `nominal`.")


def _choose_mark(column: Column, texts: Sequence[str], known: Notation, findings: Findings) -> _Mark:
    commas_elsewhere = findings.reading.get("decimal") == ","
    # A file with commas between its fields was not saved as a training file with decimal commas was.
    may_group = known.decimal == "," and (known.thousands or findings.reading.get("separator") != ",")
    if not commas_elsewhere and not may_group and not any("," in text for text in texts):
        return "."
    examples: dict[str | None, str] = {}
    for level, text in zip(column.levels, texts, strict=True):
        if ("," in text or "." in text) and is_number(text):
            examples.setdefault(decimal_mark_of(text), level)
    doubtful = examples.pop(None, None)
    if len(examples) == 2:
        other = f"{quoted(examples['.'])} ({findings.unit} {findings.line_of(column, examples['.'])})"
        problem = f"and {other} use different decimal marks."
        remedy = f'Mend one, or set decimal = "." or "," with numeric = {literal([column.name])} to make it a gap.'
        raise findings.question(column, examples[","], problem, remedy)
    if examples or doubtful is None:
        return "," if "," in examples else "."
    if commas_elsewhere and "," in doubtful:
        return ","
    if known.decimal and not commas_elsewhere and (known.thousands or known.decimal in doubtful):
        return known.decimal
    remedy = 'Set decimal = "," or decimal = "." to say which is the decimal mark.'
    raise findings.question(column, doubtful, "has either decimals or thousands.", remedy)

"""A column of numbers: its decimal mark and its unit."""

from collections.abc import Sequence

import numpy as np

from evoframe.tables.cells.durations import DAYS, are_times, parse_durations
from evoframe.tables.cells.labels import TRUTHS
from evoframe.tables.cells.numbers import decimal_mark_of, is_number, parse_numbers, split_unit
from evoframe.tables.findings import Findings
from evoframe.tables.messages import literal, quoted
from evoframe.tables.table import Column

_LEVELS_SAMPLED = 1000


def read_numbers(column: Column, decimal: str | None, findings: Findings) -> tuple[np.ndarray, str]:
    """Return a number for each of the column's levels, or NaN if it is none; and their unit."""
    if are_times(column.levels[:: len(column.levels) // _LEVELS_SAMPLED + 1]):
        return _read_times(column, findings), DAYS
    if all(level.lower() in TRUTHS for level in column.levels):
        return np.array([TRUTHS[level.lower()] for level in column.levels], np.float64), ""
    texts, unit = split_unit(column.levels)
    if not unit and tuple(texts) != column.levels:
        findings.remark(column, "numbers in brackets or before a minus sign are read as negative.")
    if not findings.are_new_rows:
        if unit:
            findings.remark(column, f"numbers are read without their {quoted(unit)}.")
        if any(len(text) > 3 and text[0] == "0" and text.isdigit() for text in texts):
            findings.remark(column, "numbers have leading zeros.", "If they are codes, list it in `nominal`.")
    if unit and (bare := next((level for level in column.levels if is_number(level) and level.strip("0.,")), None)):
        findings.remark(column, f"numbers with no unit, such as {quoted(bare)}, are taken to be in {quoted(unit)}.")
    return parse_numbers(texts, decimal or _choose_mark(column, texts, findings)), unit


def _read_times(column: Column, findings: Findings) -> np.ndarray:
    days, in_minutes = parse_durations(column.levels)
    if not findings.are_new_rows:
        remedy = "If they are labels, list it in `nominal`."
        findings.remark(column, "times of day and durations are read as numbers of days: 06:00 is 0.25.", remedy)
    if in_minutes:
        findings.remark(column, f"times such as {quoted(in_minutes)} are read as minutes and seconds.")
    return days


def _choose_mark(column: Column, texts: Sequence[str], findings: Findings) -> str:
    commas_elsewhere = findings.reading.get("decimal") == ","
    if not commas_elsewhere and not any("," in text for text in texts):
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
    remedy = 'Set decimal = "," or decimal = "." to say which is the decimal mark.'
    raise findings.question(column, doubtful, "has either decimals or thousands.", remedy)

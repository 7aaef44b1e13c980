"""Reading a column's text as numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from evoframe.tables.cells.durations import DAYS, is_clock, is_duration, parse_durations
from evoframe.tables.cells.patterns import NUMBER, TRUTHS, decimal_mark_of, is_number
from evoframe.tables.findings import Findings
from evoframe.tables.messages import literal, quoted
from evoframe.tables.table import Column

_WITH_UNIT = re.compile(r"([-+\u2212]?)([$€£¥₹]?) ?([-+\u2212]?[.,]?\d(?:[\d.,' ]*\d)?)( ?[^\d\s.,+-][^\d\s]{0,7})?")
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", other: "", " ": "", "'": "", "\u2019": "", "\u2212": "-"})
    for mark, other in (".,", ",.")
}
_FEW_CODES = 10
_GLANCE = 1000


def split_unit(texts: Sequence[str], *, could_be_names: bool = False) -> tuple[list[str], str]:
    """Take off the currency or unit, if most of the values have the same one. Return the rest, and the unit."""
    texts = [_minus_first(text) if text[-1] in ")-" else text for text in texts]
    if sum(map(is_number, texts[:_GLANCE])) > _GLANCE // 2:
        return texts, ""
    matches = [None if is_number(text) else _WITH_UNIT.fullmatch(text) for text in texts]
    units = [match[2] + (match[4] or "") if match else "" for match in matches]
    found = [unit for unit in units if unit]
    if 2 * len(found) <= len(texts) or len({unit.strip() for unit in found}) > 1:
        return texts, ""
    if could_be_names and found[0].isalpha() and len(texts) <= _FEW_CODES:  # 3G and 4G are names
        return texts, ""
    bare = [match[1] + match[3] if match else text for match, text in zip(matches, texts, strict=True)]
    return bare, found[0].strip()


def _minus_first(text: str) -> str:
    """Accountants write -2.5 as (2.5) or 2.5-."""
    amount = text[1:-1] if text[0] == "(" and text[-1] == ")" else text.removesuffix("-")
    return f"-{amount}" if is_number(f"-{amount}") else text


def looks_numeric(text: str) -> bool:
    """A number, or one that is dressed up: in brackets or quotes, or with a unit."""
    return is_number(text) or bool(_WITH_UNIT.fullmatch(text.strip("()'<>~-")))


def units_of(texts: Sequence[str]) -> list[str]:
    matches = (_WITH_UNIT.fullmatch(text) for text in texts if not is_number(text))
    return list(dict.fromkeys(unit for match in matches if match and (unit := (match[2] + (match[4] or "")).strip())))


def are_times(texts: Sequence[str]) -> bool:
    """Whether most are times of day or durations, and not just numbers with one unit."""
    times = list(filter(is_duration, texts))
    return 2 * len(times) > len(texts) and (any(map(is_clock, times)) or len(units_of(times)) > 1)


def parse_numbers(column: Column, decimal: str | None, findings: Findings) -> tuple[np.ndarray, str]:
    """Return a number for each of the column's levels, or NaN if it is none; and their unit."""
    if are_times(column.levels[:: len(column.levels) // _GLANCE + 1]):
        return _parse_times(column, findings), DAYS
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
    return _parse_bare(column, texts, decimal, findings), unit


def _parse_times(column: Column, findings: Findings) -> np.ndarray:
    days, in_minutes = parse_durations(column.levels)
    if not findings.are_new_rows:
        remedy = "If they are labels, list it in `nominal`."
        findings.remark(column, "times of day and durations are read as numbers of days: 06:00 is 0.25.", remedy)
    if in_minutes:
        findings.remark(column, f"times such as {quoted(in_minutes)} are read as minutes and seconds.")
    return days


def _parse_bare(column: Column, texts: Sequence[str], decimal: str | None, findings: Findings) -> np.ndarray:
    mark = decimal or _choose_mark(column, texts, findings)
    if mark == "." and not any("_" in text for text in texts):
        with suppress(ValueError):  # float() refuses thousands, which are rare
            return np.array(texts, np.float64)
    number, to_python = NUMBER[mark], _TO_PYTHON[mark]
    return np.array([float(text.translate(to_python)) if number.fullmatch(text) else np.nan for text in texts])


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

"""Reading a column's text as dates."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from evoframe.tables.cells.patterns import NAMED_MONTH_DATE, UNORDERED_DATE, YEAR_FIRST_DATE, usual_stamp
from evoframe.tables.cells.values import days_since_1970, spell_date
from evoframe.tables.findings import Findings
from evoframe.tables.messages import literal, quoted
from evoframe.tables.table import Column

YEAR_AND_MONTH = re.compile(r"[12]\d{3}[-/](?:0[1-9]|1[0-2])")
_ONLY_DIGITS = re.compile(r"[12]\d{3}(?:\d{4})?")
_SERIAL = re.compile(r"\d{5}(?:\.\d+)?")
_SERIAL_OF_1970 = 25_569
_TWO_DIGIT_YEAR = re.compile(r"(?<![\d:])\d\d$")


def parse_dates(column: Column, order: str | None, findings: Findings) -> np.ndarray:
    """Return days since 1970 for each of the column's levels; NaN if it is no date."""
    usual = [level if YEAR_FIRST_DATE.fullmatch(level) else usual_stamp(level) for level in column.levels]
    unordered = {
        level: match
        for level, text in zip(column.levels, usual, strict=True)
        if (match := UNORDERED_DATE.fullmatch(text))
    }
    order = order or _choose_order(column, unordered, findings)
    rewritten = {match.string: _year_first(match, order) for match in unordered.values()}
    texts = pd.Series([rewritten.get(text) or _if_date(text) for text in usual], dtype=object)

    days = days_since_1970(pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True))
    if serials := [place for place in np.flatnonzero(np.isnan(days)) if _SERIAL.fullmatch(usual[place])]:
        days[serials] = [float(usual[place]) - _SERIAL_OF_1970 for place in serials]
        example = f"{usual[serials[0]]} is {spell_date(days[serials[0]])}"
        findings.remark(column, f"numbers are read as spreadsheet serials, not as days since 1970: {example}.")
    # The slow parser is for month names and AM/PM. It would swap the month and day of 2024-13-01 unasked.
    rest = np.isnan(days) & texts.str.contains(r"(?i)[a-su-y]| \d:", na=False).to_numpy(bool)
    if rest.any():
        days[rest] = days_since_1970(pd.to_datetime(texts[rest], format="mixed", errors="coerce", utc=True))
    return days


def _if_date(text: str) -> str:
    if any(shape.fullmatch(text) for shape in (YEAR_FIRST_DATE, YEAR_AND_MONTH, _ONLY_DIGITS)):
        return text
    if match := NAMED_MONTH_DATE.fullmatch(text):
        time = match["time"] or ""
        return _TWO_DIGIT_YEAR.sub(lambda year: _full_year(year[0]), text.removesuffix(time)) + time
    return ""


def _full_year(year: str) -> str:
    """POSIX's rule for two digits. dateutil's depends on today's date."""
    return year if len(year) == 4 else str(int(year) + (1900 if int(year) >= 69 else 2000))


def _year_first(match: re.Match[str], order: str) -> str:
    if order == "ymd" and len(match["third"]) == 4:
        return ""
    parts = dict(zip(order, match.group("first", "second", "third"), strict=True))
    return f"{_full_year(parts['y'])}-{parts['m']:0>2}-{parts['d']:0>2}{match['time'] or ''}"


def _choose_order(column: Column, dates: Mapping[str, re.Match[str]], findings: Findings) -> str:
    day_first = next((level for level, date in dates.items() if int(date["first"]) > 12), None)
    month_first = next((level for level, date in dates.items() if int(date["second"]) > 12), None)
    if day_first and month_first:
        other = f"{quoted(month_first)} ({findings.unit} {findings.line_of(column, month_first)})"
        remedy = f'Mend one, or set date_order = "dmy" or "mdy" with date = {literal([column.name])} to make it a gap.'
        raise findings.question(column, day_first, f"and {other} cannot both be dates in one order.", remedy)
    # Nobody writes the month first with dots.
    doubtful = [
        level for level, date in dates.items() if date["mark"] != "." and int(date["first"]) != int(date["second"])
    ]
    if doubtful and not day_first and not month_first:
        remedy = 'Set date_order = "dmy" or "mdy".'
        raise findings.question(column, doubtful[0], "could have the day or the month first.", remedy)
    if any(len(date["third"]) == 2 for date in dates.values()):
        remedy = 'If the first are, set date_order = "ymd".'
        findings.remark(column, "the last two digits of a date are its year.", remedy)
    order = "mdy" if month_first else "dmy"
    if (day_first or month_first) and findings.reading.setdefault("date_order", order) != order:
        findings.reading["date_order"] = "by column"
    return order

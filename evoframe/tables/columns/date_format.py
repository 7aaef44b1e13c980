"""A column of dates: the order of day and month, the century, the time zone, and what plain numbers mean."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from evoframe.tables.cells.dates import (
    UNORDERED_DATE,
    YEAR_FIRST_DATE,
    parse_dates,
    possible_years,
    spell_date,
    usual_timestamp,
    zone_of,
)
from evoframe.tables.findings import Findings
from evoframe.tables.messages import literal, quoted
from evoframe.tables.notation import Learnt, Notation, Parsed
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Column

_NUMBER = re.compile(r"[12]\d{3}|\d{5}(?:\.\d+)?")
_SERIAL_OF_1970 = 25_569
_SERIAL_OF_2000 = 36_526  # As days since 1970, that is in 2070.
_POSIX_FIRST_YEAR = 1969
_YEARS_AHEAD = 10

_Years = Mapping[str, tuple[re.Match[str], re.Match[str]]]  # by level


def read_dates(
    column: Column, options: ReadOptions, learnt: Learnt | None, lenient: bool, findings: Findings
) -> Parsed:
    """Days since 1970 for each of the column's levels."""
    known = learnt.notation if learnt else Notation()
    texts = {level: level if YEAR_FIRST_DATE.fullmatch(level) else usual_timestamp(level) for level in column.levels}
    years = {level: places for level, text in texts.items() if (places := possible_years(text))}
    order = options.date_order or known.date_order or _choose_order(column, texts, years, findings)
    if digits := {level: places[order != "ymd"] for level, places in years.items()}:
        first = options.first_year or _choose_century(column, digits, learnt, findings)
        for level, year in digits.items():
            full = first + (int(year[0]) - first) % 100
            texts[level] = f"{year.string[: year.start()]}{full}{year.string[year.end() :]}"
    days = parse_dates(list(texts.values()), order or "dmy")
    zone = _zone(column, {level: texts[level] for level, day in zip(texts, days, strict=True) if day == day}, findings)
    has_numbers = _read_numbers(column, days, lenient and known.date_numbers is not False, findings)
    return Parsed(days, Notation(date_order=order, date_numbers=has_numbers, zone=zone))


def _choose_order(column: Column, texts: Mapping[str, str], years: _Years, findings: Findings) -> Any:
    firsts, lasts = ({int(places[end][0]) for places in years.values()} for end in (0, 1))
    # The last numbers run as the days of a month do, and the first ones do not.
    if 28 <= max(lasts, default=0) <= 31 and (len(lasts) > len(firsts) or max(firsts) > 31):
        remedy = 'Set date_order = "ymd" if it is first, or else "dmy" or "mdy".'
        raise findings.question(column, next(iter(years)), "could have the year first or last.", remedy)
    dates = {level: date for level, text in texts.items() if (date := UNORDERED_DATE.fullmatch(text))}
    day_first = next((level for level, date in dates.items() if int(date["first"]) > 12), None)
    month_first = next((level for level, date in dates.items() if int(date["second"]) > 12), None)
    if day_first and month_first:
        other = f"{quoted(month_first)} ({findings.unit} {findings.line_of(column, month_first)})"
        remedy = f'Mend one, or set date_order = "dmy" or "mdy" with date = {literal([column.name])} to make it a gap.'
        raise findings.question(column, day_first, f"and {other} cannot both be dates in one order.", remedy)
    if day_first or month_first:
        order = "mdy" if month_first else "dmy"
        if findings.reading.setdefault("date_order", order) != order:
            findings.reading["date_order"] = "by column"
        return order
    for level, date in dates.items():
        if date["mark"] != "." and int(date["first"]) != int(date["second"]):  # With dots, the day is always first.
            remedy = 'Set date_order = "dmy" or "mdy".'
            raise findings.question(column, level, "could have the day or the month first.", remedy)
    return None


def _choose_century(
    column: Column, digits: Mapping[str, re.Match[str]], learnt: Learnt | None, findings: Findings
) -> int:
    """The first of the hundred years that two digits stand for."""
    now = datetime.date.today().year  # It decides only whether to ask.
    doubtful = [level for level, year in digits.items() if now + _YEARS_AHEAD < 2000 + int(year[0]) < 2069]
    if learnt and learnt.range:
        low, high = (1970 + int(np.datetime64(int(end // 1), "D").astype("M8[Y]").astype(int)) for end in learnt.range)
        if high - low < 100:
            return low - (99 - (high - low)) // 2
        doubtful = list(digits)
    elif not doubtful or findings.are_new_rows:  # An older model learnt by this rule.
        return _POSIX_FIRST_YEAR
    year = digits[doubtful[0]][0]
    remedy = (
        f"Set first_year = {now - 99} if the dates are past, or else to the earliest year that two digits can mean."
    )
    raise findings.question(column, doubtful[0], f"could be in 19{year:0>2} or in 20{year:0>2}.", remedy)


def _zone(column: Column, dates: Mapping[str, str], findings: Findings) -> Any:
    zones = {zone_of(text): level for level, text in reversed(list(dates.items()))}
    if "none" in zones and "offset" in zones:
        other = f"{quoted(zones['offset'])} ({findings.unit} {findings.line_of(column, zones['offset'])})"
        raise findings.question(column, zones["none"], f"has no time zone, but {other} has. Give all or none one.", "")
    return next((zone for zone in ("offset", "none", "utc") if zone in zones), None)


def _read_numbers(column: Column, days: np.ndarray, are_expected: bool, findings: Findings) -> bool:
    """Fill in the spreadsheet serials, and return whether there are any plain numbers."""
    numbers = {place: level for place, level in enumerate(column.levels) if _NUMBER.fullmatch(level)}
    if not are_expected and (level := next((n for n in numbers.values() if float(n) < _SERIAL_OF_2000), None)):
        problem = f"could be {'a year' if len(level) == 4 else 'a spreadsheet serial'} or days since 1970."
        remedy = "" if findings.are_new_rows else f"If it is the first, set date = {literal([column.name])}."
        raise findings.question(column, level, f"{problem} Write it as a date, such as 2024-01-31.", remedy)
    if serials := [place for place, level in numbers.items() if len(level) > 4]:
        days[serials] = [float(numbers[place]) - _SERIAL_OF_1970 for place in serials]
        example = f"{numbers[serials[0]]} is {spell_date(days[serials[0]])}"
        findings.remark(column, f"numbers are read as spreadsheet serials: {example}.")
    return bool(numbers)

"""A column of dates: whether the day or the month comes first, and what plain numbers mean among them."""

import re
from collections.abc import Mapping

import numpy as np

from evoframe.tables.cells.dates import UNORDERED_DATE, YEAR_FIRST_DATE, parse_dates, spell_date, usual_timestamp
from evoframe.tables.findings import Findings
from evoframe.tables.messages import literal, quoted
from evoframe.tables.table import Column

_SERIAL = re.compile(r"\d{5}(?:\.\d+)?")
_SERIAL_OF_1970 = 25_569


def read_dates(column: Column, order: str | None, findings: Findings) -> np.ndarray:
    """Return days since 1970 for each of the column's levels; NaN if it is no date."""
    usual = [level if YEAR_FIRST_DATE.fullmatch(level) else usual_timestamp(level) for level in column.levels]
    unordered = {
        level: match
        for level, text in zip(column.levels, usual, strict=True)
        if (match := UNORDERED_DATE.fullmatch(text))
    }
    days = parse_dates(usual, unordered.values(), order or _choose_order(column, unordered, findings))
    if serials := [place for place in np.flatnonzero(np.isnan(days)) if _SERIAL.fullmatch(usual[place])]:
        days[serials] = [float(usual[place]) - _SERIAL_OF_1970 for place in serials]
        example = f"{usual[serials[0]]} is {spell_date(days[serials[0]])}"
        findings.remark(column, f"numbers are read as spreadsheet serials, not as days since 1970: {example}.")
    return days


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

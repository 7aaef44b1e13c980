"""How times of day and durations are spelled. They are read in days, as dates, spreadsheets and pandas count."""

import re
from collections.abc import Sequence

import numpy as np

from evoframe.tables.cells.numbers import units_of

DAYS = "days"
DAY = 86_400
SECONDS_IN = {
    **dict.fromkeys(("d", "day", DAYS), DAY),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    "ms": 0.001,
}
_CLOCK = re.compile(
    r"(?:(?P<days>-?\d+) days?,? )?(?P<sign>[-+]?)(?P<first>\d{1,4}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?"
    r"(?P<fraction>[.,]\d+)?Z?"
)
_TWELVE_HOURS = re.compile(
    r"(0?[1-9]|1[0-2])(?:[:.]([0-5]\d))?(?:[:.]([0-5]\d(?:\.\d+)?))? ?([ap])\.?m\.?", re.IGNORECASE
)
_PART = re.compile(rf"(\d+(?:\.\d+)?) ?({'|'.join(SECONDS_IN)})(?![a-z]),? ?")
_PARTS = re.compile(rf"(?:{_PART.pattern})+")
_ISO = re.compile(r"P(?:\d+D)?T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?")
_DOTTED = re.compile(r"(?:[01]?\d|2[0-4])\.[0-5]\d\.[0-5]\d(?:[.,]\d+)?")
TWO_FIELDS = re.compile(r"[-+]?\d+:\d\d")


def is_duration(text: str) -> bool:
    return not np.isnan(seconds_of(text))


def is_clock(text: str) -> bool:
    """A time or a duration that is more than a number with a unit."""
    return is_duration(text) and not _PART.fullmatch(text)


def seconds_of(text: str) -> float:
    """Or NaN. Two fields, as in 45:10, are hours and minutes."""
    text = text.replace(".", ":", 2) if _DOTTED.fullmatch(text) else text
    if clock := _CLOCK.fullmatch(text):
        fields = [int(field) for field in clock.group("first", "second", "third") if field]
        if len(fields) == 2:
            fields = [0, *fields] if clock["fraction"] else [*fields, 0]
        seconds = 3600 * fields[0] + 60 * fields[1] + fields[2] + float((clock["fraction"] or "0").replace(",", "."))
        return DAY * float(clock["days"] or 0) + (-seconds if clock["sign"] == "-" else seconds)
    if clock := _TWELVE_HOURS.fullmatch(text):
        hours = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p")
        return 3600 * hours + 60 * int(clock[2] or 0) + float(clock[3] or 0)
    if _ISO.fullmatch(text):
        text = text[1:].replace("T", "").lower()
    if _PARTS.fullmatch(text):
        return sum(float(number) * SECONDS_IN[unit] for number, unit in _PART.findall(text))
    return np.nan


def are_times(texts: Sequence[str]) -> bool:
    """Whether most are times of day or durations, and not just numbers with one unit."""
    times = list(filter(is_duration, texts))
    return 2 * len(times) > len(texts) and (any(map(is_clock, times)) or len(units_of(times)) > 1)

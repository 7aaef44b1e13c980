"""How times of day and durations are spelled. They are read in days, as dates, spreadsheets and pandas count."""

import re
from collections.abc import Sequence

import numpy as np

from evoframe.tables.cells.numbers import units_of

DAYS = "days"
_DAY = 86_400
SECONDS_IN = {
    **dict.fromkeys(("d", "day", DAYS), _DAY),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    "ms": 0.001,
}
_CLOCK = re.compile(
    r"(?:(?P<days>-?\d+) days?,? )?(?P<sign>[-+]?)(?P<first>\d{1,4}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?"
    r"(?P<fraction>[.,]\d+)?Z?"
)
_TWELVE_HOURS = re.compile(r"(0?[1-9]|1[0-2])(?:[:.]([0-5]\d))?(?::([0-5]\d(?:\.\d+)?))? ?([ap])\.?m\.?", re.IGNORECASE)
_PART = re.compile(rf"(\d+(?:\.\d+)?) ?({'|'.join(SECONDS_IN)})(?![a-z]),? ?")
_PARTS = re.compile(rf"(?:{_PART.pattern})+")
_ISO = re.compile(r"P(?:\d+D)?T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?")
_TWO_FIELDS = re.compile(r"[-+]?\d+:\d\d")


def is_duration(text: str) -> bool:
    return not np.isnan(_seconds(text))


def is_clock(text: str) -> bool:
    """A time or a duration that is more than a number with a unit."""
    return is_duration(text) and not _PART.fullmatch(text)


def parse_durations(texts: Sequence[str]) -> tuple[np.ndarray, str | None]:
    """Return days for each text, or NaN; and an example, if those like 45:10 were taken for minutes and seconds."""
    days = np.array([_seconds(text) for text in texts]) / _DAY
    doubtful = np.array([bool(_TWO_FIELDS.fullmatch(text)) for text in texts]) & (np.abs(days) > 0)
    sure = ~doubtful & (np.abs(days) > 0)
    # Beside 1:02:30, 58:10 is minutes and seconds. Beside 14:02:30, 13:10 is hours and minutes.
    if doubtful.any() and sure.any() and np.median(np.abs(days[doubtful])) > 60**0.5 * np.abs(days[sure]).mean():
        return np.where(doubtful, days / 60, days), texts[doubtful.argmax()]
    return days, None


def _seconds(text: str) -> float:
    if clock := _CLOCK.fullmatch(text):
        fields = [int(field) for field in clock.group("first", "second", "third") if field]
        if len(fields) == 2:
            fields = [0, *fields] if clock["fraction"] else [*fields, 0]
        seconds = 3600 * fields[0] + 60 * fields[1] + fields[2] + float((clock["fraction"] or "0").replace(",", "."))
        return _DAY * float(clock["days"] or 0) + (-seconds if clock["sign"] == "-" else seconds)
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

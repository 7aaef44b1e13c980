"""How dates are spelled. They are read as days since 1970."""

import datetime
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_TIME = r"(?P<time>(?:T|,? )\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?"
YEAR_FIRST_DATE = re.compile(rf"[12]\d{{3}}([-/.])\d\d?\1\d\d?{_TIME}", re.IGNORECASE)
# The look-aheads refuse version numbers such as 1.2.10, and times such as 18.00.00 or 18.45.10.
UNORDERED_DATE = re.compile(
    r"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(?!(?:00?\.\d\d|\d\d\.(?:00|3[2-9]|[45]\d))\.\d\d$)"
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)"
    rf"(?P<third>(?:[12]\d)?\d\d){_TIME}",
    re.IGNORECASE,
)
_NAMED_MONTH_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )??(?:(?:{_DAY}[- /]?{_MONTH}|{_MONTH}[- /]{_DAY}),?[- /]?(?:[12]\d)?\d\d"
    rf"|{_MONTH}[- /][12]\d{{3}}|[12]\d{{3}}[- /.]{_MONTH}[- /]?\d\d?){_TIME}",
    re.IGNORECASE,
)
# As logs, databases and cameras write them: 2021-03-01-00.30.00, 20210301T003000, 01/Mar/2021:00:30:00 +0100.
_TIMESTAMP = re.compile(
    r"(?:(?P<year>[12]\d{3})(?P<dash>[-/.:]?)(?P<month>[01]\d)(?P=dash)(?P<day>[0-3]\d)"
    rf"|(?P<date>\d\d?[-/.]?(?:{_MONTH}|(?<=\D)\d\d?(?=\D))[-/.]?[12]\d{{3}}))(?P<joint>[-_:T ]?)"
    r"(?P<hour>[012]\d)(?P<mark>[-:.]?)(?P<minute>[0-5]\d)(?P<second>(?P=mark)[0-5]\d(?:[.,]\d+)?)?"
    r"(?P<zone> ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d))?",
    re.IGNORECASE,
)
# As C, Java and `date` write them: Mon Mar 1 00:30:00 UTC 2021.
_YEAR_LAST_TIMESTAMP = re.compile(
    rf"[a-z]{{3}} ({_MONTH} \d\d?) (\d\d:\d\d:\d\d(?: (?:UTC|GMT|[-+]\d{{4}}))?) ([12]\d{{3}})", re.IGNORECASE
)
YEAR_AND_MONTH = re.compile(r"[12]\d{3}[-/](?:0[1-9]|1[0-2])")
_ONLY_DIGITS = re.compile(r"[12]\d{3}(?:\d{4})?")
_DIGITS = re.compile(r"\d+")
_DOTTED_TIME = re.compile(r"(?<=[-/. ]\d\d|\d{3}) \d\d?(?:\.[0-5]\d){1,2}$")
_ZONE = re.compile(
    r":\d\d[^-+]*?(?:(?P<utc>Z|UTC|GMT|[-+]00(?::?00)?)|(?P<offset>[-+]\d\d(?::?\d\d)?))$", re.IGNORECASE
)


def is_date(text: str) -> bool:
    stamp = _TIMESTAMP.fullmatch(text)
    if not stamp or stamp["joint"] == "T" or (stamp["joint"] and stamp["mark"]):  # 20210301-0030 may be an order
        text = usual_timestamp(text)
    return any(shape.fullmatch(text) for shape in (YEAR_FIRST_DATE, UNORDERED_DATE, _NAMED_MONTH_DATE))


def usual_timestamp(text: str) -> str:
    """A date with a time, in one of the shapes that people write. Any other text stays as it is."""
    if stamp := _TIMESTAMP.fullmatch(text):
        date = stamp["date"] or "-".join(stamp.group("year", "month", "day"))
        second = (stamp["second"] or "00").removeprefix(stamp["mark"]).replace(",", ".")
        return f"{date} {stamp['hour']}:{stamp['minute']}:{second}{stamp['zone'] or ''}"
    if stamp := _YEAR_LAST_TIMESTAMP.fullmatch(text):
        return f"{stamp[1]} {stamp[3]} {stamp[2]}"
    return _DOTTED_TIME.sub(lambda time: time[0].replace(".", ":"), text)


def zone_of(text: str) -> str:
    """Whether a date ends in an "offset", in "utc", or in "none"."""
    return str(zone.lastgroup) if (zone := _ZONE.search(text)) else "none"


def possible_years(text: str) -> tuple[re.Match[str], re.Match[str]] | None:
    """If a date's year has two digits: where they are if the year comes first, and where if it comes last."""
    if text[:4].isdigit() or not (date := UNORDERED_DATE.fullmatch(text) or _NAMED_MONTH_DATE.fullmatch(text)):
        return None
    numbers = list(_DIGITS.finditer(text, 0, len(text) - len(date["time"] or "")))
    if any(len(number[0]) > 2 for number in numbers):
        return None
    return numbers[-1 if numbers[0].start() else 0], numbers[-1]


def parse_dates(texts: Sequence[str], order: str) -> np.ndarray:
    """Days for each text, or NaN. Years have four digits, and `order`, such as "dmy", is for dates like 01/02/2024."""
    import pandas as pd

    dates = pd.Series([_unambiguous(text, order) for text in texts], dtype=object)
    days = days_since_1970(pd.to_datetime(dates, format="ISO8601", errors="coerce", utc=True))
    # The slow parser is for month names and AM/PM. It would swap the month and day of 2024-13-01 unasked.
    rest = np.isnan(days) & dates.str.contains(r"(?i)[a-su-y]| \d:", na=False).to_numpy(bool)
    if rest.any():
        days[rest] = days_since_1970(pd.to_datetime(dates[rest], format="mixed", errors="coerce", utc=True))
    return days


def _unambiguous(text: str, order: str) -> str:
    if any(shape.fullmatch(text) for shape in (YEAR_FIRST_DATE, YEAR_AND_MONTH, _ONLY_DIGITS, _NAMED_MONTH_DATE)):
        return text
    if order == "ymd" or not (date := UNORDERED_DATE.fullmatch(text)):
        return ""
    parts = dict(zip(order, date.group("first", "second", "third"), strict=True))
    return f"{parts['y']}-{parts['m']:0>2}-{parts['d']:0>2}{date['time'] or ''}"


def days_since_1970(moments: "pd.Series | pd.DatetimeIndex") -> np.ndarray:
    """Moments with a time zone are taken in UTC."""
    import pandas as pd

    naive = pd.DatetimeIndex(pd.to_datetime(moments, utc=True)).tz_localize(None).as_unit("us")
    return (naive.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def spell_date(days: float) -> str:
    return str(np.datetime64(round(days * 86_400), "s")).removesuffix("T00:00:00")


def spell_moment(moment: datetime.datetime) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")

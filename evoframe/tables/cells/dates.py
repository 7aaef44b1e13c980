"""How dates are spelled. They are read as days since 1970."""

import datetime
import re
from collections.abc import Iterable, Sequence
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
# The look-ahead refuses version numbers such as 1.2.10.
UNORDERED_DATE = re.compile(
    rf"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)"
    rf"(?P<third>(?:[12]\d)?\d\d){_TIME}",
    re.IGNORECASE,
)
_NAMED_MONTH_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )??(?:(?:{_DAY}[- /]?{_MONTH}|{_MONTH}[- /]{_DAY}),?[- /]?(?:[12]\d)?\d\d"
    rf"|{_MONTH}[- /][12]\d{{3}}|[12]\d{{3}}[- /]{_MONTH}[- /]\d\d?){_TIME}",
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
_TWO_DIGIT_YEAR = re.compile(r"(?<![\d:])\d\d$")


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
    return text


def parse_dates(texts: Sequence[str], unordered: Iterable[re.Match[str]], order: str) -> np.ndarray:
    """Days for each text, or NaN. `unordered` are those that match `UNORDERED_DATE`, and `order` is such as "dmy"."""
    import pandas as pd

    rewritten = {match.string: _year_first(match, order) for match in unordered}
    dates = pd.Series([rewritten.get(text) or _if_date(text) for text in texts], dtype=object)
    days = days_since_1970(pd.to_datetime(dates, format="ISO8601", errors="coerce", utc=True))
    # The slow parser is for month names and AM/PM. It would swap the month and day of 2024-13-01 unasked.
    rest = np.isnan(days) & dates.str.contains(r"(?i)[a-su-y]| \d:", na=False).to_numpy(bool)
    if rest.any():
        days[rest] = days_since_1970(pd.to_datetime(dates[rest], format="mixed", errors="coerce", utc=True))
    return days


def _if_date(text: str) -> str:
    if any(shape.fullmatch(text) for shape in (YEAR_FIRST_DATE, YEAR_AND_MONTH, _ONLY_DIGITS)):
        return text
    if match := _NAMED_MONTH_DATE.fullmatch(text):
        time = match["time"] or ""
        return _TWO_DIGIT_YEAR.sub(lambda year: _full_year(year[0]), text.removesuffix(time)) + time
    return ""


def _year_first(match: re.Match[str], order: str) -> str:
    if order == "ymd" and len(match["third"]) == 4:
        return ""
    parts = dict(zip(order, match.group("first", "second", "third"), strict=True))
    return f"{_full_year(parts['y'])}-{parts['m']:0>2}-{parts['d']:0>2}{match['time'] or ''}"


def _full_year(year: str) -> str:
    """POSIX's rule for two digits. dateutil's depends on today's date."""
    return year if len(year) == 4 else str(int(year) + (1900 if int(year) >= 69 else 2000))


def days_since_1970(moments: "pd.Series | pd.DatetimeIndex") -> np.ndarray:
    """Moments with a time zone are taken in UTC."""
    import pandas as pd

    naive = pd.DatetimeIndex(pd.to_datetime(moments, utc=True)).tz_localize(None).as_unit("us")
    return (naive.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def spell_date(days: float) -> str:
    return str(np.datetime64(round(days * 86_400), "s")).removesuffix("T00:00:00")


def spell_moment(moment: datetime.datetime) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")

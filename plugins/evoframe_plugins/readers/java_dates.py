"""Dates in the patterns of Java's SimpleDateFormat, which ARFF declares."""

import re
from datetime import date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_PART = re.compile(r"'(?:''|[^'])+'|''|([a-zA-Z])\1*|.")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_OFFSET = r"(?:GMT|UTC)?([-+])(\d\d?):?(\d\d)?"
_NUMBERS = "yMLdDuHkKhmsS"
_WORDS = {"M": "[a-z]+", "L": "[a-z]+", "E": "[a-z]+", "a": "[ap]m"} | dict.fromkeys("zZX", f"{_OFFSET}|[a-z_/]+")
_STANDARD_TIMES = {"PST": -8, "MST": -7, "CST": -6, "EST": -5, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "CET": 1, "EET": 2}
_ZONES = _STANDARD_TIMES | {"PDT": -7, "MDT": -6, "CDT": -5, "EDT": -4, "BST": 1, "WEST": 1, "CEST": 2, "EEST": 3}
_YEARS_BACK = 80


class DatePattern:
    """strptime will not do: it reads milliseconds as a fraction, and has another century for two-digit years."""

    def __init__(self, pattern: str, first_year: int | None = None) -> None:
        parts = [match[0] for match in _PART.finditer(pattern)]
        self._shape = re.compile("".join(map(_expression, parts, [*parts[1:], " "])), re.IGNORECASE)
        self.has_short_year = "y" in parts or "yy" in parts
        self.first_year = first_year or date.today().year - _YEARS_BACK

    def parse(self, text: str) -> datetime | None:
        if not (match := self._shape.fullmatch(text.strip())):
            return None
        try:
            return self._moment(match.groupdict())
        except (ValueError, KeyError, OverflowError, OSError):
            return None

    def _moment(self, fields: dict[str, str]) -> datetime:
        def number(letter: str, default: int = 0) -> int:
            return int(fields.get(letter, default))

        year = number("y", 1970)
        if self.has_short_year and len(fields["y"]) == 2:
            year = self.first_year + (year - self.first_year) % 100
        written = fields.get("M") or fields.get("L") or "1"
        month = int(written) if written.isdecimal() else _MONTHS.index(written[:3].lower()) + 1
        if number("h") > 12 or number("K") > 11 or number("k") > 24 or not 1 <= number("D", 1) <= 366:
            raise ValueError
        hour = number("H") + number("k") % 24
        if "H" not in fields and "k" not in fields:
            hour = number("h") % 12 + number("K") + 12 * (fields.get("a", "").lower() == "pm")
        # Java refuses over three digits, which can only be a fraction of a second.
        microsecond = int(fields.get("S", "").zfill(3).ljust(6, "0")[:6])
        zone = _zone(fields.get("z") or fields.get("Z") or fields.get("X") or "Z")
        moment = datetime(year, month, number("d", 1), hour, number("m"), number("s"), microsecond, zone)
        if "d" not in fields:
            moment += timedelta(days=number("D", 1) - 1)
        return moment


def _is_number(part: str) -> bool:
    return part[0] in _NUMBERS and not (part[0] in "ML" and len(part) > 2)


def _expression(part: str, following: str) -> str:
    letter = part[0]
    if _is_number(part):  # the count of letters matters only where nothing else ends the number
        return rf" *(?P<{letter}>\d{{{len(part)}}})" if _is_number(following) else rf" *(?P<{letter}>\d+)"
    if letter in _WORDS:
        return f"(?P<{letter}>{_WORDS[letter]})"
    if letter.isascii() and letter.isalpha():
        raise ValueError(f'"{part}" in a date format is not supported. Declare the attribute as a string')
    return re.escape(part[1:-1].replace("''", "'") or part[0])


def _zone(text: str) -> tzinfo:
    if offset := re.fullmatch(_OFFSET, text):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    return timezone(timedelta(hours=_ZONES[text.upper()])) if text.upper() in _ZONES else ZoneInfo(text)

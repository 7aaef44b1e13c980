"""What the text of one cell looks like: a gap, a number, a date or a word."""

import re
import unicodedata

# Among labels only these mean a gap: "None" and "-" are often categories.
GAPS_AMONG_LABELS = frozenset({"?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N"})
GAPS_AMONG_NUMBERS = frozenset(
    {gap.lower() for gap in GAPS_AMONG_LABELS}
    | {"", "none", "nat", "n.a.", "missing", ".", "..", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
TRUTHS = {"false": "0", "true": "1"}
# NFKC would narrow full-width letters too, but it also turns 10² into 102.
_AS_SEEN = {0xFEFF: None, 0x200B: None} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def _number(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} '\u2019]\d{{3}})+|[1-9]\d?(?:[{grouping}]\d\d)+[{grouping}]\d{{3}})"
    return re.compile(rf"[-+\u2212]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


# By decimal mark. Both match 12 and 1,234; only one matches 1,5 or 1,234.5.
NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
_UNGROUPED_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d*)(?:[.,]\d*)?|\.\d+)(?:[eE][-+]\d+)?")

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
NAMED_MONTH_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )??(?:(?:{_DAY}[- /]?{_MONTH}|{_MONTH}[- /]{_DAY}),?[- /]?(?:[12]\d)?\d\d"
    rf"|{_MONTH}[- /][12]\d{{3}}|[12]\d{{3}}[- /]{_MONTH}[- /]\d\d?){_TIME}",
    re.IGNORECASE,
)
# As logs, databases and cameras write them: 2021-03-01-00.30.00, 20210301T003000, 01/Mar/2021:00:30:00 +0100.
_STAMP = re.compile(
    r"(?:(?P<year>[12]\d{3})(?P<dash>[-/.:]?)(?P<month>[01]\d)(?P=dash)(?P<day>[0-3]\d)"
    rf"|(?P<date>\d\d?[-/.]?(?:{_MONTH}|(?<=\D)\d\d?(?=\D))[-/.]?[12]\d{{3}}))(?P<joint>[-_:T ]?)"
    r"(?P<hour>[012]\d)(?P<mark>[-:.]?)(?P<minute>[0-5]\d)(?P<second>(?P=mark)[0-5]\d(?:[.,]\d+)?)?"
    r"(?P<zone> ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d))?",
    re.IGNORECASE,
)
# As C, Java and `date` write them: Mon Mar 1 00:30:00 UTC 2021.
_YEAR_LAST_STAMP = re.compile(
    rf"[a-z]{{3}} ({_MONTH} \d\d?) (\d\d:\d\d:\d\d(?: (?:UTC|GMT|[-+]\d{{4}}))?) ([12]\d{{3}})", re.IGNORECASE
)


def tidy(text: str) -> str:
    """Remove the differences that nobody means: padding, kinds of blank, letter width, and how accents are stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_AS_SEEN)
    return " ".join(text.split())


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def is_number(text: str) -> bool:
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def is_number_or_truth(text: str) -> bool:
    return is_number(text) or text.lower() in TRUTHS


def usual_stamp(text: str) -> str:
    """A date with a time, in one of the shapes that people write. Any other text stays as it is."""
    if stamp := _STAMP.fullmatch(text):
        date = stamp["date"] or "-".join(stamp.group("year", "month", "day"))
        second = (stamp["second"] or "00").removeprefix(stamp["mark"]).replace(",", ".")
        return f"{date} {stamp['hour']}:{stamp['minute']}:{second}{stamp['zone'] or ''}"
    if stamp := _YEAR_LAST_STAMP.fullmatch(text):
        return f"{stamp[1]} {stamp[3]} {stamp[2]}"
    return text


def is_date(text: str) -> bool:
    stamp = _STAMP.fullmatch(text)
    if not stamp or stamp["joint"] == "T" or (stamp["joint"] and stamp["mark"]):  # 20210301-0030 may be an order
        text = usual_stamp(text)
    return any(shape.fullmatch(text) for shape in (YEAR_FIRST_DATE, UNORDERED_DATE, NAMED_MONTH_DATE))


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark, if the text is a number with one of them and not with the other."""
    fitting = [mark for mark, number in NUMBER.items() if number.fullmatch(text)]
    return fitting[0] if len(fitting) == 1 else None


def spell_number(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)


def plain_level(level: str) -> str:
    """The one spelling of a level that programs save differently: 1.0 is 1, and TRUE is true. 007 stays."""
    if level.lower() in TRUTHS:
        return level.lower()
    if not _UNGROUPED_NUMBER.fullmatch(level) or ("," in level and decimal_mark_of(level) is None):
        return level
    # A long code would lose digits as a float.
    return level if level.isdigit() else spell_number(float(level.replace(",", ".")))

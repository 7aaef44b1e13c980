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


def tidy(text: str) -> str:
    """Remove the differences that nobody means: padding, kinds of blank, letter width, and how accents are stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_AS_SEEN)
    return " ".join(text.split())


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def is_number(text: str) -> bool:
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def is_date(text: str) -> bool:
    return any(shape.fullmatch(text) for shape in (YEAR_FIRST_DATE, UNORDERED_DATE, NAMED_MONTH_DATE))


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark, if the text is a number with one of them and not with the other."""
    fitting = [mark for mark, number in NUMBER.items() if number.fullmatch(text)]
    return fitting[0] if len(fitting) == 1 else None


def spell_number(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)


def plain_level(level: str) -> str:
    """The one spelling of a level that programs save differently: 1.0 is 1, and TRUE is true. 007 stays."""
    if level.lower() in ("true", "false"):
        return level.lower()
    if not _UNGROUPED_NUMBER.fullmatch(level) or ("," in level and decimal_mark_of(level) is None):
        return level
    # A long code would lose digits as a float.
    return level if level.isdigit() else spell_number(float(level.replace(",", ".")))

"""How numbers are spelled: decimal marks, thousands, signs, currencies and units."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np


def _number(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} '\u2019]\d{{3}})+|[1-9]\d?(?:[{grouping}]\d\d)+[{grouping}]\d{{3}})"
    return re.compile(rf"[-+\u2212]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


# By decimal mark. Both match 12 and 1,234; only one matches 1,5 or 1,234.5.
NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
CURRENCIES = "$€£¥₹"
_DIGITS = r"[-+\u2212]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]\d+)?"
_WITH_UNIT = re.compile(
    rf"([-+\u2212]?)([{CURRENCIES}]?) ?({_DIGITS})( ?[^\d\s.,+-][^\d\s]{{0,11}}| [a-z/]{{1,5}}[23])?"
)
# Such as 12.4[1], 12.4 ± 0.3, 5 ft 11 in, 5'11" and USD 12.50.
_ANNOTATED = re.compile(
    rf"{_DIGITS}(?: ?[\[(].{{1,12}}| ?(?:±|\+/-).{{1,12}}|(?: [a-z]+ |' ?)[\d.]+\D{{0,4}})"
    r"|[A-Za-z]{1,3}(?:\.? |\$ ?)[\d.,]+[.,]\d+"
)
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", other: "", " ": "", "'": "", "\u2019": "", "\u2212": "-"})
    for mark, other in (".,", ",.")
}


def is_number(text: str) -> bool:
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark, if the text is a number with one of them and not with the other."""
    fitting = [mark for mark, number in NUMBER.items() if number.fullmatch(text)]
    return fitting[0] if len(fitting) == 1 else None


def looks_numeric(text: str) -> bool:
    """A number, or one that is dressed up: as a limit, in brackets or quotes, or with a unit or a footnote."""
    bare = text.lstrip("('<>=≤≥~≈* ").rstrip(")'-")
    return is_number(text) or is_number(split_unit(bare or text)[0]) or bool(_ANNOTATED.fullmatch(bare))


def split_unit(text: str) -> tuple[str, str]:
    """The number, and its currency or unit. A text that is no number stays whole."""
    if text[0].isdecimal() and text[-1].isdecimal() and " " not in text:
        return text, ""
    text = _minus_first(text) if text[-1] in ")-" else text
    if (match := _WITH_UNIT.fullmatch(text)) and is_number(number := match[1] + match[3]):
        return number, (match[2] + (match[4] or "")).strip()
    return text, ""


def units_of(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(unit for _, unit in map(split_unit, texts) if unit))


def _minus_first(text: str) -> str:
    """Accountants write -2.5 as (2.5) or 2.5-."""
    amount = text[1:-1] if text[0] == "(" and text[-1] == ")" else text.removesuffix("-")
    return f"-{amount}" if is_number(f"-{amount}") else text


def parse_numbers(texts: Sequence[str], mark: str) -> np.ndarray:
    """A number for each text, or NaN. `mark` is the decimal mark."""
    if mark == "." and not any("_" in text for text in texts):
        with suppress(ValueError):  # float() refuses thousands, which are rare
            return np.array(texts, np.float64)
    number, to_python = NUMBER[mark], _TO_PYTHON[mark]
    return np.array([float(text.translate(to_python)) if number.fullmatch(text) else np.nan for text in texts])


def spell_number(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)

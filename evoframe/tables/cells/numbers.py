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
_WITH_UNIT = re.compile(r"([-+\u2212]?)([$€£¥₹]?) ?([-+\u2212]?[.,]?\d(?:[\d.,' ]*\d)?)( ?[^\d\s.,+-][^\d\s]{0,7})?")
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", other: "", " ": "", "'": "", "\u2019": "", "\u2212": "-"})
    for mark, other in (".,", ",.")
}
_FEW_CODES = 10
_GLANCE = 1000


def is_number(text: str) -> bool:
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark, if the text is a number with one of them and not with the other."""
    fitting = [mark for mark, number in NUMBER.items() if number.fullmatch(text)]
    return fitting[0] if len(fitting) == 1 else None


def looks_numeric(text: str) -> bool:
    """A number, or one that is dressed up: in brackets or quotes, or with a unit."""
    return is_number(text) or bool(_WITH_UNIT.fullmatch(text.strip("()'<>~-")))


def units_of(texts: Sequence[str]) -> list[str]:
    matches = (_WITH_UNIT.fullmatch(text) for text in texts if not is_number(text))
    return list(dict.fromkeys(unit for match in matches if match and (unit := (match[2] + (match[4] or "")).strip())))


def split_unit(texts: Sequence[str], *, could_be_names: bool = False) -> tuple[list[str], str]:
    """Take off the currency or unit, if most of the values have the same one. Return the rest, and the unit."""
    texts = [_minus_first(text) if text[-1] in ")-" else text for text in texts]
    if sum(map(is_number, texts[:_GLANCE])) > _GLANCE // 2:
        return texts, ""
    matches = [None if is_number(text) else _WITH_UNIT.fullmatch(text) for text in texts]
    units = [match[2] + (match[4] or "") if match else "" for match in matches]
    found = [unit for unit in units if unit]
    if 2 * len(found) <= len(texts) or len({unit.strip() for unit in found}) > 1:
        return texts, ""
    if could_be_names and found[0].isalpha() and len(texts) <= _FEW_CODES:  # 3G and 4G are names
        return texts, ""
    bare = [match[1] + match[3] if match else text for match, text in zip(matches, texts, strict=True)]
    return bare, found[0].strip()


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

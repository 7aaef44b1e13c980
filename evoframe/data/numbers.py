"""Reading a column's text as numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from evoframe.data.findings import Findings
from evoframe.data.spelling import NUMBER, decimal_mark_of, is_number
from evoframe.data.table import Column
from evoframe.data.wording import quoted

_WITH_UNIT = re.compile(r"([-+\u2212]?)([$€£¥₹]?) ?([-+\u2212]?[.,]?\d(?:[\d.,' ]*\d)?)( ?[^\d\s.,+-][^\d\s]{0,7})?")
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", other: "", " ": "", "'": "", "\u2019": "", "\u2212": "-"})
    for mark, other in (".,", ",.")
}
_FEW_CODES = 10
_GLANCE = 1000


def split_unit(texts: Sequence[str]) -> tuple[list[str], str]:
    """Take off the currency or unit, if most of the values have the same one. Return the rest, and the unit."""
    texts = [_minus_first(text) if text[-1] in ")-" else text for text in texts]
    if sum(map(is_number, texts[:_GLANCE])) > _GLANCE // 2:
        return texts, ""
    matches = [None if is_number(text) else _WITH_UNIT.fullmatch(text) for text in texts]
    units = [match[2] + (match[4] or "") if match else "" for match in matches]
    found = [unit for unit in units if unit]
    if 2 * len(found) <= len(texts) or len({unit.strip() for unit in found}) > 1:
        return texts, ""
    if found[0].isalpha() and len(texts) <= _FEW_CODES:  # 3G and 4G are names
        return texts, ""
    bare = [match[1] + match[3] if match else text for match, text in zip(matches, texts, strict=True)]
    return bare, found[0].strip()


def _minus_first(text: str) -> str:
    """Accountants write -2.5 as (2.5) or 2.5-."""
    amount = text[1:-1] if text[0] == "(" and text[-1] == ")" else text.removesuffix("-")
    return f"-{amount}" if is_number(f"-{amount}") else text


def looks_numeric(text: str) -> bool:
    """A number, or one that is dressed up: in brackets or quotes, or with a unit."""
    return is_number(text) or bool(_WITH_UNIT.fullmatch(text.strip("()'<>~-")))


def parse_numbers(column: Column, decimal: str | None, findings: Findings) -> np.ndarray:
    """Return a number for each of the column's levels; NaN if it is none."""
    texts, unit = split_unit(column.levels)
    if unit:
        findings.remark(column, f"numbers are read without their {quoted(unit)}.")
    elif tuple(texts) != column.levels:
        findings.remark(column, "numbers in brackets or before a minus sign are read as negative.")
    if any(len(text) > 3 and text[0] == "0" and text.isdigit() for text in texts):
        findings.remark(column, "numbers have leading zeros. If they are codes, list it in `nominal`.")
    mark = decimal or _choose_mark(column, texts, findings)
    if mark == "." and not any("_" in text for text in texts):
        with suppress(ValueError):  # float() refuses thousands, which are rare
            return np.array(texts, np.float64)
    number, to_python = NUMBER[mark], _TO_PYTHON[mark]
    return np.array([float(text.translate(to_python)) if number.fullmatch(text) else np.nan for text in texts])


def _choose_mark(column: Column, texts: Sequence[str], findings: Findings) -> str:
    commas_elsewhere = findings.reading.get("decimal") == ","
    if not commas_elsewhere and not any("," in text for text in texts):
        return "."
    examples: dict[str | None, str] = {}
    for level, text in zip(column.levels, texts, strict=True):
        if ("," in text or "." in text) and is_number(text):
            examples.setdefault(decimal_mark_of(text), level)
    doubtful = examples.pop(None, None)
    if len(examples) == 2:
        other = f"{quoted(examples['.'])} ({findings.unit} {findings.line_of(column, examples['.'])})"
        problem = f'and {other} use different decimal marks. Mend one, or set decimal = "." or ",".'
        raise findings.question(column, examples[","], problem)
    if examples or doubtful is None:
        return "," if "," in examples else "."
    if commas_elsewhere and "," in doubtful:
        return ","
    problem = 'has either decimals or thousands. Set decimal = "," or decimal = "." to say which is the decimal mark.'
    raise findings.question(column, doubtful, problem)

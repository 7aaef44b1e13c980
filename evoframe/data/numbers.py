"""Reading a column's text as numbers."""

import re
import unicodedata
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


def split_unit(texts: Sequence[str]) -> tuple[list[str], str]:
    """Take off the currency or unit, if most of the values have the same one. Return the rest, and the unit."""
    matches = [None if is_number(text) else _WITH_UNIT.fullmatch(text) for text in texts]
    units = [match[2] + (match[4] or "") if match else "" for match in matches]
    found = [unit for unit in units if unit]
    if 2 * len(found) <= len(texts) or len({unit.strip() for unit in found}) > 1:
        return list(texts), ""
    if found[0].isalpha() and len(texts) <= _FEW_CODES:  # 3G and 4G are names
        return list(texts), ""
    bare = [match[1] + match[3] if match else text for match, text in zip(matches, texts, strict=True)]
    return bare, found[0].strip()


def looks_numeric(text: str) -> bool:
    """A number, or one that is dressed up: in brackets or quotes, or with a unit."""
    return is_number(text) or bool(_WITH_UNIT.fullmatch(text.strip("()'<>~-")))


def parse_numbers(column: Column, texts: Sequence[str], decimal: str | None, findings: Findings) -> np.ndarray:
    """Return a number for each of the column's levels, given as `texts` without their unit; NaN if it is none."""
    texts = [text if text.isascii() else _narrow(text) for text in texts]
    mark = decimal or _choose_mark(column, texts, findings)
    if mark == "." and not any("_" in text for text in texts):
        with suppress(ValueError):  # float() refuses thousands, which are rare
            return np.array(texts, np.float64)
    number, to_python = NUMBER[mark], _TO_PYTHON[mark]
    return np.array([float(text.translate(to_python)) if number.fullmatch(text) else np.nan for text in texts])


def _narrow(text: str) -> str:
    """Full-width digits as ordinary ones. NFKC on the whole text would also turn 10² into 102."""
    return "".join(unicodedata.normalize("NFKC", sign) if "\uff01" <= sign <= "\uff5e" else sign for sign in text)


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
        return next(iter(examples), ".")
    if commas_elsewhere and "," in doubtful:
        return ","
    problem = 'has either decimals or thousands. Set decimal = "," or decimal = "." to say which is the decimal mark.'
    raise findings.question(column, doubtful, problem)

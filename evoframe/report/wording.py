"""Numbers, names and conclusions as the report writes them."""

import re
import unicodedata
from math import floor, log10
from typing import Any

from evoframe.data.wording import literal, some
from evoframe.records import ExperimentRecord, Summary

MISSING = "\N{EN DASH}"
_UNPRINTABLE = {"Cc", "Cs", "Cn", "Zl", "Zp"}


def printable(text: str) -> str:
    """On one line, and without the characters that XML and TeX refuse."""
    return "".join(" " if unicodedata.category(letter) in _UNPRINTABLE else letter for letter in text)


def shortened(name: str, longest: int = 36) -> str:
    """Cut in the middle: the names that a grid or an encoder makes differ at the end."""
    name, head = printable(name), longest // 3
    return name if len(name) <= longest else f"{name[:head]}…{name[head + 1 - longest :]}"


def number(value: float | None, like: float | None = None, digits: int = 3) -> str:
    """With the decimals that give `like`, by default the value itself, so many significant digits."""
    if value is None:
        return MISSING
    size = float(f"{abs(like or value):.{digits}g}") or 1
    if not 1e-5 <= size < 1e9:
        return f"{value:.{digits - 1}e}"
    return f"{value:z,.{max(0, digits - 1 - floor(log10(size)))}f}"


def spread(summary: Summary) -> str:
    """The deviation, to as many decimals as the mean."""
    if summary.mean is None or summary.sd is None:
        return ""
    return number(summary.sd, like=summary.mean)


def probability(p: float | None) -> str:
    return MISSING if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def setting(value: Any) -> str:
    """As an experiment file writes it. TOML has no null, so what is not set is left out."""
    if isinstance(value, dict):
        pairs = [
            f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else literal(key)} = {setting(item)}"
            for key, item in value.items()
            if item is not None
        ]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    return f"[{', '.join(map(setting, value))}]" if isinstance(value, list) else literal(value)


def standing(record: ExperimentRecord, label: str, metric: str) -> str:
    """What the tests say of this model against those that it was compared with."""
    rivals: dict[str, list[str]] = {"better": [], "worse": [], "undecided": []}
    for test in record.comparisons:
        if test.metric == metric and test.model == label:
            rivals[test.outcome].append(test.against)
        elif test.metric == metric and test.against == label:
            rivals[{"better": "worse", "worse": "better"}.get(test.outcome, test.outcome)].append(test.model)
    openings = "It is significantly better than", "It is significantly worse than", "Too little evidence parts it from"
    sentences = zip(openings, rivals.values(), strict=True)
    return " ".join(f"{opening} {some(names)}." for opening, names in sentences if names)

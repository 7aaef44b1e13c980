"""A column of categories: which spellings are one level, the levels' order, and what is free text instead."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from evoframe.tables.cells.dates import spell_moment
from evoframe.tables.cells.labels import TRUTHS, is_number_or_truth, plain_level
from evoframe.tables.cells.numbers import is_number, spell_number
from evoframe.tables.findings import Findings
from evoframe.tables.messages import quoted
from evoframe.tables.table import Column, relabel

_FEWEST_TEXTS = 20
_WORDS_IN_A_SENTENCE = 5


def is_free_text(column: Column) -> bool:
    """Too few rows share a value for it to be a category."""
    distinct, filled = len(column.levels), int(np.count_nonzero(column.values >= 0))
    if 2 * distinct > filled and distinct >= (_FEWEST_TEXTS // 2 if distinct == filled else _FEWEST_TEXTS):
        return True
    if distinct < 5 or 10 * distinct < filled:
        return False
    return sum(level.count(" ") + 1 for level in column.levels) >= _WORDS_IN_A_SENTENCE * distinct


def in_order(column: Column) -> Column:
    """Sort the levels, by value if they are all numbers. Declared levels have their order."""
    if column.declared:
        return column
    try:
        keys: list[float] | list[str] = [float(level) for level in column.levels if is_number(level)]
    except ValueError:
        keys = []
    if len(keys) < len(column.levels):
        keys = list(column.levels)
    order = sorted(range(len(keys)), key=lambda place: (keys[place], column.levels[place]))
    codes = np.full(len(order) + 1, -1, np.int32)
    codes[order] = np.arange(len(order))
    return replace(column, values=codes[column.values], levels=tuple(column.levels[place] for place in order))


def merge_spellings(column: Column, key: Callable[[str], str]) -> Column:
    """Levels with the same key become one, spelled as most rows spell it."""
    keys = [key(level) for level in column.levels]
    if len(set(keys)) == len(keys):
        return column
    commonest: dict[str, str] = {}
    for place in np.argsort(-column.counts(), kind="stable"):
        commonest.setdefault(keys[place], column.levels[place])
    return relabel(column, [commonest[key] for key in keys])


def merge_equal_values(column: Column, findings: Findings) -> Column:
    """For a column that nobody has declared to be categories."""
    merged = merge_spellings(column, plain_level)
    if lost := sorted(set(column.levels).difference(merged.levels)):
        kept = next(level for level in merged.levels if plain_level(level) == plain_level(lost[0]))
        remedy = "To keep them apart, list it in `nominal`." if is_number(kept) else ""
        findings.remark(
            column, f"spellings of one value, such as {quoted(kept)} and {quoted(lost[0])}, are one label.", remedy
        )
    return merged


def merge_truths(column: Column) -> Column:
    return merge_spellings(column, lambda level: level.lower() if level.lower() in TRUTHS else level)


def remark_on_equal_values(column: Column, findings: Findings) -> None:
    seen: dict[str, str] = {}
    for level in column.levels:
        if (first := seen.setdefault(plain_level(level), level)) != level:
            findings.remark(column, f"{quoted(first)} and {quoted(level)} are two labels. Mend one if they are not.")
            return


def with_spellings(column: Column) -> Column:
    """Declared categories that are equal as numbers, such as 3.1 and 3.10, keep the spellings that tell them apart."""
    plain = {level: plain_level(level) for level in column.levels if is_number_or_truth(level)}
    uses = Counter(plain.values())
    return replace(column, spellings={level: level if uses[plain[level]] > 1 else plain[level] for level in plain})


def check_letter_case(column: Column, findings: Findings, *, may_stop: bool) -> None:
    seen: dict[str, str] = {}
    for place in np.argsort(-column.counts(), kind="stable"):
        level = column.levels[place]
        first = seen.setdefault(level.casefold(), level)
        if first != level and not may_stop:
            findings.remark(column, f"{quoted(first)} and {quoted(level)} are two labels. Mend one if they are not.")
            return
        if first != level:
            remedy = 'Set letter_case = "merge" if they are one label, or "keep" if they are two.'
            raise findings.question(column, level, f"differs from {quoted(first)} only in letter case.", remedy)


def with_plain_levels(column: Column, letter_case: str | None) -> Column:
    """Spell an input's levels so that they match those of any later file, whichever program saved it."""
    if column.kind != "nominal":
        return column
    column = replace(column, case_merged=letter_case == "merge")
    levels = [column.level_for(level) for level in column.levels]
    return column if tuple(levels) == column.levels else in_order(relabel(column, levels))


def as_classes(column: Column) -> Column:
    return in_order(replace(column, kind="nominal"))


def numbers_are_classes(values: np.ndarray) -> bool:
    """Two values, a few whole ones, or codes counted from 0 or 1."""
    values = values[~np.isnan(values)]
    if len(np.unique(values[:1000])) > 30:
        return False
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return True
    if 2 * len(distinct) > len(values) or (distinct % 1).any():
        return False
    return len(distinct) <= 5 or (len(distinct) <= 20 and -1 <= distinct[0] <= 1 and distinct[-1] <= len(distinct) + 1)


def as_text(column: Column) -> Column:
    """Spell out a column of numbers or dates."""
    if column.has_levels:
        return column
    codes, distinct = pd.factorize(column.values)
    if column.kind == "date":
        levels = [spell_moment(moment) for moment in pd.to_datetime(distinct, unit="D").round("ms")]
    else:
        levels = [spell_number(number) for number in distinct.tolist()]
    return relabel(Column(column.name, "text", codes.astype(np.int32)), levels)

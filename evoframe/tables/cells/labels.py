"""Labels that programs spell in several ways: truth values, and numbers used as codes."""

import re

from evoframe.tables.cells.numbers import decimal_mark_of, is_number, spell_number

TRUTHS = {"false": "0", "true": "1"}
_UNGROUPED_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d*)(?:[.,]\d*)?|\.\d+)(?:[eE][-+]\d+)?")


def is_number_or_truth(text: str) -> bool:
    return is_number(text) or text.lower() in TRUTHS


def plain_level(level: str) -> str:
    """The one spelling of a level that programs save differently: 1.0 is 1, and TRUE is true. 007 stays."""
    if level.lower() in TRUTHS:
        return level.lower()
    if not _UNGROUPED_NUMBER.fullmatch(level) or ("," in level and decimal_mark_of(level) is None):
        return level
    # A long code would lose digits as a float.
    return level if level.isdigit() else spell_number(float(level.replace(",", ".")))

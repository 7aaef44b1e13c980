"""Pieces of the messages about tables."""

import json
from collections.abc import Iterable

_LONGEST_QUOTE = 60
_MOST_LISTED = 8


def literal(value: object) -> str:
    """A name, a number or a list of them as an experiment file writes it."""
    # TOML's strings are JSON's, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def quoted(text: str) -> str:
    return literal(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def some(items: Iterable[object]) -> str:
    """List the first few and count the rest."""
    listed = list(items)
    more = f" and {len(listed) - _MOST_LISTED:,} more" if len(listed) > _MOST_LISTED else ""
    return ", ".join(map(str, listed[:_MOST_LISTED])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, items: Iterable[object]) -> str:
    """Such as `line 3` or `lines 3, 4`."""
    listed = list(items)
    return f"{noun}{'' if len(listed) == 1 else 's'} {some(listed)}"


def columns_named(names: Iterable[str]) -> str:
    return numbered("column", map(quoted, names))

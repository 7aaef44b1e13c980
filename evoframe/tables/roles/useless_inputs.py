"""Columns that a network cannot use: empty, constant, identifiers, free text, or numbers of extreme size."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.messages import columns_named, literal, quoted, some
from evoframe.tables.roles.identifiers import could_be_measurement, is_identifier
from evoframe.tables.table import LARGEST_INPUT, Column, Table

EMPTY, CONSTANT, IDENTIFIER, FREE_TEXT = "empty", "constant", "identifier", "free text"
_GLANCE = 200


def why_useless(column: Column, *, kind_was_set: bool) -> str | None:
    if column.kind == "text":
        return IDENTIFIER if not kind_was_set and is_identifier(column) else FREE_TEXT
    if (column.values[:_GLANCE] == column.values[0]).all() or column.take(np.arange(1)).missing[0]:
        if column.missing.all():
            return EMPTY
        if (column.values == column.values[0]).all():
            return CONSTANT
    return IDENTIFIER if not kind_was_set and is_identifier(column) else None


def useless_columns(candidates: Sequence[Column], kind_was_set: Collection[str]) -> dict[str, str]:
    reasons = {column.name: why_useless(column, kind_was_set=column.name in kind_was_set) for column in candidates}
    if all(reasons.values()):
        # With nothing else to learn from, 1, 2, 3 is the x of a curve.
        reasons |= {c.name: None for c in candidates if c.kind == "numeric" and reasons[c.name] == IDENTIFIER}
    return {name: reason for name, reason in reasons.items() if reason}


def refuse_doubtful_identifiers(columns: Sequence[Column], targets: Sequence[Column], source: str) -> None:
    if names := [column.name for column in columns if could_be_measurement(column, targets)]:
        raise UsageError(
            f"{source}: the whole numbers in {columns_named(names)} could be identifiers or measurements. "
            f"Set drop = {literal(names)} if they only name the rows, or numeric = {literal(names)} to learn from them."
        )


def kind_that_keeps(column: Column, reason: str | None, kind_was_set: Collection[str]) -> str:
    """The option that would make an input of a column that is left out, if there is one."""
    if reason not in (IDENTIFIER, FREE_TEXT) or column.name in kind_was_set:
        return ""
    return "`nominal`" if column.has_levels else "`numeric` or `nominal`"


def left_out_notices(useless: Mapping[str, str], remedies: Mapping[str, str]) -> list[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for name in sorted(useless, key=lambda name: (IDENTIFIER, FREE_TEXT, CONSTANT, EMPTY).index(useless[name])):
        groups.setdefault((useless[name], remedies[name]), []).append(name)
    return [
        f"Left out as {reason}: {columns_named(names)}." + (kind and f" To use one as an input, list it in {kind}.")
        for (reason, kind), names in groups.items()
    ]


def no_inputs_message(table: Table, left_out: Mapping[str, str], remedies: Mapping[str, str]) -> str:
    if not left_out:
        return f"{table.source} has no column besides the target. If it should have, check `separator`."
    reasons = some(f"{quoted(name)} ({reason})" for name, reason in left_out.items())
    remedy = next((f" To use {quoted(name)}, list it in {kind}." for name, kind in remedies.items() if kind), "")
    return f"{table.source} has no column left as an input: {reasons}.{remedy}"


def extreme_sizes(inputs: Sequence[Column], *, has_options: bool = True) -> Iterator[str]:
    """Notices on numbers that a network's 32-bit inputs cannot hold as they are."""
    ends = {
        column.name: float(max(np.nanmin(column.values), np.nanmax(column.values), key=abs))
        for column in inputs
        if column.kind == "numeric" and not column.missing.all()
    }
    if huge := [name for name, end in ends.items() if abs(end) > LARGEST_INPUT]:
        remedy = "list it in `missing`" if has_options else "replace it with NaN"
        yield (
            f"In {columns_named(huge)}, numbers reach {ends[huge[0]]}. Those that the normalizer leaves beyond "
            f"{LARGEST_INPUT:g} are clipped. If that value means a gap, {remedy}."
        )
    if tiny := [name for name, end in ends.items() if 0 < abs(end) < 1 / LARGEST_INPUT]:
        yield f"In {columns_named(tiny)}, numbers are below {1 / LARGEST_INPUT:g}. Without a normalizer they act as 0."

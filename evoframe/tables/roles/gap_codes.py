"""Numbers such as -9999, which instruments and surveys write for a gap."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.cells.numbers import spell_number
from evoframe.tables.messages import counted, literal, quoted
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Column

# Runs of a digit, the ends of the integer types, and the fill values of floats.
_USUAL_CODE = re.compile(
    r"-?(?:99+[78]?|9+\.99+|99+\.9|999\.25|888+|777+|3276[78]|65535|214748364[78]|1e\+[23]\d|9\.9692\d*e\+36|3\.4\d*e\+38)"
)
_FEWEST_VALUES = 10


def is_gap_code(value: float, low: float, high: float) -> bool:
    """Whether it is a usual code, and too far from the other values to be one of them."""
    if not _USUAL_CODE.fullmatch(spell_number(float(f"{value:.7g}")) if abs(value) < 1e9 else spell_number(value)):
        return False
    # Sizes and prices have long tails upwards, but not downwards.
    return value - high > 2 * (high - low) if value > 0 else low - value > (high - low) / 2 or value < 0 <= low


def remedy_for_code(name: str, code: float, options: ReadOptions | None) -> str:
    if options is None:
        return "If it means a gap, replace it with NaN."
    gaps = [*(("?", "NA") if options.missing is None else options.missing), spell_number(code)]
    return f"Set missing = {literal(gaps)} if it means a gap, or numeric = {literal([name])} if it is a real value."


def gap_code_warnings(columns: Sequence[Column], options: ReadOptions | None = None) -> Iterator[str]:
    for column in columns:
        values = column.values[~column.missing] if column.kind == "numeric" else np.empty(0)
        for end in (float(values.min()), float(values.max())) if len(values) else ():
            if others := _others_beside_code(values, end):
                found = f"{spell_number(end)} ({counted(int((values == end).sum()), 'row')})"
                yield (
                    f"In column {quoted(column.name)}, {found} lies far from the other values, {others[0]:g} to "
                    f"{others[1]:g}. {remedy_for_code(column.name, end, options)}"
                )


def refuse_gap_codes(columns: Sequence[Column], options: ReadOptions, source: str) -> None:
    if found := list(gap_code_warnings(columns, options)):
        raise UsageError("\n  ".join([f"{source} may have a code for a gap.", *found[:3]]))


def _others_beside_code(values: np.ndarray, end: float) -> tuple[float, float] | None:
    """The range of the other values, if this smallest or largest one looks like a code."""
    is_near = np.abs(values / 2 - end / 2) <= abs(end) / 8  # Codes come in families: -9999, -9998, -8888.
    if not end or is_near.all():
        return None
    low, high = float(values.min(where=~is_near, initial=np.inf)), float(values.max(where=~is_near, initial=-np.inf))
    is_remote = max(low - end, end - high) > (3 if end < 0 <= low else 20) * (high - low) and not 0 < end < low
    if low == high or not (is_remote or is_gap_code(end, low, high)) or len(np.unique(values[is_near])) > 3:
        return None
    recurs = np.count_nonzero(values == end) > 1 and len(np.unique(values)) > _FEWEST_VALUES
    return (low, high) if recurs or is_gap_code(end, low, high) else None

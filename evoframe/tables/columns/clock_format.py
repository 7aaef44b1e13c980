"""A column of times or durations: whether 45:10 is hours and minutes, or minutes and seconds."""

from typing import Literal

import numpy as np

from evoframe.tables.cells.durations import DAY, DAYS, SECONDS_IN, TWO_FIELDS, seconds_of
from evoframe.tables.findings import Findings
from evoframe.tables.messages import quoted
from evoframe.tables.notation import Learnt, Notation, Parsed
from evoframe.tables.table import Column

_TOO_LONG = "has three fields or a unit, but the training rows had two, which could be hours or minutes"
_TOO_SHORT = "could be hours and minutes, or minutes and seconds. Write all three fields"


def read_times(column: Column, learnt: Learnt | None, findings: Findings) -> Parsed:
    """Seconds for each of the column's levels."""
    seconds = np.array([seconds_of(level) for level in column.levels])
    sizes, clock = np.abs(seconds), learnt.notation.clock if learnt else None
    short = np.array([bool(TWO_FIELDS.fullmatch(level)) for level in column.levels], bool) & (sizes > 0)
    long = ~short & (sizes > 0)
    misfits = {}
    if not learnt or not learnt.range:
        clock = "long" if not short.any() else "short" if not long.any() else _meaning(sizes[short], sizes[long])
    else:
        low, high = np.multiply(learnt.range, SECONDS_IN[learnt.unit])
        if clock or learnt.unit != DAYS:
            # The training rows settled nothing for the other form, unless they and it are times of day.
            unseen = long if clock == "short" else short & (clock not in ("hours", "minutes"))
            unseen &= ~((low / 2 <= seconds) & (seconds <= DAY) & (DAY / 4 <= high <= DAY))
            misfits = {
                column.levels[place]: _TOO_LONG if clock == "short" else _TOO_SHORT for place in np.flatnonzero(unseen)
            }
        elif short.any():  # An older model has only its range to go by.
            clock = _meaning(sizes[short], np.abs([low, high]))
    if clock == "minutes" and short.any():
        seconds[short] /= 60
        if not learnt:
            findings.remark(column, f"times such as {quoted(column.levels[short.argmax()])} are minutes and seconds.")
    return Parsed(seconds, Notation(clock=clock), misfits=misfits)


def _meaning(short: np.ndarray, long: np.ndarray) -> Literal["hours", "minutes"]:
    """Beside 1:02:30, 58:10 is minutes and seconds. Beside 14:02:30, 13:10 is hours and minutes."""
    return "minutes" if short.max() > 60**0.5 * np.median(long) else "hours"

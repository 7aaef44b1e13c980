"""Where a log's windows lie. None crosses the end of a recording, a gap in time or a sample with an empty cell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evoframe.errors import UsageError
from evoframe.tables.messages import quoted
from evoframe.tables.table import Column

_LONGEST_STEP = 1.5  # times what nine in ten steps stay within, so that one lost sample is a gap and jitter is not
_INTERLEAVED = 8  # rows of a recording that follow each other, at most


class Stretches(NamedTuple):
    """Of samples that follow each other."""

    rows: np.ndarray  # the table's, with each recording's together
    starts: np.ndarray  # [stretch] places in `rows`
    sizes: np.ndarray
    recordings: np.ndarray  # [stretch] the number of its recording
    step: float | None  # the mean time from one sample to the next

    def windows(self, length: int, hop: int) -> tuple[np.ndarray, np.ndarray]:
        """[window] its stretch, and the place of its first sample in `rows`."""
        counts = ((self.sizes - length) // hop + 1).clip(0)
        stretches = np.repeat(np.arange(len(counts)), counts)
        numbers = np.arange(len(stretches)) - (counts.cumsum() - counts)[stretches]
        return stretches, self.starts[stretches] + numbers * hop


def changes(columns: Sequence[Column], rows: int) -> np.ndarray:
    """[row] whether it is the first, or differs from the one before in some column."""
    changed = np.arange(rows) == 0
    for column in columns:
        gaps = column.missing
        changed[1:] |= (column.values[1:] != column.values[:-1]) & ~(gaps[1:] & gaps[:-1])
    return changed


def seconds_or_units(times: np.ndarray, kind: str) -> np.ndarray:
    return times * 86_400 if kind == "date" else times


def by_recording(recording: Sequence[Column], count: int) -> tuple[np.ndarray, np.ndarray]:
    """So many rows with each recording's together, and the number of each one's recording."""
    rows, ends = np.arange(count, dtype=np.int32), changes(recording, count)
    numbers = _numbers(recording, np.flatnonzero(ends))[ends.cumsum(dtype=np.int32) - 1]
    if _INTERLEAVED * np.count_nonzero(ends) > count:  # Several devices wrote to one file.
        rows = numbers.argsort(kind="stable")
    return rows, numbers[rows]


def stretches_of(channels: Sequence[Column], recording: Sequence[Column], time: Column | None) -> Stretches:
    rows, numbers = by_recording(recording, len(channels[0].values))
    ends = np.r_[True, numbers[1:] != numbers[:-1]]
    step = None
    if time is not None:
        steps = seconds_or_units(np.diff(time.values[rows]), time.kind)
        if np.count_nonzero(steps[~ends[1:]] < 0) > np.count_nonzero(steps[~ends[1:]] > 0):
            raise UsageError(
                f"the log's time, {quoted(time.name)}, runs backwards. Sort its samples with the oldest first or, "
                "if that column is no time, `drop` it."
            )
        if len(usual := steps[(steps > 0) & ~ends[1:]][:1_000_000]):
            ends[1:] |= ~((steps >= 0) & (steps <= _LONGEST_STEP * np.quantile(usual, 0.9, method="lower")))
            step = float(steps.mean(where=~ends[1:]))
    gaps = np.any([channel.missing for channel in channels], axis=0)[rows]
    ends[1:] |= gaps[1:] != gaps[:-1]
    starts = np.flatnonzero(ends)
    sizes, whole = np.diff(starts, append=len(rows)), ~gaps[starts]
    return Stretches(rows, starts[whole], sizes[whole], numbers[starts[whole]], step)


def _numbers(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    numbers = np.zeros(len(rows), np.int64)
    for column in columns:
        own = pd.factorize(column.values[rows], use_na_sentinel=False)[0]
        numbers = pd.factorize(numbers * len(rows) + own)[0]
    return numbers.astype(np.int32)

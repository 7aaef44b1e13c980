"""Which columns of a log are its channels, its recordings and its time; and whether a table is a log at all."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoframe.errors import UsageError
from evoframe.preparation.logs.cutting import by_recording, changes, seconds_or_units
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import quoted, some
from evoframe.tables.options import ColumnName, DataOptions, WindowOptions
from evoframe.tables.table import Column, Table

_SUBJECT = re.compile(r"subject|user|person|participant|patient|volunteer", re.IGNORECASE)
_RECORDING = re.compile(
    r"record|session|trial|segment|series|sequence|experiment|capture|file|(^|[\W_])(id|rec|run|take|clip)($|[\W_])",
    re.IGNORECASE,
)
_STEADY = 16  # A column that names something keeps its value for so many rows, on average.
_STUCK = 256  # Only then is a column of numbers no channel, since a sensor at rest repeats itself too.
_USUAL_LENGTH, _LONGEST_CLIP = 128, 256
_FEWEST_ROWS, _ROWS_WEIGHED = 500, 200_000
_LAGS, _CORRELATION = (1, 2, 3, 4, 6, 8), 0.25
_SLOWEST = 10  # seconds between samples


class Roles(NamedTuple):
    channels: list[Column]
    recording: list[Column]  # A recording ends where any of them changes.
    time: Column | None
    left_out: dict[str, str]  # the other columns, and why

    @property
    def subject(self) -> Column | None:
        return next((column for column in self.recording if _SUBJECT.search(column.name)), None)


def roles_in(table: Table, options: DataOptions, key: ColumnName | None = None) -> Roles:
    """What `options.windows` leaves open is guessed. `key` is the column that the splitter reads."""
    given = options.windows or WindowOptions(length=_USUAL_LENGTH)

    def named(option: str, *wanted: ColumnName | None) -> list[Column]:
        names, subject = [column.name for column in table.columns], f"{table.source}: {option}"
        return [table.columns[find_column(name, names, subject)] for name in wanted if name is not None]

    recording, times = named("windows.recording", *given.recording), named("windows.time", given.time)
    channels, keys = named("windows.channels", *given.channels), named("the splitter's column", key)
    aside = [*named("target", *options.target), *named("weight", options.weight)]
    if twice := [
        c.name for c in (*recording, *times, *channels) if [*recording, *times, *channels, *aside].count(c) > 1
    ]:
        raise UsageError(f"{table.source}: {quoted(twice[0])} has two roles in `data`. Give it one.")
    if wrong := [c for c in channels if c.kind != "numeric"] + [c for c in times if c.has_levels]:
        raise UsageError(f"{table.source}: {quoted(wrong[0].name)} must hold numbers, but it is {wrong[0].kind}.")

    dropped = named("drop", *options.drop)
    free = [c for c in table.columns if c not in (*recording, *times, *channels, *aside, *dropped)]
    steady = [c for c in free if _usual_run(c) >= _STEADY]
    recording = recording or [c for c in steady if _RECORDING.search(c.name)] or [c for c in steady if c.has_levels]
    # A subject's first recording may have the number of the last one before it.
    recording += [c for c in steady if c not in recording and (c in keys or _SUBJECT.search(c.name))]
    rows, numbers = by_recording(recording, len(table))
    reasons = {c.name: _why_no_channel(c.take(rows), numbers) for c in free if c not in recording}
    times = times or [c for c in free if reasons.get(c.name) == "counts up"]
    times = times or [c for c in free if reasons.get(c.name) == "counts down"]  # Cutting refuses such a log.
    del times[1:]
    reasons |= {c.name: "read by the splitter" for c in keys} | {c.name: "dropped" for c in dropped}
    channels = channels or [c for c in free if reasons.get(c.name) == ""]
    reasons |= {c.name: "recording" for c in recording} | {c.name: "time" for c in times}
    left_out = {c.name: reasons[c.name] or "not in `channels`" for c in table.columns if c not in (*channels, *aside)}
    return Roles(channels, recording, next(iter(times), None), left_out)


def refuse_without_channels(roles: Roles, source: str) -> None:
    if not roles.channels:
        reasons = some(f"{quoted(name)} ({reason})" for name, reason in roles.left_out.items())
        raise UsageError(f"{source} has no column left as a channel: {reasons}. List them in `windows.channels`.")


def suggested_windows(table: Table, options: DataOptions) -> WindowOptions | None:
    """If it is a log: its channels follow on from row to row, and what is to be learnt lasts for many rows."""
    if len(table) < _FEWEST_ROWS or not (roles := roles_in(table, options)).channels:
        return None
    names = [column.name for column in table.columns]
    wanted = [table.columns[find_column(name, names, f"{table.source}: target")] for name in options.target]
    step = np.median(np.diff(seconds_or_units(roles.time.values[:1000], roles.time.kind))) if roles.time else None
    is_dated = roles.time is not None and roles.time.kind == "date"
    if (is_dated and step is not None and step > _SLOWEST) or "not numbers" in roles.left_out.values():
        return None
    is_recorded = any(_SUBJECT.search(c.name) or _RECORDING.search(c.name) for c in roles.recording)
    lasts = wanted and all(_usual_run(column) >= 2 * _STEADY for column in wanted)
    if not (lasts or (is_recorded and min(map(_usual_run, roles.recording)) >= 4 * _STEADY) or is_dated):
        return None
    starts = np.flatnonzero(changes([*roles.recording, *(wanted if lasts else ())], len(table)))
    if 2 * sum(_follows_on(channel, starts) for channel in roles.channels) <= len(roles.channels):
        return None
    sizes = np.diff(starts, append=len(table))
    shortest = int(np.quantile(sizes, 0.1, method="lower"))
    return windows_of_length(max(_STEADY, shortest if shortest <= _LONGEST_CLIP else _USUAL_LENGTH), roles)


def windows_of_length(length: int, roles: Roles) -> WindowOptions:
    recording = [column.name for column in roles.recording if column is not roles.subject or not roles.recording[1:]]
    return WindowOptions(
        length=length, hop=length, recording=tuple(recording), time=roles.time.name if roles.time else None
    )


def _usual_run(column: Column) -> float:
    return len(column.values) / np.count_nonzero(changes([column], len(column.values)))


def _why_no_channel(column: Column, recordings: np.ndarray) -> str:
    if column.has_levels:
        return "steady" if _usual_run(column) >= _STEADY else "not numbers"
    steps = np.diff(column.values)[recordings[1:] == recordings[:-1]]
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if column.kind == "date" or max(rises, falls) > max(len(steps) / _STUCK, 2 * _STEADY * min(rises, falls)):
        return "counts up" if rises >= falls else "counts down"
    return "steady" if rises + falls <= len(steps) / _STUCK else ""


def _follows_on(channel: Column, starts: Sequence[int] | np.ndarray) -> bool:
    """Whether a value tells something of the next ones, beyond the mean of its recording and class."""
    rows = np.arange(min(len(channel.values), _ROWS_WEIGHED)) + max(0, len(channel.values) - _ROWS_WEIGHED) // 2
    values, runs = np.nan_to_num(channel.values[rows]).clip(-1e100, 1e100), np.searchsorted(starts, rows, "right")
    values -= (np.bincount(runs, values) / np.bincount(runs).clip(1))[runs]
    return any(abs(values[lag:] @ values[:-lag]) > _CORRELATION * (values @ values) for lag in _LAGS)

"""The windows of a log, with their features and their targets, to learn from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evoframe import limits
from evoframe.errors import UsageError
from evoframe.preparation.logs.cutting import Stretches, stretches_of
from evoframe.preparation.logs.roles import Roles, refuse_without_channels, roles_in
from evoframe.preparation.logs.signals import Channel
from evoframe.preparation.logs.statistics import Statistic
from evoframe.preparation.logs.windows import Sensor, Windows
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import chosen_kinds, find_column
from evoframe.tables.messages import columns_named, counted, literal, quoted, some
from evoframe.tables.options import ColumnName, DataOptions
from evoframe.tables.remembered_options import remembered_options
from evoframe.tables.roles.assignment import assign_roles
from evoframe.tables.roles.gap_codes import refuse_gap_codes
from evoframe.tables.roles.scalings import scalings_of
from evoframe.tables.roles.target_task import infer_task
from evoframe.tables.table import Column, Table

Offer = Callable[[Sequence[Channel], int], Mapping[str, Statistic]]  # from the channels and the length
_PIECES_OF_ONE_RECORDING = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class LogDataset(Dataset):
    """Its inputs are the features. The log's own columns have the value of a window's last sample."""

    windows: Windows
    starts: np.ndarray  # [window] the number of its first sample
    recordings: np.ndarray  # [window] a number that it shares with those of its recording, or of its piece of one
    subject: str | None  # the column that seems to name who was recorded


def log_dataset(log: Table, options: DataOptions, offer: Offer, key: ColumnName | None, is_in_time: bool) -> LogDataset:
    """`key` is the column that the splitter reads. Unless that orders the rows in time, no window crosses a change."""
    assert options.windows
    source, given, roles = log.source, options.windows, roles_in(log, options, None if is_in_time else key)
    refuse_without_channels(roles, source)
    limits.WINDOW.check(given.length)
    by_name = {column.name: column for column in log.columns}
    kinds, scalings = chosen_kinds(options, list(by_name), source), scalings_of(roles.channels, options, log)
    refuse_gap_codes([channel for channel in roles.channels if channel.name not in kinds], options, source)
    stretches = stretches_of(roles.channels, roles.recording, roles.time)
    windows = Windows(
        length=given.length,
        hop=given.hop or given.length,
        recording={column.name: "nominal" if column.has_levels else column.kind for column in roles.recording},
        time={roles.time.name: roles.time.kind} if roles.time else {},
        step=stretches.step,
        channels={channel.name: Sensor.of(channel, scalings.get(channel.name)) for channel in roles.channels},
        features=dict(offer([Channel(column=channel.name) for channel in roles.channels], given.length)),
    )
    if taken := [name for name in windows.features if name in by_name]:
        raise UsageError(f"{source}: a feature has the name of the column {quoted(taken[0])}. Rename the column.")
    starts, recordings = _in_pieces(windows, stretches, given.pieces, source)
    ends = stretches.rows[starts + windows.length - 1]
    features = windows.columns(by_name, stretches, starts, list(windows.features))
    if not (features := [feature for feature in features if np.ptp(feature.values)]):
        raise UsageError(f"{source}: no feature differs between its {counted(len(starts), 'window')}.")

    targets = [log.columns[find_column(name, list(by_name), f"{source}: target")] for name in options.target]
    task, why = infer_task(targets, said_numeric=any(kinds.get(target.name) == "numeric" for target in targets))
    summed_up = _mean if (options.task or task) == "regression" else _commonest
    own = {target.name: _of_windows(target, summed_up, windows.rows_of(stretches, starts)) for target in targets}
    columns = (*(own.get(name) or column.take(ends) for name, column in by_name.items()), *features)
    names = [feature.name for feature in features]
    left_out = roles.left_out | dict.fromkeys(windows.channels, "channel")
    settled = {"task": options.task or task, "drop": tuple(left_out), "numeric": (*options.numeric, *names)}
    table = Table(
        source, columns, log.lines[ends], log.reading, weights=None if log.weights is None else log.weights[ends]
    )
    dataset = assign_roles(table, options.model_copy(update=settled), key)

    kept = dataset.row_numbers - 1
    notices = [*log.notices, *_notices(windows, roles, scalings, stretches, starts), *([] if options.task else [why])]
    if given.pieces is None and len(np.unique(stretches.recordings)) == 1:
        notices.append("The log is one recording, so the folds take pieces of it. A new recording may score lower.")
    dataset = replace(
        dataset,
        row_numbers=ends[kept] + 1,
        left_out=dataset.left_out | left_out,
        notices=(*notices, *dataset.notices),
        reading=remembered_options(log, options),
    )
    return LogDataset(
        **vars(dataset),
        windows=windows.model_copy(update={"features": {name: windows.features[name] for name in names}}),
        starts=starts[kept],
        recordings=recordings[kept],
        subject=roles.subject.name if roles.subject else None,
    )


def _in_pieces(
    windows: Windows, stretches: Stretches, pieces: int | None, source: str
) -> tuple[np.ndarray, np.ndarray]:
    """Each window's start, and its piece of a recording. One that would share samples with two pieces is left out."""
    own, starts = windows.starts(stretches, source)
    _, recordings, counts = np.unique(stretches.recordings[own], return_inverse=True, return_counts=True)
    order, overlaps = recordings.argsort(kind="stable"), (windows.length - 1) // windows.hop
    numbers = np.empty_like(order)
    numbers[order] = np.arange(len(order)) - np.repeat(counts.cumsum() - counts, counts)
    pieces = pieces or (_PIECES_OF_ONE_RECORDING if len(counts) == 1 else 1)
    cuts = (counts // (2 * overlaps + 1)).clip(1, pieces)[recordings]
    piece, earlier = (places.clip(0) * cuts // counts[recordings] for places in (numbers, numbers - overlaps))
    return starts[piece == earlier], (recordings * pieces + piece)[piece == earlier]


def _of_windows(target: Column, summed_up: Callable[[Column], np.ndarray], rows: Iterator[np.ndarray]) -> Column:
    return replace(target, values=np.concatenate([summed_up(target.take(some)) for some in rows]))


def _mean(samples: Column) -> np.ndarray:
    """Of the samples that have a value, so that a target may be logged less often than the channels."""
    if samples.has_levels:  # This is refused, with a remedy, once the roles are assigned.
        return samples.values[-1]
    last = np.nan_to_num(samples.values[-1])  # A steady target keeps its exact value.
    with np.errstate(invalid="ignore"):
        return last + np.nansum(samples.values - last, axis=0) / (~samples.missing).sum(0)


def _commonest(samples: Column) -> np.ndarray:
    """A gap counts as a value too."""
    values = samples.values[-1].copy()
    for window in np.flatnonzero((samples.values != values).any(0)):
        found, counts = np.unique(samples.values[:, window], return_counts=True)
        values[window] = found[counts.argmax()]
    return values


def _notices(
    windows: Windows, roles: Roles, scalings: Mapping[str, object], stretches: Stretches, starts: np.ndarray
) -> Iterator[str]:
    recordings = len(np.unique(stretches.recordings))
    by = f" (by {some(map(quoted, windows.recording))})" if windows.recording else ""
    yield (
        f"The log has {counted(recordings, 'recording')}{by}, and gives {counted(len(starts), 'window')} of "
        f"{windows.length:,} samples. The channels are {some(map(quoted, windows.channels))}."
    )
    if gaps := len(stretches.starts) - recordings:
        yield f"Recordings break off at {counted(gaps, 'place')}, by a gap in time or an empty cell."
    if short := int(stretches.sizes[stretches.sizes < windows.length].sum()):
        yield f"Left out {counted(short, 'sample')} in stretches that are shorter than a window."
    if others := [
        name for name, why in roles.left_out.items() if why in ("steady", "counts up", "counts down", "not numbers")
    ]:
        yield f"Left out as no channel: {columns_named(others)}. To choose the channels, set `windows.channels`."
    if chosen := {name: own.scale for name, own in windows.channels.items() if name not in scalings and own.scale != 1}:
        listed = some(f"{quoted(name)} times {literal(scale).removesuffix('.0')}" for name, scale in chosen.items())
        yield f"A chip must give {listed}. If its sensor's integers differ, set `scaling`."

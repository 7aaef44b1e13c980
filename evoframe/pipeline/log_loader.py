"""Reading a table as a sensor's log, with the features that plugins offer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from evoframe import limits
from evoframe.api import Channel, Feature, Statistic
from evoframe.api.faults import bad_result, call
from evoframe.errors import UsageError
from evoframe.evaluation.leaks import refuse_restatements
from evoframe.preparation.logs.dataset import LogDataset, log_dataset
from evoframe.preparation.logs.statistics import signals_of
from evoframe.tables.messages import quoted
from evoframe.tables.options import ColumnName, DataOptions
from evoframe.tables.table import Table


def windows_of(
    log: Table,
    options: DataOptions,
    features: Sequence[Feature],
    key: ColumnName | None = None,
    is_in_time: bool = False,
) -> LogDataset:
    dataset = log_dataset(log, options, partial(offered, features), key, is_in_time)
    last = {column.name: column.take(dataset.row_numbers - 1) for column in log.columns}
    channels, targets = [last[name] for name in dataset.windows.channels], [last[c.name] for c in dataset.targets]
    if dataset.task == "regression" and not any(target.missing.any() for target in targets):
        refuse_restatements(replace(dataset, inputs=tuple(channels), targets=tuple(targets)), options)
    return dataset


def offered(features: Sequence[Feature], channels: Sequence[Channel], length: int) -> dict[str, Statistic]:
    """What two of them offer under different names is kept once."""
    found: dict[str, Statistic] = {}
    for feature in features:
        own = call(feature.offer, tuple(channels), length)
        is_valid = isinstance(own, Mapping) and all(isinstance(n, str) and isinstance(own[n], Statistic) for n in own)
        if not is_valid or not {s for s in signals_of(own.values()) if isinstance(s, Channel)} <= {*channels}:
            raise bad_result(feature.offer, own, "a dict of Statistics of the given channels, by name")
        if clashes := [name for name in own if found.get(name, own[name]) != own[name]]:
            raise UsageError(f"two features are named {quoted(clashes[0])}. Remove one from `features`.")
        found |= own
    limits.INPUTS.check(len(found))
    names = {statistic: name for name, statistic in reversed(found.items())}
    return {name: statistic for name, statistic in found.items() if names[statistic] == name}

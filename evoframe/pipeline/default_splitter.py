"""The splitter of an experiment that names none. It follows the table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from evoframe.api import Splitter
from evoframe.config.plan import ExperimentPlan, Plan
from evoframe.errors import UsageError
from evoframe.evaluation.copies import originals
from evoframe.evaluation.counts import summed_cells
from evoframe.evaluation.entities import possible_entities
from evoframe.evaluation.likeness import target_signals
from evoframe.evaluation.time_order import time_column
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.preparation.logs.roles import suggested_windows
from evoframe.store.inline_toml import toml_value
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import chosen_kinds
from evoframe.tables.messages import counted, literal, quoted
from evoframe.tables.options import DataOptions, WindowOptions
from evoframe.tables.table import Column

_SHUFFLED_FOLDS, _OTHER_FOLDS = 10, 5


class Choice(NamedTuple):
    splitter: dict[str, Any] | None  # as an experiment file writes it. None if only the user can know
    reason: str  # or the question for the user
    notices: tuple[str, ...] = ()


def with_default_splitter(plan: Plan, planned: ExperimentPlan, dataset: Dataset) -> tuple[ExperimentPlan, Dataset]:
    """As if the experiment had named it."""
    choice = default_splitter(dataset, planned.options.data)
    if choice.splitter is None:
        raise UsageError(choice.reason)
    options = planned.options.model_copy(update={"splitter": plan.component(Splitter, choice.splitter)})
    key = next((column for column in dataset.table.columns if column.name == choice.splitter.get("column")), None)
    return replace(planned, options=options), replace(dataset, key=key, notices=(*dataset.notices, *choice.notices))


def default_splitter(dataset: Dataset, options: DataOptions) -> Choice:
    if isinstance(dataset, LogDataset):
        return _by_recordings(dataset)
    distinct = np.unique(originals(dataset))
    pieces = len(distinct) if (cells := summed_cells(dataset)) is None else int(cells.max()) + 1
    shuffled = Choice({"use": "kfold", "k": min(_SHUFFLED_FOLDS, max(2, pieces))}, "each row is tested once")
    if dataset.task == "clustering":
        return shuffled
    if windows := suggested_windows(dataset.table, options):
        return _log_question(windows)
    signals = cache(partial(target_signals, dataset))
    date = time_column(dataset, signals)
    kinds = chosen_kinds(options, [column.name for column in dataset.table.columns], dataset.table.source)
    settled = {name for name, kind in kinds.items() if kind != "text"} | ({date.name} if date else set())
    settled |= {name for name, role in dataset.left_out.items() if role == "weight"}
    if entities := possible_entities(dataset, settled, distinct, signals):
        return _entity_question(entities, [name for name, kind in kinds.items() if kind == "nominal"])
    return _in_time(date) if date else shuffled


def _by_recordings(dataset: LogDataset) -> Choice:
    subject = next((column for column in dataset.table.columns if column.name == dataset.subject), None)
    if subject and not subject.missing.any() and (count := _values(subject)) > 1:
        reason = f"each fold is tested on other values of {quoted(subject.name)}"
        notice = f'As new users will be, {reason}. To test on the same ones, set `splitter = "kfold"`.'
        choice = Choice({"use": "grouped", "column": subject.name, "k": min(_OTHER_FOLDS, count)}, reason, (notice,))
        if not _mostly_unseen(dataset, subject.values):
            return choice
    if _mostly_unseen(dataset, dataset.recordings):
        cause = "Most classes have one recording, so a fold that keeps it whole could not both learn and test them."
        remedy = "Record them again or, for scores that hold only for these recordings, add this to `windows`:"
        return _asking([cause, remedy, f"  pieces = {_OTHER_FOLDS}"])
    folds = min(_OTHER_FOLDS, max(2, len(np.unique(dataset.recordings))))
    return Choice({"use": "kfold", "k": folds}, "each recording is tested once")


def _mostly_unseen(dataset: Dataset, groups: np.ndarray) -> bool:
    """Whether most classes lie within one group."""
    if dataset.task != "classification":
        return False
    alone = sum(np.ptp(groups[dataset.labels == label]) == 0 for label in range(len(dataset.classes)))
    return bool(2 * alone > len(dataset.classes))


def _log_question(windows: WindowOptions) -> Choice:
    return _asking(
        [
            "This looks like a sensor's log. Neighbouring samples are alike, so shuffled folds would flatter a model.",
            "To learn from its windows, add this line to the experiment's `data`:",
            f"  windows = {toml_value(windows.model_dump(exclude_defaults=True))}",
            "To learn from single rows, name a `splitter`.",
        ]
    )


def _values(column: Column) -> int:
    return len(np.unique(column.values[~column.missing]))


def _in_time(date: Column) -> Choice:
    reason = f"the rows follow {quoted(date.name)}, and neighbours have like targets"
    to_shuffle = 'If new rows will not come later than these, set `splitter = "kfold"`.'
    if gaps := int(date.missing.sum()):
        cause = f"Since {reason}, the folds must follow time. But it has a gap in {counted(gaps, 'row')}."
        return _asking([cause, f"Fill or remove the gaps. {to_shuffle}"])
    splitter = {"use": "time_series", "column": date.name, "k": min(_OTHER_FOLDS, _values(date) - 1)}
    notice = f"Each fold learns from the past and is tested on what follows, since {reason}. {to_shuffle}"
    return Choice(splitter, reason, (notice,))


def _asking(lines: Sequence[str]) -> Choice:
    return Choice(None, "\n".join(lines), tuple(lines))


def _entity_question(entities: Sequence[Column], nominal: Sequence[str]) -> Choice:
    first, count = entities[0], _values(entities[0])
    grouped = {"use": "grouped", "column": first.name} | ({"k": count} if count < _OTHER_FOLDS else {})
    lines = [
        f"{quoted(first.name)} has {counted(count, 'value')} that repeat, and rows that share one have like targets.",
        "If new rows will bring new values, as new patients do, add this line to the experiment:",
        f"  splitter = {toml_value(grouped)}",
        "If new rows will have these same values, as with a category, add this line to its `data`:",
        f"  nominal = {literal([*nominal, *(column.name for column in entities)])}",
    ]
    if quantities := [column.name for column in entities if column.kind == "numeric"]:
        lines.append(f"If {quoted(quantities[0])} is a quantity, list it in `numeric` instead.")
    return _asking(lines)

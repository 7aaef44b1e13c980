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
from evoframe.evaluation.entities import possible_entities
from evoframe.evaluation.likeness import target_signals
from evoframe.evaluation.time_order import time_column
from evoframe.store.inline_toml import toml_value
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import chosen_kinds
from evoframe.tables.messages import counted, literal, quoted
from evoframe.tables.options import DataOptions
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
    distinct = np.unique(originals(dataset))
    shuffled = Choice({"use": "kfold", "k": min(_SHUFFLED_FOLDS, max(2, len(distinct)))}, "each row is tested once")
    if dataset.task == "clustering":
        return shuffled
    signals = cache(partial(target_signals, dataset))
    date = time_column(dataset, signals)
    kinds = chosen_kinds(options, [column.name for column in dataset.table.columns], dataset.table.source)
    settled = {name for name, kind in kinds.items() if kind != "text"} | ({date.name} if date else set())
    settled |= {name for name, role in dataset.left_out.items() if role == "weight"}
    if entities := possible_entities(dataset, settled, distinct, signals):
        return _entity_question(entities, [name for name, kind in kinds.items() if kind == "nominal"])
    return _in_time(date) if date else shuffled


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

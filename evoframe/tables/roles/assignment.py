"""Which columns are targets, which are inputs, and which are left out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.columns.categories import with_plain_levels
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import chosen_kinds, find_column
from evoframe.tables.messages import columns_named, counted, numbered, quoted, some
from evoframe.tables.options import ColumnName, DataOptions
from evoframe.tables.remembered_options import remembered_options
from evoframe.tables.roles.exposures import exposed_rows
from evoframe.tables.roles.gap_codes import refuse_gap_codes
from evoframe.tables.roles.row_weights import table_weights
from evoframe.tables.roles.target_task import choose_positive, infer_task, settle_targets
from evoframe.tables.roles.useless_inputs import (
    IDENTIFIER,
    extreme_sizes,
    kind_that_keeps,
    left_out_notices,
    no_inputs_message,
    refuse_doubtful_identifiers,
    useless_columns,
)
from evoframe.tables.table import Column, Table

_FEWEST_ROWS = 2


def assign_roles(
    table: Table, options: DataOptions, key: ColumnName | None = None, key_is_input: bool = False
) -> Dataset:
    """`key` is the column that the splitter reads."""
    source, names = table.source, [column.name for column in table.columns]
    kinds = chosen_kinds(options, names, source)
    target_places = [find_column(name, names, f"{source}: target") for name in options.target]
    key_place = None if key is None else find_column(key, names, f"{source}: the splitter's column")
    left_out = {names[find_column(name, names, f"{source}: drop")]: "dropped" for name in options.drop}
    for place in target_places:
        if place == key_place or names[place] in left_out or target_places.count(place) > 1:
            clash = "in `drop`" if names[place] in left_out else "listed twice"
            clash = "the splitter's column" if place == key_place else clash
            raise UsageError(f"{source}: the target {quoted(names[place])} is also {clash}.")
    if key_place is not None and not key_is_input:
        left_out[names[key_place]] = "read by the splitter"
    places = {}
    for role, wanted in {"weight": options.weight, "exposure": options.exposure}.items():
        if wanted is not None:
            places[role] = place = find_column(wanted, names, f"{source}: {role}")
            if place in target_places:
                raise UsageError(f"{source}: the target {quoted(names[place])} is also the `{role}`.")
            left_out[names[place]] = role

    notices = list(table.notices)
    targets = [table.columns[place] for place in target_places]
    task = options.task or ("regression" if "exposure" in places else None)  # Counts would pass for classes.
    if task is None:
        task, notice = infer_task(targets, said_numeric=any(kinds.get(target.name) == "numeric" for target in targets))
        notices.append(notice)
    elif task != "clustering" and not targets:
        raise UsageError(f"{source}: {task} needs a `target`. The columns are {some(map(quoted, names))}.")

    rows = _rows_with_targets(table, [] if task == "clustering" else targets, notices)
    if "exposure" in places:
        if task != "regression":
            raise UsageError(f"{source}: `exposure` is for regression, not {task}.")
        rows = exposed_rows(table, table.columns[places["exposure"]], rows, notices)
    rows, weights = _rows_with_weight(
        table, table.columns[places["weight"]] if "weight" in places else None, rows, notices
    )
    if len(rows) < len(table):
        columns = tuple(column.take(rows) for column in table.columns)
        table = replace(table, columns=columns, lines=table.lines[rows], weights=None)
    settled = settle_targets([table.columns[place] for place in target_places], task, source)
    positive = choose_positive(settled[0] if task == "classification" else None, options, source)
    if positive is not None and options.positive is None:
        notices.append(f"The positive class is {quoted(positive)}. Set `positive` to choose the other.")

    others = [column for place, column in enumerate(table.columns) if place not in target_places]
    useless = useless_columns([column for column in others if column.name not in left_out], kinds)
    refuse_doubtful_identifiers(
        [column for column in others if useless.get(column.name) == IDENTIFIER], settled, source
    )
    left_out |= useless
    remedies = {column.name: kind_that_keeps(column, useless.get(column.name), kinds) for column in others}
    notices += left_out_notices(useless, remedies)
    inputs = tuple(with_plain_levels(column, options.letter_case) for column in others if column.name not in left_out)
    if not inputs:
        raise UsageError(no_inputs_message(table, left_out, remedies))
    refuse_gap_codes([column for column in (*settled, *inputs) if column.name not in kinds], options, source)
    notices += extreme_sizes(inputs)
    key_column = None if key_place is None else table.columns[key_place]
    exposure = table.columns[places["exposure"]] if "exposure" in places else None
    reading = remembered_options(table, options)
    return Dataset(
        table,
        task,
        inputs,
        settled,
        rows + 1,
        left_out,
        key_column,
        positive,
        tuple(notices),
        reading,
        weights,
        exposure,
    )


def _rows_with_targets(table: Table, targets: Sequence[Column], notices: list[str]) -> np.ndarray:
    lacking = np.zeros(len(table), bool)
    for target in targets:
        if target.missing.all():
            raise UsageError(
                f"{table.source}: the target {quoted(target.name)} is empty in every row. If it holds words that were "
                'taken for gaps, such as "NA" and "None", list only the true gaps in `missing`, as in missing = ["?"].'
            )
        lacking |= target.missing
    if lacking.any():
        lines = numbered("line", table.lines[lacking])
        notices.append(f"Left out {counted(int(lacking.sum()), 'row')} without a target: {lines}.")
    rows = np.flatnonzero(~lacking)
    if len(rows) < _FEWEST_ROWS:
        found = counted(len(rows), "row") + (" with a target" if lacking.any() else "")
        raise UsageError(f"{table.source} has {found}: too few to learn from.")
    return rows


def _rows_with_weight(
    table: Table, column: Column | None, rows: np.ndarray, notices: list[str]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of these rows that count, and their weights."""
    if (weights := table_weights(table, column, rows)) is None:
        return rows, None
    origins = [columns_named([column.name])] if column else []
    origins += [] if table.weights is None else ["the file's own weights"]
    notices.append(f"Training and scores weigh the rows by {' times '.join(origins)}.")
    if len(idle := rows[weights == 0]):
        notices.append(f"Left out {counted(len(idle), 'row')} of weight 0: {numbered('line', table.lines[idle])}.")
    if len(rows) - len(idle) < _FEWEST_ROWS:
        raise UsageError(f"{table.source} has 1 row with a weight above 0: too few to learn from.")
    return rows[weights > 0], weights[weights > 0]

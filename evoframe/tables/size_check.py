"""Refusing a table that is too large, as soon as its first rows show it."""

from collections.abc import Sequence

import numpy as np

from evoframe import limits
from evoframe.tables.layout.column_names import distinct_names, places_of
from evoframe.tables.options import ColumnName, DataOptions, ReadOptions
from evoframe.tables.roles.useless_inputs import why_useless
from evoframe.tables.table import Column, Table

_ROWS_WEIGHED = 30


class TrainingOptions(DataOptions):
    """For a table that is read to be learnt from. One that is only shown or predicted may have any width."""

    key: ColumnName | None = None
    """The column that the splitter reads."""


def check_size(names: Sequence[str], top: Sequence[Sequence[object]], rows: int, options: ReadOptions) -> None:
    """Refuse a table that is over a limit, given its first rows' cells and the number of all its rows."""
    names = distinct_names(options.names or names)
    places = _candidates(names, options)
    limits.CELLS.check(rows * len(places))
    if isinstance(options, TrainingOptions) and len(places) > limits.INPUTS.most:
        # The very first rows may be titles and the header.
        body = [row for row in top[len(top) // 10 :] if len(row) == len(names)]
        _check_inputs([_sample_column(names[place], body, place) for place in places if body])


def check_columns(table: Table, options: TrainingOptions) -> None:
    """For the tables that their reader did not refuse."""
    if len(table.columns) > limits.INPUTS.most:
        places = _candidates([column.name for column in table.columns], options)
        _check_inputs([table.columns[place] for place in places], table.source)


def _check_inputs(columns: Sequence[Column], source: str = "") -> None:
    """Each column that is not left out makes one input at least."""
    limits.INPUTS.check(sum(not why_useless(column, kind_was_set=False) for column in columns), source)


def _candidates(names: Sequence[str], options: ReadOptions) -> list[int]:
    """The columns that the options leave as inputs."""
    aside = [*options.text, *((*options.target, *options.drop) if isinstance(options, DataOptions) else ())]
    if isinstance(options, TrainingOptions) and options.key is not None:
        aside.append(options.key)
    if isinstance(options, DataOptions):
        aside += [name for name in (options.weight, options.exposure) if name is not None]
    exact, places = {name: place for place, name in enumerate(names)}, set(range(len(names)))
    for wanted in aside:
        if wanted in exact:
            places.discard(exact[str(wanted)])
        elif found := places_of(wanted, names):
            places -= {*found}
        else:  # these are not the table's names, or the option is a mistake that has a message of its own
            return []
    return sorted(places)


def _sample_column(name: str, rows: Sequence[Sequence[object]], place: int) -> Column:
    """A few cells of a column, with any rare values from the other rows."""
    texts = [str(row[place]) for row in rows[-_ROWS_WEIGHED:]]
    if len(set(texts)) == 1:
        texts += {str(row[place]) for row in rows}
    try:
        return Column(name, "numeric", np.array([float(text.replace(",", ".")) for text in texts]))
    except ValueError:
        levels = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        kind = "nominal" if len(levels) < len(texts) else "text"
        return Column(name, kind, np.array([levels[text] for text in texts]), tuple(levels))  # type: ignore[arg-type]

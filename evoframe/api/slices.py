"""Predict a table a slice of rows at a time, and from only the inputs that the network reads."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from evoframe.errors import UsageError
from evoframe.networks import Ensemble, Network, RbfNetwork
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.preparation.inputs import Preparation
from evoframe.tables.table import Table

_CELLS_AT_ONCE = 1 << 23
_FEWEST_ROWS = 1024


def predicted_slices(predictor: Any, table: Table, preparation: Preparation) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The inputs that were computed for each slice, and its outputs."""
    narrow, preparation = without_unread_inputs(predictor, preparation)
    centres = len(predictor.layer.centres) if isinstance(predictor, RbfNetwork) else 0
    step = max(_FEWEST_ROWS, _CELLS_AT_ONCE // max(1, len(preparation.inputs), len(preparation.names), centres))
    columns = {column.name: column for column in table.columns}
    for start in range(0, max(1, len(table)), step):
        rows = np.arange(start, min(start + step, len(table)))
        refuse_overflow(table, inputs := preparation.apply(columns, rows), start)
        if isinstance(predictor, RoundedNetwork):
            yield inputs, predictor.predict_columns(table.columns, rows)
        else:
            yield inputs, narrow.predict(inputs)


def outputs_of(predictor: Any, table: Table, preparation: Preparation) -> np.ndarray:
    return np.concatenate([outputs for _, outputs in predicted_slices(predictor, table, preparation)])


def columns_needed(predictor: Any, preparation: Preparation) -> list[str]:
    return list(without_unread_inputs(predictor, preparation)[1].columns)


def refuse_overflow(table: Table, numbers: np.ndarray, first_row: int = 0) -> None:
    if not (finite := np.isfinite(numbers).all(1)).all():
        raise UsageError(
            f"{table.source}: the model's numbers overflow for row {first_row + finite.argmin() + 1}. "
            "Either a value there is far beyond those of training, or the model is damaged."
        )


def without_unread_inputs(predictor: Any, preparation: Preparation) -> tuple[Any, Preparation]:
    """A reducer reads all of its inputs, and so does a predictor that is no graph."""
    if preparation.matrix or not isinstance(predictor, Network | Ensemble):
        return predictor, preparation
    graphs, count = predictor.members if isinstance(predictor, Ensemble) else (predictor,), len(preparation.inputs)
    is_read = np.any([graph.topology.mask[:, :count].any(0) for graph in graphs], axis=0)
    if is_read.all():
        return predictor, preparation

    def narrowed(graph: Network) -> Network:
        sources = np.concatenate([is_read, np.ones(graph.topology.hidden, bool)])
        return Network(replace(graph.topology, mask=graph.topology.mask[:, sources]), graph.weights)

    inputs = tuple(compress(preparation.inputs, is_read))
    columns = {item.column: preparation.columns[item.column] for item in inputs}
    narrow = Ensemble(tuple(map(narrowed, graphs))) if isinstance(predictor, Ensemble) else narrowed(predictor)
    return narrow, preparation.model_copy(update={"inputs": inputs, "columns": columns})

"""Predict a table a slice of rows at a time, and from only the inputs that the network reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from evoframe.errors import UsageError
from evoframe.kernels.blocks import aligned_zeros, block_count, pack_input, unpack
from evoframe.kernels.lanes import WIDTH
from evoframe.networks import Ensemble, Network, RbfNetwork
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.matrices import ROWS_AT_ONCE
from evoframe.preparation.inputs import Input, Preparation
from evoframe.tables.table import LARGEST_INPUT, Table

_CELLS_AT_ONCE = 1 << 23
_FEWEST_ROWS = 1024
_LIMIT = np.float32(LARGEST_INPUT)


def predicted_slices(predictor: Any, table: Table, preparation: Preparation) -> Iterator[tuple[Any, np.ndarray]]:
    """The inputs of each slice, unless a graph took them in its own layout, and its outputs."""
    narrow, preparation = without_unread_inputs(predictor, preparation)
    centres = len(predictor.layer.centres) if isinstance(predictor, RbfNetwork) else 0
    step = max(_FEWEST_ROWS, _CELLS_AT_ONCE // max(1, len(preparation.inputs), len(preparation.names), centres))
    columns = {column.name: column for column in table.columns}
    if type(predictor) in (Network, Ensemble) and not preparation.matrix and len(table) > _FEWEST_ROWS:
        for cells, count in _blocks(table, preparation, min(step, ROWS_AT_ONCE)):
            yield None, narrow._of_blocks(cells, count)
        return
    for start in range(0, max(1, len(table)), step):
        rows = np.arange(start, min(start + step, len(table)))
        refuse_overflow(table, inputs := preparation.apply(columns, rows), start)
        if isinstance(predictor, RoundedNetwork):
            yield inputs, predictor.predict_columns(table.columns, rows)
        else:
            yield inputs, narrow.predict(inputs)


def _blocks(table: Table, preparation: Preparation, step: int) -> Iterator[tuple[np.ndarray, int]]:
    """Each slice's inputs and its number of rows. They go straight to the kernels' layout, which spares two copies."""
    columns, stride = {column.name: column for column in table.columns}, len(preparation.inputs) * WIDTH
    read, buffer = preparation.reader(columns), aligned_zeros(block_count(min(step, len(table))) * stride)
    inputs = [(item, np.array(ramp, float)) for item, ramp in map(Input.without_ramp, preparation.inputs)]
    for start in range(0, len(table), step):
        end, are_numbers = min(start + step, len(table)), True
        cells = buffer[: block_count(end - start) * stride]
        with np.errstate(over="ignore"):
            for place, ((item, ramp), raw) in enumerate(zip(inputs, read(slice(start, end)), strict=True)):
                values = np.ascontiguousarray(item.transformed(raw), float).view()
                values.flags.writeable = False  # as a frame's own are, so that the kernel compiles once
                are_numbers &= pack_input(values, ramp, _LIMIT, cells[place * WIDTH :], stride)
        if not are_numbers:
            refuse_overflow(table, unpack(cells, end - start, len(inputs)), start)
        yield cells, end - start


def joined(parts: Iterable[Sequence[np.ndarray]], rows: int) -> list[np.ndarray]:
    """Concatenate the parts' first arrays, their second and so on, while holding only one part."""
    wholes, done = list[np.ndarray](), 0
    for arrays in parts:
        wholes = wholes or [np.empty((rows, *array.shape[1:]), array.dtype) for array in arrays]
        for whole, array in zip(wholes, arrays, strict=True):
            whole[done : done + len(array)] = array
        done += len(arrays[0])
    return wholes


def outputs_of(predictor: Any, table: Table, preparation: Preparation) -> np.ndarray:
    return np.concatenate([outputs for _, outputs in predicted_slices(predictor, table, preparation)])


def columns_needed(predictor: Any, preparation: Preparation) -> list[str]:
    return list(without_unread_inputs(predictor, preparation)[1].columns)


def refuse_overflow(table: Table, numbers: np.ndarray, first_row: int = 0) -> None:
    if not (finite := np.isfinite(numbers)).all():
        raise UsageError(
            f"{table.source}: the model's numbers overflow for row {first_row + finite.all(1).argmin() + 1}. "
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

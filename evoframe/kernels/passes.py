"""The forward and backward pass of one feed-forward graph over one block of rows.

Units are numbered bias, inputs, hidden, outputs, and read only from lower numbers. Each
unit holds one vector of WIDTH rows, so a connection costs one fused multiply-add in each
pass whatever the graph's shape, and a missing connection costs nothing.

Four neighbours with the same wiring, as in a dense layer, form a tile. Their connections are
interleaved, and each vector that is loaded serves all four. The arithmetic is the same.
"""

from typing import NamedTuple

import numpy as np

from evoframe.kernels.activations import SOFTMAX, activate, through
from evoframe.kernels.jit import inlined, kernel
from evoframe.kernels.lanes import (
    FOLD,
    STRIP,
    WIDTH,
    begin_dot,
    exp,
    finish_dots,
    fma,
    fma_strip,
    load,
    load_strip,
    maximum,
    splat,
    store,
    store_strip,
    zero_strip,
)

TILE = 4
_RING = 4 * FOLD  # unfinished dot products: so few that they never leave the fastest cache
PARTIALS = _RING * FOLD


class Graph(NamedTuple):
    """Offsets are WIDTH times a number. Unsigned indices skip Numba's wrap-around test."""

    hidden: int
    outputs: int
    output: int  # the outputs' activation. The loss is cross-entropy for SOFTMAX and LOGISTIC, else squared error
    activation: np.ndarray  # [hidden + outputs]
    curves: np.ndarray  # [curve, cell] the activations that are not compiled
    seat: np.ndarray  # [hidden + outputs] from 1 to TILE in a tile, else 0
    column: np.ndarray  # [input] the offset of its column in a block; unused columns are never read
    first: np.ndarray  # [hidden + outputs + 1] each unit's first incoming connection
    source: np.ndarray  # [connection] the offset of the unit that it leaves
    first_out: np.ndarray  # [hidden + 1] each unit's first entry in the next two
    outgoing: np.ndarray  # the connections that leave hidden units
    target: np.ndarray  # the offsets of the units that those enter
    order: np.ndarray  # [connection] its place among the topology's weights


@inlined
def _softmax(values: np.ndarray, start: int, end: int) -> None:
    top, norm = load(values, start), splat(0.0)
    for at in range(start + WIDTH, end, WIDTH):
        top = maximum(top, load(values, at))
    for at in range(start, end, WIDTH):
        share = exp(maximum(splat(-30.0), load(values, at) - top))
        store(values, at, share)
        norm = norm + share
    scale = splat(1.0) / norm
    for at in range(start, end, WIDTH):
        store(values, at, load(values, at) * scale)


@inlined
def _sum_tile(
    weights: np.ndarray, picks: np.ndarray | None, offsets: np.ndarray, span: tuple, cells: np.ndarray, at: int
) -> None:
    """Store at `at` the four sums of weights[picks[k]] * cells[offsets[k]] over a span of interleaved entries."""
    for lane in range(0, WIDTH, STRIP):
        a = b = c = d = zero_strip()
        for k in range(span[0], span[1], TILE):
            shared, first = load_strip(cells, lane + offsets[np.uint64(k)]), np.uint64(k)
            a = fma_strip(_weight(weights, picks, first), shared, a)
            b = fma_strip(_weight(weights, picks, first + np.uint64(1)), shared, b)
            c = fma_strip(_weight(weights, picks, first + np.uint64(2)), shared, c)
            d = fma_strip(_weight(weights, picks, first + np.uint64(3)), shared, d)
        store_strip(cells, at + lane, a)
        store_strip(cells, at + lane + WIDTH, b)
        store_strip(cells, at + lane + 2 * WIDTH, c)
        store_strip(cells, at + lane + 3 * WIDTH, d)


@inlined
def _weight(weights: np.ndarray, picks: np.ndarray | None, k: np.uint64) -> float:
    return weights[k] if picks is None else weights[picks[k]]


@inlined
def forward(
    graph: Graph, weights: np.ndarray, cells: np.ndarray, block: int, values: np.ndarray, slopes: np.ndarray
) -> int:
    """Fill `values` and `slopes` from the block that starts at cell `block`, and return the offset of the outputs."""
    for place in range(len(graph.column)):
        store(values, (1 + place) * WIDTH, load(cells, block + graph.column[place]))
    at = (1 + len(graph.column)) * WIDTH
    for unit in range(graph.hidden + graph.outputs):
        bias = graph.first[unit]
        if graph.seat[unit]:
            if graph.seat[unit] == 1:
                _sum_tile(weights, None, graph.source, (bias, graph.first[unit + TILE]), values, at)
            value = load(values, at)
        else:
            value = splat(weights[bias])
            for k in range(bias + np.uint32(1), np.uint64(graph.first[unit + 1])):
                value = fma(splat(weights[k]), load(values, graph.source[k]), value)
        activate(graph.activation[unit], value, graph.curves, values, slopes, at)
        at += WIDTH
    outputs = at - graph.outputs * WIDTH
    if graph.output == SOFTMAX:
        _softmax(values, outputs, at)
    return outputs


@inlined
def backward(graph: Graph, weights: np.ndarray, values: np.ndarray, slopes: np.ndarray, deltas: np.ndarray) -> None:
    """Turn the outputs' entries of `deltas`, actual minus desired, into every unit's share of the loss."""
    start = (1 + len(graph.column)) * WIDTH
    for unit in range(graph.hidden + graph.outputs - 1, -1, -1):
        at = start + unit * WIDTH
        if unit < graph.hidden and graph.seat[unit] == TILE:
            span = graph.first_out[unit + 1 - TILE], graph.first_out[unit + 1]
            _sum_tile(weights, graph.outgoing, graph.target, span, deltas, at - (TILE - 1) * WIDTH)
        if unit < graph.hidden and not graph.seat[unit]:
            delta = splat(0.0)
            for k in range(graph.first_out[unit], graph.first_out[unit + 1]):
                delta = fma(splat(weights[graph.outgoing[k]]), load(deltas, graph.target[k]), delta)
        else:
            delta = load(deltas, at)
        store(deltas, at, through(graph.activation[unit], delta, values, slopes, at))


@inlined
def add_gradient(graph: Graph, values: np.ndarray, deltas: np.ndarray, partials: np.ndarray, sums: np.ndarray) -> None:
    """A connection's gradient is a dot product over the rows. They are begun one by one and finished FOLD at once.

    A group is finished only when the next has been begun, so that its loads do not wait for its stores.
    """
    start = (1 + len(graph.column)) * WIDTH
    for unit in range(graph.hidden + graph.outputs):
        at = start + unit * WIDTH
        if not graph.seat[unit]:
            delta = load(deltas, at)  # Shared with a tile's branch, it would be spilled to the stack for both.
            for k in range(graph.first[unit], graph.first[unit + 1]):
                begin_dot(partials, k % _RING * FOLD, delta, load(values, graph.source[k]))
                if k % FOLD == FOLD - 1 and k >= FOLD:
                    _finish(partials, sums, k - FOLD)
        elif graph.seat[unit] == 1:
            a, b = load(deltas, at), load(deltas, at + WIDTH)
            c, d = load(deltas, at + 2 * WIDTH), load(deltas, at + 3 * WIDTH)
            for k in range(graph.first[unit], graph.first[unit + TILE], TILE):
                shared = load(values, graph.source[np.uint64(k)])
                begin_dot(partials, k % _RING * FOLD, a, shared)
                begin_dot(partials, (k + 1) % _RING * FOLD, b, shared)
                begin_dot(partials, (k + 2) % _RING * FOLD, c, shared)
                begin_dot(partials, (k + 3) % _RING * FOLD, d, shared)
                if k % FOLD >= FOLD - TILE and k >= FOLD:
                    _finish(partials, sums, k - FOLD)
    count = len(graph.source)
    if count >= FOLD:
        _finish(partials, sums, count - FOLD)
    for k in range(count, (count // FOLD + 1) * FOLD):
        begin_dot(partials, k % _RING * FOLD, splat(0.0), splat(0.0))
    _finish(partials, sums, count)


@inlined
def _finish(partials: np.ndarray, sums: np.ndarray, connection: int) -> None:
    first = connection - connection % FOLD
    finish_dots(partials, first % _RING * FOLD, sums, first)


@kernel
def predict(
    graph: Graph, weights: np.ndarray, cells: np.ndarray, values: np.ndarray, slopes: np.ndarray, results: np.ndarray
) -> None:
    blocks = len(results) // (graph.outputs * WIDTH)
    for block in range(blocks):
        outputs = forward(graph, weights, cells, block * (len(cells) // blocks), values, slopes)
        for at in range(0, graph.outputs * WIDTH, WIDTH):
            store(results, block * graph.outputs * WIDTH + at, load(values, outputs + at))

"""Walk a connection matrix, bool[hidden + outputs, inputs + hidden]. A search does this for every genome."""

import numpy as np

from evoframe.kernels.jit import inlined, kernel
from evoframe.kernels.lanes import WIDTH
from evoframe.kernels.passes import TILE, Graph


@kernel
def mark_live(mask: np.ndarray, live: np.ndarray, must_be_fed: bool) -> int:
    """Mark the hidden units with a path to an output, and if asked, from an input. Return the weights that remain."""
    hidden, count = len(live), 0
    inputs = mask.shape[1] - hidden
    for unit in range(len(mask) - 1, -1, -1):
        if unit >= hidden or live[unit]:
            for source in range(min(unit, hidden)):
                live[source] |= mask[unit, inputs + source]
    for unit in range(len(mask)):
        if unit >= hidden or live[unit]:
            reads = 0
            for source in range(inputs):
                reads += mask[unit, source]
            for source in range(min(unit, hidden)):
                reads += mask[unit, inputs + source] & live[source]
            if must_be_fed and unit < hidden and not reads:
                live[unit] = False
            else:
                count += 1 + reads
    return count


@kernel
def mark_weights(mask: np.ndarray, live: np.ndarray, cells: np.ndarray) -> None:
    """Fill cells[hidden + outputs, bias + inputs + hidden] with what is left of the mask without the dead units."""
    inputs = mask.shape[1] - len(live)
    for unit in range(len(mask)):
        if unit >= len(live) or live[unit]:
            cells[unit, 0] = True
            for source in range(mask.shape[1]):
                cells[unit, 1 + source] = mask[unit, source] and (source < inputs or live[source - inputs])


@inlined
def _are_alike(mask: np.ndarray, hidden: int, a: int, b: int) -> bool:
    """Whether two units have the same sources and the same readers."""
    if (a < hidden) != (b < hidden):
        return False
    inputs, alike = mask.shape[1] - hidden, True
    for source in range(mask.shape[1]):
        alike &= mask[a, source] == mask[b, source]
    for reader in range(len(mask) if alike and a < hidden else 0):
        alike &= mask[reader, inputs + a] == mask[reader, inputs + b]
    return alike


@inlined
def _seat_tiles(mask: np.ndarray, hidden: int, seat: np.ndarray) -> None:
    run = 0
    for unit in range(len(mask)):
        run = run + 1 if run and _are_alike(mask, hidden, unit - 1, unit) else 1
        if run == TILE:
            for place in range(TILE):
                seat[unit - place] = TILE - place
            run = 0


@inlined
def _slot(first: np.ndarray, seat: np.ndarray, unit: int, entry: int) -> int:
    """Where a unit's entry goes in a list in which the units of a tile take turns."""
    behind = np.int64(seat[unit]) - 1
    return first[unit] + entry if behind < 0 else first[unit - behind] + entry * TILE + behind


@kernel
def list_connections(mask: np.ndarray, sources: np.ndarray, graph: Graph, listed: np.ndarray) -> None:
    """Fill the graph's lists. `sources` are the mask's columns that the graph keeps, in its order."""
    inputs = len(graph.column)
    _seat_tiles(mask, graph.hidden, graph.seat)
    for unit in range(len(mask)):
        reads = 1
        for source in range(mask.shape[1]):
            reads += mask[unit, source]
        graph.first[unit + 1] = graph.first[unit] + reads
    for source in range(graph.hidden):
        readers = 0
        for unit in range(len(mask)):
            readers += mask[unit, sources[inputs + source]]
        graph.first_out[source + 1] = graph.first_out[source] + readers
    for unit in range(len(mask)):
        entry = 0
        for place in range(-1, len(sources)):  # the bias first
            if place < 0 or mask[unit, sources[place]]:
                k = _slot(graph.first, graph.seat, unit, entry)
                graph.source[k], graph.order[k] = (1 + place) * WIDTH, graph.first[unit] + entry
                entry += 1
                if place >= inputs:
                    source = place - inputs
                    out = _slot(graph.first_out, graph.seat, source, listed[source])
                    graph.outgoing[out], graph.target[out] = k, (1 + inputs + unit) * WIDTH
                    listed[source] += 1

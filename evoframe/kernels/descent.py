"""The fitness loop: train one graph several times by gradient descent, with early stopping."""

from typing import NamedTuple

import numpy as np

from evoframe.kernels.activations import LOGISTIC, ROUNDER
from evoframe.kernels.jit import called, expanded, inlined, kernel
from evoframe.kernels.lanes import (
    WIDTH,
    call_address,
    flush,
    fma,
    if_less,
    is_raised,
    lane_numbers,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    total,
)
from evoframe.kernels.passes import Graph, add_gradient, backward, forward

_ROWS_TO_MEASURE = 1024  # a short training must not end with a pass over all the rows
LOSS_LINES = 5
ADAM_MEMORY = 0.99
ADAM_EPSILON = 1e-8
WARM_UP = 30  # steps: Adam's first ones are as long for every weight, which would wreck inherited ones


class Blocks(NamedTuple):
    """A block's columns are the inputs, the desired outputs and the row weights, which are 0 past the last row."""

    cells: np.ndarray
    stride: int  # cells in a block
    parts: np.ndarray  # [split, training or validation, first block or rows]
    loss: int = 0  # the address of a plugin's loss, from `networks.compiled_loss`; with 0 the outputs decide the loss
    loss_cells: np.ndarray = np.zeros(0)  # [block, output, LOSS_LINES, WIDTH] flat: what it needs to know of the rows


class Plan(NamedTuple):
    adam: bool
    epochs: int
    learning_rate: float
    momentum: float
    weight_decay: float
    lasso: float
    label_smoothing: float
    batch_size: int
    patience: int
    averaging: float
    steps: int  # in an epoch; 0 is one pass over the rows
    annealing: bool
    rounds: bool  # The passes see the weights on their grid, and the steps move the unrounded ones.
    has_signs: bool


class Scratch(NamedTuple):
    """Arrays by connection are padded with zeros to whole vectors."""

    values: np.ndarray  # [unit * WIDTH], with ones for the bias
    slopes: np.ndarray  # [unit * WIDTH]
    deltas: np.ndarray  # [unit * WIDTH]
    partials: np.ndarray  # [PARTIALS]
    decays: np.ndarray  # [connection] 0 for a bias, else 1
    grid: np.ndarray  # [connection] its step, or 0
    limits: np.ndarray  # [connection] of its size, if it has a step
    signs: np.ndarray  # [connection] A weight stops at 0 rather than take the other sign. 0 leaves it free.
    weights: np.ndarray
    gradient: np.ndarray
    mean: np.ndarray  # the gradient's running mean, or the velocity
    square: np.ndarray
    average: np.ndarray  # the weights' running mean, or their rounding: what is validated and kept
    kept: np.ndarray
    order: np.ndarray  # [batch]


class Replicates(NamedTuple):
    splits: np.ndarray  # [replicate]
    seeds: np.ndarray  # [replicate] for the first weights and the order of batches
    weights: np.ndarray  # [replicate, connection] in the topology's order: the first ones or NaN, then the kept ones
    curves: np.ndarray  # [replicate, epoch, training or validation]
    errors: np.ndarray  # [replicate, training or validation] of the kept weights; left alone on divergence
    epochs: np.ndarray  # [replicate, kept or run]


@inlined
def _next_random(state: np.uint64) -> np.uint64:
    """A linear congruential generator: only its high bits are used."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inlined
def _draw_weights(graph: Graph, weights: np.ndarray, state: np.uint64) -> np.uint64:
    """Replace each NaN: uniform, and scaled so that each unit's sum starts with a variance near 1."""
    for unit in range(graph.hidden + graph.outputs):
        span = np.sqrt(12 / (graph.first[unit + 1] - graph.first[unit]))
        for k in range(graph.first[unit], graph.first[unit + 1]):
            state = _next_random(state)
            if np.isnan(weights[k]):
                weights[k] = ((state >> np.uint64(40)) / 2**24 - 0.5) * span
    return state


@inlined
def _shuffle(order: np.ndarray, count: int, state: np.uint64) -> np.uint64:
    for last in range(count):
        state = _next_random(state)
        other = (state >> np.uint64(32)) * np.uint64(last + 1) >> np.uint64(32)
        order[last] = order[other]
        order[other] = last
    return state


@inlined
def _sweep(
    graph: Graph, weights: np.ndarray, blocks: Blocks, scratch: Scratch, span: tuple[int, int], smoothing: float
) -> float:
    """Return the weighted error of a span of rows, and add their gradient unless `smoothing` is NaN."""
    (start, end), learns = span, not np.isnan(smoothing)
    error, classes = splat(0.0), 2 if graph.output == LOGISTIC else graph.outputs
    for number in range(start // WIDTH, (end + WIDTH - 1) // WIDTH):
        block = number * blocks.stride
        desired = block + blocks.stride - (graph.outputs + 1) * WIDTH
        # A batch may begin or end inside a block: the rows outside it get no weight.
        weight = load(blocks.cells, desired + graph.outputs * WIDTH)
        weight = if_less(lane_numbers(), splat(start - number * WIDTH), splat(0.0), weight)
        weight = if_less(lane_numbers(), splat(end - number * WIDTH), weight, splat(0.0))
        outputs = forward(graph, weights, blocks.cells, block, scratch.values, scratch.slopes)
        for at in range(0, graph.outputs * WIDTH, WIDTH):
            if blocks.loss:
                own, facts = outputs + at, (blocks.loss_cells, (number * graph.outputs * WIDTH + at) * LOSS_LINES)
                # A linear output has no use for its slopes, so they take the rows' errors.
                call_address(blocks.loss, ((scratch.values, own), facts, (scratch.slopes, own), (scratch.deltas, own)))
                error = fma(if_less(splat(0.0), weight, load(scratch.slopes, own), weight), weight, error)
                store(scratch.deltas, own, if_less(splat(0.0), weight, load(scratch.deltas, own) * weight, weight))
                continue
            wanted = load(blocks.cells, desired + at)
            miss = load(scratch.values, outputs + at) - wanted
            error = fma(miss * weight, miss, error)
            if learns:
                miss = fma(splat(smoothing), wanted - splat(1 / classes), miss)
                store(scratch.deltas, outputs + at, miss * weight)
        if learns:
            backward(graph, weights, scratch.values, scratch.slopes, scratch.deltas)
            add_gradient(graph, scratch.values, scratch.deltas, scratch.partials, scratch.gradient)
    return total(error) * (classes // graph.outputs)  # a logistic output misses both its classes


@called
def _error(graph: Graph, weights: np.ndarray, blocks: Blocks, scratch: Scratch, start: int, rows: int) -> float:
    """One copy of the forward pass serves every measurement. A call is too dear for a batch, with so many arrays."""
    return _sweep(graph, weights, blocks, scratch, (start, start + rows), np.nan) / rows


@inlined
def _step(plan: Plan, scratch: Scratch, rate: float, scale: float, per_row: float, stride: float, blend: float) -> None:
    """Move the weights `stride` along the optimiser's direction, and clear the gradient."""
    for k in range(0, len(scratch.weights), WIDTH):
        weight, gradient = load(scratch.weights, k), load(scratch.gradient, k) * splat(scale)
        if plan.lasso:
            pull = if_less(weight, splat(0.0), splat(-plan.lasso * per_row), splat(plan.lasso * per_row))
            gradient = fma(pull, load(scratch.decays, k), gradient)
        gradient = flush(gradient)
        store(scratch.gradient, k, splat(0.0))
        direction = flush(fma(splat(plan.momentum), load(scratch.mean, k), gradient))
        store(scratch.mean, k, direction)
        if plan.adam:
            square = fma(splat(ADAM_MEMORY), load(scratch.square, k), fma(gradient, gradient, splat(ADAM_EPSILON**2)))
            store(scratch.square, k, square)
            direction = direction / sqrt(square)
        weight = weight * fma(splat(-rate * plan.weight_decay), load(scratch.decays, k), splat(1.0))
        weight = flush(fma(splat(-stride), direction, weight))
        if plan.has_signs:
            weight = if_less(weight * load(scratch.signs, k), splat(0.0), splat(0.0), weight)
        store(scratch.weights, k, weight)
        if plan.averaging:
            average = load(scratch.average, k)
            store(scratch.average, k, flush(fma(splat(blend), weight - average, average)))


@inlined
def _round(scratch: Scratch) -> None:
    for k in range(0, len(scratch.weights), WIDTH):
        weight, step, limit = load(scratch.weights, k), load(scratch.grid, k), load(scratch.limits, k)
        reach = fma(splat(0.49), step, limit)
        held = minimum(reach, maximum(splat(0.0) - reach, weight))
        rounded = (held / if_less(splat(0.0), step, step, splat(1.0)) + splat(ROUNDER) - splat(ROUNDER)) * step
        store(scratch.weights, k, if_less(splat(0.0), step, held, weight))
        store(scratch.average, k, if_less(splat(0.0), step, rounded, weight))


@inlined
def _has_diverged(scratch: Scratch) -> bool:
    """An overflowing second moment freezes the weights while they stay finite, so it counts too."""
    probe = splat(0.0)
    for k in range(0, len(scratch.weights), WIDTH):
        probe = fma(load(scratch.weights, k) + load(scratch.square, k), splat(0.0), probe)
    return total(probe) != 0.0


@expanded
def _train_once(
    graph: Graph, blocks: Blocks, plan: Plan, scratch: Scratch, runs: Replicates, run: int, stop: np.ndarray
) -> None:
    parts, count = blocks.parts[runs.splits[run]], len(graph.source)
    start, rows = parts[0, 0] * WIDTH, parts[0, 1]
    held, held_rows = parts[1, 0] * WIDTH, parts[1, 1]
    size = min(plan.batch_size, rows)
    batches = (rows + size - 1) // size
    length = plan.steps or batches
    current = scratch.average if plan.averaging or plan.rounds else scratch.weights
    seen_by_passes = scratch.average if plan.rounds else scratch.weights
    state = _draw_weights(graph, runs.weights[run], runs.seeds[run])
    for k in range(len(scratch.weights)):
        weight = runs.weights[run, graph.order[k]] if k < count else 0.0
        scratch.weights[k] = scratch.average[k] = 0.0 if weight * scratch.signs[k] < 0 else weight
        scratch.gradient[k] = scratch.mean[k] = scratch.square[k] = 0.0
    if plan.rounds:
        _round(scratch)
    steps, mean_mass, square_mass = 0, 0.0, 0.0
    best, kept = np.inf, 0
    for epoch in range(plan.epochs):
        error, seen = 0.0, 0
        for _ in range(length):
            if is_raised(stop):
                return
            if steps % batches == 0:
                state = _shuffle(scratch.order, batches, state)
            first = start + scratch.order[steps % batches] * size
            last = min(first + size, start + rows)
            error += _sweep(graph, seen_by_passes, blocks, scratch, (first, last), plan.label_smoothing)
            seen += last - first
            rate = plan.learning_rate
            if plan.annealing:
                rate *= min((steps + 1) / WARM_UP, 1 - steps / (length * plan.epochs))
            # Adam's moments are kept as sums; dividing by their mass makes them unbiased means.
            steps += 1
            mean_mass, square_mass = plan.momentum * mean_mass + 1, ADAM_MEMORY * square_mass + 1
            stride = rate * np.sqrt(square_mass) / mean_mass if plan.adam else rate
            _step(plan, scratch, rate, 1 / size, 1 / rows, stride, 1 / (1 + (steps - 1) * plan.averaging))
            if plan.rounds:
                _round(scratch)
        runs.epochs[run, 1] = epoch + 1
        runs.curves[run, epoch, 0] = error / seen
        if not error < np.inf or _has_diverged(scratch):
            return
        if held_rows:
            error = _error(graph, current, blocks, scratch, held, held_rows)
            runs.curves[run, epoch, 1] = error
        stopping = held_rows > 0 and plan.patience > 0
        if not stopping or error < best:
            best, kept = error, epoch + 1
            for k in range(0, count, WIDTH):
                store(scratch.kept, k, load(current, k))
        elif epoch + 1 - kept >= plan.patience:
            break
    if kept:
        for k in range(count):
            runs.weights[run, graph.order[k]] = scratch.kept[k]
        runs.epochs[run, 0] = kept
        sample = min(rows, _ROWS_TO_MEASURE) if plan.steps else rows
        runs.errors[run, 0] = _error(graph, scratch.kept, blocks, scratch, start, sample)
        runs.errors[run, 1] = best if held_rows else np.nan


@kernel
def train(graph: Graph, blocks: Blocks, plan: Plan, scratch: Scratch, runs: Replicates, stop: np.ndarray) -> None:
    for run in range(len(runs.splits)):
        _train_once(graph, blocks, plan, scratch, runs, run, stop)

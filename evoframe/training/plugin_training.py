"""Train a network with a plugin's optimizer. Its epochs are measured, kept and stopped as the kernel's are."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from evoframe import limits
from evoframe.api import Job, Optimizer
from evoframe.api.faults import bad_result, call, call_for
from evoframe.errors import Stopped
from evoframe.kernels.blocks import block_count
from evoframe.kernels.descent import Blocks
from evoframe.kernels.lanes import WIDTH
from evoframe.networks import Topology, Training
from evoframe.networks.backprop import StopFlag
from evoframe.networks.objective import Objective
from evoframe.networks.signs import weight_signs, with_signs

# A training that is counted in steps has more rows than an optimizer could pass over in each epoch.
_STEPS_FOR_AN_EPOCH, _LEAST_ROWS, _ROWS_FOR_A_WEIGHT = 6, 2048, 16


class _CutShortError(Stopped):
    """Raised through the optimizer, whose epoch may be long."""


def train_with(
    optimizer: Optimizer, job: Job, blocks: Blocks, starts: Sequence[tuple[int, int]], stop: StopFlag
) -> list[Training] | None:
    """Once for each (split, seed). None if `stop` cut it short."""
    try:
        with np.errstate(all="ignore"):
            return [_train_once(copy.deepcopy(optimizer), job, blocks, *start, stop) for start in starts]
    except _CutShortError:
        return None


def _train_once(optimizer: Optimizer, job: Job, blocks: Blocks, split: int, seed: int, stop: StopFlag) -> Training:
    topology, settings, rng = job.topology, job.backprop, np.random.default_rng(seed)
    (first, rows), (held, held_rows) = blocks.parts[split].tolist()
    lasso = settings.lasso / rows
    if settings.steps:
        epochs = min(ceil(settings.steps * settings.epochs / _STEPS_FOR_AN_EPOCH), limits.EPOCHS.most)
        settings = replace(settings, epochs=epochs, steps=0)
        some = min(rows, block_count(max(_LEAST_ROWS, _ROWS_FOR_A_WEIGHT * topology.connections)) * WIDTH)
        first, rows = first + int(rng.integers((rows - some) // WIDTH + 1)), some
    signs = weight_signs(topology, settings.trends, job.weights)
    seen = partial(_seen, topology, job._grid, signs, stop)
    objective = Objective(topology, settings, blocks, (first, rows), seen, lasso, signs)
    stops_early, curve, kept, best = held_rows and settings.patience, list[tuple[float, float]](), 0, np.inf
    weights = with_signs(_first_weights(topology, job.weights, rng), signs)
    for epoch, found in enumerate(map(seen, _epochs(optimizer, weights.copy(), objective, rng)), 1):
        training = objective.error(found, first, rows)
        validation = objective.error(found, held, held_rows) if held_rows else np.nan
        curve.append((training, validation))
        if training == np.inf:
            kept = 0
            break
        if not stops_early or validation < best:
            weights, best, kept = found, validation, epoch
        if epoch == settings.epochs or (stops_early and epoch - kept >= settings.patience):
            break
    errors = curve[kept - 1] if kept else (np.inf, np.inf)
    return Training(topology, weights.astype(np.float32), *errors, kept, np.array(curve, np.float32))


def _first_weights(topology: Topology, given: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """Fresh ones are drawn as the kernel draws them: each unit's sum starts with a variance near 1."""
    reads = topology.with_biases().sum(1)
    fresh = (rng.random(topology.connections) - 0.5) * np.sqrt(12 / reads).repeat(reads)
    return fresh if given is None else np.where(np.isnan(given), fresh, given)


def _seen(topology: Topology, grid: np.ndarray | None, signs: np.ndarray, stop: StopFlag, weights: Any) -> np.ndarray:
    """The passes see the weights with their signs, and on their grid. The kernel would draw a NaN afresh."""
    if stop.is_set():
        raise _CutShortError
    if (weights := np.array(weights, float)).shape != (topology.connections,):
        raise ValueError(f"the network has {topology.connections} weights, not an array of the shape {weights.shape}")
    if grid is not None:
        step, limit = grid
        weights = np.where(
            step > 0, np.round(weights.clip(-limit, limit) / np.where(step > 0, step, 1)) * step, weights
        )
    return np.where(np.isnan(weights), np.inf, with_signs(weights, signs))


def _epochs(optimizer: Optimizer, start: np.ndarray, objective: Objective, rng: np.random.Generator) -> Iterator[Any]:
    expected, shape = f"a generator that yields the {len(start)} weights after each epoch", start.shape
    if not isinstance(epochs := call(optimizer.train, start, objective, rng), Iterator):
        raise bad_result(optimizer.train, epochs, expected)

    def following() -> Any:
        return next(epochs, epochs)

    following.__qualname__ = optimizer.train.__qualname__  # for the message of a fault
    if (found := call_for(optimizer, following)) is epochs:
        raise bad_result(optimizer.train, [], expected)
    while found is not epochs:
        if not (isinstance(found, np.ndarray) and found.shape == shape and found.dtype.kind == "f"):
            raise bad_result(optimizer.train, found, expected)
        yield found
        found = call_for(optimizer, following)

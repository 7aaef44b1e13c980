"""The checked front of the training kernel."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from evoframe import limits
from evoframe.kernels import descent
from evoframe.kernels.blocks import aligned_zeros, block_count, pack
from evoframe.kernels.lanes import WIDTH
from evoframe.kernels.passes import PARTIALS, Graph
from evoframe.networks.graphs import graph_of, unit_cells
from evoframe.networks.matrices import checked_matrix, checked_rows
from evoframe.networks.network import Network
from evoframe.networks.signs import check_trends, weight_signs
from evoframe.networks.topology import Topology

Split = tuple[np.ndarray, np.ndarray]  # training rows, validation rows
COMPILED_LOSSES, COMPILED_OPTIMIZERS = ("cross_entropy", "squared_error"), ("adam", "sgd")


@dataclass(frozen=True, kw_only=True)
class Backprop:
    """How a network is trained."""

    loss: Any = None  # a `Loss`, for linear outputs. With None or a compiled one's name, the kind of output decides.
    optimizer: Any = "adam"  # "sgd", or an `Optimizer`
    learning_rate: float = 0.01
    momentum: float = 0.9  # for Adam, the memory of its first moment
    weight_decay: float = 0.0  # decoupled from the gradient; biases are spared
    batch_size: int = 64
    epochs: int = 200
    patience: int = 20  # epochs without a better validation error; 0 keeps the last weights
    averaging: float = 0.0  # keep the running mean of the weights over about this share of the steps so far
    lasso: float = 0.0  # times the weights' absolute sum, added to the loss summed over the rows; biases are spared
    label_smoothing: float = 0.0  # this share of each desired output is spread evenly over the classes
    steps: int = 0  # the batches in an epoch; 0 is one pass over the rows
    annealing: bool = False  # the learning rate rises for a few steps, and then falls evenly to 0 at the last
    trends: tuple[int, ...] = ()  # [input] with 1 no output ever falls as it rises, with -1 none rises; 0 is free

    def __post_init__(self) -> None:
        limits.EPOCHS.check(self.epochs)
        rates = all(0 <= rate < np.inf for rate in (self.learning_rate, self.weight_decay, self.lasso))
        shares = 0 <= self.momentum < 1 and 0 <= self.averaging <= 1 and 0 <= self.label_smoothing < 1
        counts = self.batch_size >= 1 and self.epochs >= 1 and self.patience >= 0 and self.steps >= 0
        if not (rates and shares and counts):
            raise ValueError(f"a setting is out of range in {self}")
        if not (self.loss is None or self.loss in COMPILED_LOSSES or hasattr(self.loss, "link")):
            raise ValueError(f"`loss` must be a Loss object or one of {COMPILED_LOSSES}, not {self.loss!r}")
        if not (self.optimizer in COMPILED_OPTIMIZERS or hasattr(self.optimizer, "train")):
            raise ValueError(
                f"`optimizer` must be an Optimizer object or one of {COMPILED_OPTIMIZERS}, not {self.optimizer!r}"
            )


@dataclass(frozen=True, eq=False)
class Training:
    """One training.

    An error is the squared difference between desired and actual outputs, summed over the outputs and averaged
    over the rows. Under a plugin's loss it is that loss, as a share of the best constant's.
    Both are infinite if the training diverged; with no validation rows that error is NaN.
    """

    topology: Topology
    weights: np.ndarray
    training_error: float
    validation_error: float
    epoch: int  # whose weights were kept, from 1
    curve: np.ndarray  # [epochs run, training or validation]

    @property
    def diverged(self) -> bool:
        return not self.training_error < np.inf

    @property
    def network(self) -> Network:
        return Network(self.topology, self.weights)


class StopFlag:
    """Raised from any thread, it ends the trainings that watch it within one batch."""

    def __init__(self) -> None:
        self.cell = np.zeros(1, np.float32)

    def set(self) -> None:
        self.cell[0] = 1

    def is_set(self) -> bool:
        return bool(self.cell[0])


class TrainingRows:
    """The rows of every split in blocks, in the order given. All trainings and threads share one copy."""

    def __init__(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, splits: Sequence[Split]) -> None:
        inputs, targets = checked_matrix(inputs, "inputs"), checked_matrix(targets, "targets")
        weights = checked_matrix(np.reshape(weights, (-1, 1)), "row weights")
        if not len(inputs) == len(targets) == len(weights) or (weights < 0).any():
            raise ValueError("every row needs inputs, targets and a weight that is not negative")
        parts = [checked_rows(rows, len(inputs)) for training, held in splits for rows in (training, held)]
        if not parts or not all(weights[rows].any() for rows in parts[::2]):
            raise ValueError("every split needs a training row with some weight")
        self.inputs, self.outputs, self.splits = inputs.shape[1], targets.shape[1], len(splits)
        stride = (self.inputs + self.outputs + 1) * WIDTH
        firsts = np.cumsum([0, *(block_count(len(rows)) for rows in parts)])
        cells = aligned_zeros(firsts[-1] * stride)
        for first, rows in zip(firsts * stride, parts, strict=False):
            # With a mean weight of 1, a sum over the number of rows is the weighted mean.
            relative = checked_matrix(weights / (weights[rows].mean(dtype=float) if weights[rows].any() else 1), "")
            for column, matrix in ((0, inputs), (self.inputs, targets), (self.inputs + self.outputs, relative)):
                pack(matrix, rows, cells[first + column * WIDTH :], stride)
        layout = np.column_stack([firsts[:-1], [len(rows) for rows in parts]]).astype(np.int64)
        self.blocks = descent.Blocks(cells, stride, layout.reshape(-1, 2, 2))
        self._parts = parts

    def with_loss(self, address: int, facts: np.ndarray) -> Self:
        """The same blocks, for a compiled loss and what it reads: `facts[row, output, LOSS_LINES]`."""
        rows = np.concatenate([np.resize(rows, block_count(len(rows)) * WIDTH) for rows in self._parts])
        cells = facts[rows].reshape(-1, WIDTH, self.outputs, descent.LOSS_LINES).transpose(0, 2, 3, 1)
        other = copy(self)
        other.blocks = self.blocks._replace(loss=address, loss_cells=np.ascontiguousarray(cells, float).ravel())
        return other


def scratch_for(
    graph: Graph, batches: int, grid: np.ndarray | None = None, signs: np.ndarray | None = None
) -> descent.Scratch:
    units, padded = unit_cells(graph), (len(graph.source) // WIDTH + 1) * WIDTH
    memory = aligned_zeros(3 * units + PARTIALS + 10 * padded)
    (values, slopes, deltas), partials = memory[: 3 * units].reshape(3, units), memory[3 * units : -10 * padded]
    decays, *by_connection = memory[-10 * padded :].reshape(10, padded)
    values[:WIDTH] = 1
    decays[: len(graph.source)] = graph.source > 0
    for own, given in zip(by_connection, (*((None, None) if grid is None else grid), signs), strict=False):
        if given is not None:
            own[: len(graph.source)] = given[graph.order]
    return descent.Scratch._make(
        [values, slopes, deltas, partials, decays, *by_connection, np.zeros(batches, np.int64)]
    )


def plan_of(backprop: Backprop, topology: Topology, most_rows: int, *, rounds: bool) -> descent.Plan:
    return descent.Plan(
        adam=backprop.optimizer == "adam",
        epochs=int(backprop.epochs),
        learning_rate=float(backprop.learning_rate),
        momentum=float(backprop.momentum),
        weight_decay=float(backprop.weight_decay),
        lasso=float(backprop.lasso),
        label_smoothing=0.0 if topology.output == "linear" else float(backprop.label_smoothing),
        batch_size=int(min(backprop.batch_size, most_rows)),
        patience=int(min(backprop.patience, backprop.epochs)),
        averaging=float(backprop.averaging),
        steps=int(backprop.steps),
        annealing=bool(backprop.annealing),
        rounds=rounds,
        has_signs=bool(backprop.trends),
    )


def check_training(
    topology: Topology, backprop: Backprop, rows: TrainingRows, weights: np.ndarray | None, grid: np.ndarray | None
) -> None:
    if grid is not None and (grid.shape != (2, topology.connections) or not (grid >= 0).all() or backprop.averaging):
        raise ValueError("a grid has a step and a limit for each weight, and does not go with averaging")
    if weights is not None and (np.shape(weights) != (topology.connections,) or np.isinf(weights).any()):
        raise ValueError(f"this topology starts from {topology.connections} weights, each finite or NaN")
    if (topology.inputs, topology.targets) != (rows.inputs, rows.outputs):
        raise ValueError(
            f"the topology has {topology.inputs} inputs and {topology.targets} outputs, "
            f"but the rows have {rows.inputs} and {rows.outputs}"
        )
    if rows.blocks.loss and topology.output != "linear":
        raise ValueError(f"a plugin's loss needs linear outputs, not {topology.output} ones")
    if backprop.trends:
        check_trends(topology, backprop.trends)


def train(
    topology: Topology,
    backprop: Backprop,
    rows: TrainingRows,
    starts: Sequence[tuple[int, int]],
    stop: StopFlag,
    weights: np.ndarray | None = None,
    grid: np.ndarray | None = None,
) -> list[Training] | None:
    """Train once for each (split, 64-bit seed), from `weights` where they are not NaN. None if `stop` cut it short.

    With `grid[step or limit, connection]`, a weight whose step is not 0 is a multiple of it, within the limit.
    """
    check_training(topology, backprop, rows, weights, grid)
    graph, count = graph_of(topology), len(starts)
    runs = descent.Replicates(
        splits=checked_rows([split for split, _ in starts], rows.splits),
        seeds=np.array([seed for _, seed in starts], np.uint64),
        weights=np.full((count, topology.connections), np.nan if weights is None else weights, np.float32),
        curves=np.full((count, backprop.epochs, 2), np.nan, np.float32),
        errors=np.full((count, 2), np.inf),
        epochs=np.zeros((count, 2), np.int64),
    )
    most_rows = int(rows.blocks.parts[:, 0, 1].max())
    plan = plan_of(backprop, topology, most_rows, rounds=grid is not None)
    signs = weight_signs(topology, backprop.trends, weights) if backprop.trends else None
    descent.train(
        graph, rows.blocks, plan, scratch_for(graph, most_rows // plan.batch_size + 1, grid, signs), runs, stop.cell
    )
    if stop.is_set():
        return None
    runs.errors[~(runs.errors[:, 0] < np.inf)] = np.inf
    return [
        Training(topology, weights, training_error, validation_error, kept, curve[:run].copy())
        for weights, (training_error, validation_error), (kept, run), curve in zip(
            runs.weights, runs.errors.tolist(), runs.epochs.tolist(), runs.curves, strict=True
        )
    ]


@cache
def load_kernel() -> None:
    """Compile the kernels that train and predict, or load them from the cache, before a training starts its clock."""
    rows = TrainingRows(np.zeros((1, 1)), np.zeros((1, 1)), np.ones(1), [(np.arange(1), np.arange(0))])
    topology = Topology.layered([1, 1], "tanh", "linear").pruned()
    train(topology, Backprop(epochs=1), rows, [(0, 0)], StopFlag())
    Network(topology, np.zeros(2)).predict(np.zeros((1, 1)))

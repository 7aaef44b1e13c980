"""The teacher's multilayer perceptrons."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from evoframe.api import Backprop, Job, Loss, Split
from evoframe.networks import Topology
from evoframe.networks.topology import Output
from evoframe.search.teacher.columns import CodedRows
from evoframe.search.teacher.mixture import Fitted
from evoframe.training.context import ModelContext

_MOST_INPUTS_WITH_BINS = 1_500
_MOST_WORK = 2.5e10  # connections times rows visited in one training: a few seconds
_BATCH = 64
_PATIENCE = 60_000  # rows visited without a better error
_UNITS_OF_A_COLUMN, _MOST_EMBEDDED = 4, 96  # units
_LONG = 10_000  # rows, from which layers are twice as wide


@dataclass(frozen=True)
class Perceptron:
    hidden: tuple[int, ...]
    activation: str
    reads_bins: bool
    learning_rate: float
    weight_decay: float
    lasso: float
    steps: int = 0  # for 1,000 rows, with a falling rate; with 0 it stops early instead
    loss: Loss | None = field(default=None, compare=False)

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        topology = self._topology(rows)
        backprop = replace(self._backprop(len(rows), _MOST_WORK / topology.connections), loss=self.loss)
        jobs = [Job(topology, backprop, [number], self._start(topology)) for number in range(len(splits))]
        trainings = [training for (training,) in context.trainer(rows, splits).train(jobs)]
        if any(training.diverged for training in trainings):
            return None
        return Fitted.averaging([training.network.predict for training in trainings], rows, splits)

    def _topology(self, rows: CodedRows) -> Topology:
        inputs, classes = rows.inputs.shape[1], len(rows.classes)
        output: Output = "linear" if not classes else "logistic" if classes == 2 else "softmax"
        hidden = [units * (2 if len(rows) >= _LONG else 1) for units in self.hidden]
        dense = Topology.layered(
            [inputs, *hidden, 1 if classes == 2 else rows.targets.shape[1]], self.activation, output
        )
        mask = dense.mask.copy()
        reads_bins = self.reads_bins and inputs <= _MOST_INPUTS_WITH_BINS
        mask[:, np.flatnonzero(~rows.numbers if reads_bins else rows.refines)] = False
        return Topology(mask, dense.activations, output)

    def _start(self, topology: Topology) -> np.ndarray | None:
        return None

    def _backprop(self, rows: int, most_visits: float) -> Backprop:
        rate, decay, lasso = self.learning_rate, self.weight_decay, self.lasso
        if self.steps:
            steps = ceil(min(self.steps * (rows / 1000) ** 0.5, most_visits / _BATCH))
            return Backprop(
                learning_rate=rate, weight_decay=decay, lasso=lasso, steps=steps, epochs=1, patience=0, annealing=True
            )
        epochs, wait = ceil(min(300, most_visits / rows)), int(np.clip(_PATIENCE / rows, 8, 25))
        return Backprop(
            learning_rate=rate, weight_decay=decay, lasso=lasso, epochs=epochs, patience=wait, averaging=0.2
        )


@dataclass(frozen=True)
class Embedding(Perceptron):
    """Its first layer reads each column's bins through a few sine units of that column's own, as learnt embeddings."""

    def _topology(self, rows: CodedRows) -> Topology:
        layered, columns = super()._topology(rows), np.array(rows.columns)
        inputs, are_bins = layered.inputs, np.array(rows.refines) & layered.mask[0, : layered.inputs]
        if not 0 < len(binned := np.unique(columns[are_bins])) <= _MOST_EMBEDDED:
            return layered
        owners = binned.repeat(min(_UNITS_OF_A_COLUMN, _MOST_EMBEDDED // len(binned)))  # [new unit] its column
        mask = np.insert(layered.mask, [inputs] * len(owners), layered.mask[:, :inputs].any(1, keepdims=True), axis=1)
        mask[:, np.flatnonzero(are_bins)] = False
        own = np.pad((owners[:, None] == columns) & rows.numbers, ((0, 0), (0, mask.shape[1] - inputs)))
        return Topology(np.vstack([own, mask]), ("sine",) * len(owners) + layered.activations, layered.output)


@dataclass(frozen=True)
class Correction(Perceptron):
    """Its last inputs are another model's outputs. It starts by passing those on, and learns only what they miss."""

    def _topology(self, rows: CodedRows) -> Topology:
        layered = super()._topology(rows)
        mask, inputs, outputs = layered.mask.copy(), layered.inputs, layered.outputs
        mask[-outputs:, inputs - outputs : inputs] = np.eye(outputs, dtype=bool)
        return replace(layered, mask=mask)

    def _start(self, topology: Topology) -> np.ndarray:
        cells, inputs, outputs = topology.with_biases(), topology.inputs, topology.outputs
        weights = np.full(cells.shape, np.nan)
        weights[-outputs:] = 0
        weights[-outputs:, 1 + inputs - outputs : 1 + inputs] = np.eye(outputs)
        return weights[cells]

"""The multilayer perceptron."""

import numpy as np
from pydantic import Field, PositiveInt

from evoframe.api import Context, Design, Job, OneOrMore, Problem, Rows, limits
from evoframe.networks import Activation, Network, Topology
from evoframe_plugins.models.descending import Descending, after_divergence, best_of, record_curve

_SHARE_HELD_OUT = 1 / 5
_WORK_IN_A_JOB = 400_000_000  # connections times rows times epochs: enough to outweigh a job's overhead
_FEWEST_JOBS = 4


class Mlp(Descending):
    """Fully connected layers. With `patience`, a fifth of the training rows is held out for early stopping."""

    name = "mlp"
    hidden: OneOrMore[PositiveInt] = [16]
    """The units in each hidden layer."""
    activation: Activation = "tanh"
    """Of every hidden unit."""
    restarts: int = Field(1, ge=1, le=limits.REPLICATES.most)
    """Train this many from fresh weights, and keep the best."""
    density: float = Field(1.0, gt=0, le=1)
    """Keep a random share of the connections."""

    def check(self, problem: Problem) -> None:
        super().check(problem)
        limits.HIDDEN_UNITS.check(sum(self.hidden))

    def fit(self, design: Design, train: Rows, context: Context) -> Network:
        rows, topology, backprop = self.weighted(train), self._topology(train, context), self.backprop()
        splits = context.splits(rows, round(1 / _SHARE_HELD_OUT))[:1] if self.patience else []
        work = topology.connections * len(rows) * self.epochs
        together = max(1, min(_WORK_IN_A_JOB // work, self.restarts // _FEWEST_JOBS))
        restarts = range(self.restarts)
        jobs = [Job(topology, backprop, restarts[first : first + together]) for first in restarts[::together]]
        best = best_of([training for trainings in context.trainer(rows, splits).train(jobs) for training in trainings])
        record_curve(best, context)
        return after_divergence(rows, context) if best.diverged else best.network

    def _topology(self, rows: Rows, context: Context) -> Topology:
        sizes = [rows.inputs.shape[1], *self.hidden, rows.targets.shape[1]]
        dense = Topology.layered(sizes, self.activation, self.output(rows))
        if self.density == 1:
            return dense
        mask, cells = np.zeros_like(dense.mask), np.flatnonzero(dense.mask)
        mask.flat[context.rng("density").choice(cells, round(self.density * len(cells)), replace=False)] = True
        return Topology(mask, dense.activations, dense.output).pruned()

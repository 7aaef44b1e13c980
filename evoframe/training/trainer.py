"""Run batches of trainings on the pool, answering from the journal where it can."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import wait

import numpy as np

from evoframe import limits
from evoframe.api import Job, Loss, Optimizer, Rows
from evoframe.api.component import settings_of
from evoframe.digests import digest, generator
from evoframe.networks import Topology, Training
from evoframe.networks.backprop import Split, StopFlag, TrainingRows, check_training, load_kernel, train
from evoframe.networks.matrices import checked_rows
from evoframe.training.plugin_training import train_with
from evoframe.training.resources import Resources, core_digest


def _to_bytes(trainings: Sequence[Training]) -> bytes:
    heads = np.array([(t.training_error, t.validation_error, t.epoch, len(t.curve)) for t in trainings])
    return b"".join([heads.tobytes(), *(array.tobytes() for t in trainings for array in (t.weights, t.curve))])


def _from_bytes(content: bytes, topology: Topology, count: int) -> list[Training]:
    heads = np.frombuffer(content, np.float64, 4 * count)
    rest, trainings = np.frombuffer(content, np.float32, offset=heads.nbytes), []
    for training_error, validation_error, kept, run in heads.reshape(count, 4).tolist():
        weights, curve, rest = np.split(rest, [topology.connections, topology.connections + 2 * int(run)])
        trainings.append(Training(topology, weights, training_error, validation_error, int(kept), curve.reshape(-1, 2)))
    return trainings


class PoolTrainer:
    def __init__(self, rows: Rows, splits: Sequence[Split], seed: str, resources: Resources, code: str = "") -> None:
        """`code` is a digest of the user's code. Only a training with a plugin's loss or optimizer depends on it."""
        load_kernel()
        self._seed, self._resources = seed, resources
        self.requested: list[int] = []  # [batch] its trainings, whether computed or found in the journal
        # Shuffled once: all trainings share the batches, and each visits them in its own order.
        rng = generator(seed, "batches")
        splits = [
            (rng.permutation(checked_rows(training, len(rows))), checked_rows(held, len(rows)))
            for training, held in splits or [(np.arange(len(rows)), np.arange(0))]
        ]
        self._rows = TrainingRows(rows.inputs, rows.targets, rows.weights, splits)
        self._digest = digest(core_digest(), seed, self._rows.blocks.cells, self._rows.blocks.parts)
        self._given, self._code = rows, code
        self._for_losses: list[tuple[Loss, TrainingRows, str]] = []
        self._lock = threading.Lock()

    def train(self, jobs: Sequence[Job], deadline: float | None = None) -> list[list[Training]]:
        for job in jobs:
            limits.REPLICATES.check(len(job.replicates))
        always, until_deadline = self._resources.flag(), self._resources.flag()
        order = list(range(len(jobs)))
        if deadline is None:  # The largest go first, so that the cores finish together.
            order.sort(key=lambda place: -jobs[place].topology.connections)
        submit = self._resources.pool.submit
        futures = {place: submit(self._run, jobs[place], until_deadline if place else always) for place in order}
        wait(futures.values(), None if deadline is None else min(max(0, deadline - time.monotonic()), 1e6))
        until_deadline.set()
        finished = [futures[place].result() for place in range(len(jobs))]
        self._resources.check_stop()
        self.requested.append(sum(map(len, finished)))
        return finished

    def _run(self, job: Job, stop: StopFlag) -> list[Training]:
        replicates, topology = tuple(map(int, job.replicates)), job.topology
        if stop.is_set() or not replicates:
            return []
        loss, optimizer = job.backprop.loss, job.backprop.optimizer
        rows, about = self._rows_for(loss) if isinstance(loss, Loss) else (self._rows, self._digest)
        if plugins := [part for part in (loss, optimizer) if isinstance(part, Loss | Optimizer)]:
            about = digest(about, self._code, settings_of(plugins))
        key = digest(about, topology.digest, job.backprop, replicates, job.weights, job._grid)
        if (found := self._resources.journal.get(key)) is not None:
            self._resources.count("reused", len(replicates))
            return _from_bytes(found, topology, len(replicates))
        seeds = (int(digest(f"{self._seed} {topology.digest} {number}")[:16], 16) for number in replicates)
        starts = [(number % self._rows.splits, seed) for number, seed in zip(replicates, seeds, strict=True)]
        if isinstance(optimizer, Optimizer):
            check_training(topology, job.backprop, rows, job.weights, job._grid)
            trainings = train_with(optimizer, job, rows.blocks, starts, stop)
        else:
            trainings = train(topology, job.backprop, rows, starts, stop, job.weights, job._grid)
        if trainings:
            self._resources.journal.put(key, _to_bytes(trainings))
            self._resources.count("computed", len(trainings))
        return trainings or []

    def _rows_for(self, loss: Loss) -> tuple[TrainingRows, str]:
        """And their digest."""
        with self._lock:
            for known, rows, about in self._for_losses:
                if known == loss:
                    return rows, about
            own = loss._on(self._given)
            rows = self._rows.with_loss(own.function.address, own.facts)
            self._for_losses.append((loss, rows, about := digest(self._digest, rows.blocks.loss_cells)))
            return rows, about

"""Made-up work, and the product's own path through it."""

import timeit
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evoframe.api import RowFacts, Rows
from evoframe.training.context import ModelContext
from evoframe.training.resources import NoJournal, Resources
from evoframe_plugins.models.mlp import Mlp
from evoframe_plugins.splitters import KFold

NETWORKS, THREADS, RATE, BATCH = 64, 2, 0.01, 64


class Workload(NamedTuple):
    rows: int
    sizes: tuple[int, ...]  # from the inputs to the classes
    epochs: int

    def data(self) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(0)
        inputs = rng.standard_normal((self.rows, self.sizes[0])).astype(np.float32)
        classes = (inputs @ rng.standard_normal((self.sizes[0], self.sizes[-1]))).argmax(1)
        return inputs, np.eye(self.sizes[-1], dtype=np.float32)[classes]

    def mlp(self, **options) -> Mlp:
        usual = {"hidden": self.sizes[1:-1], "epochs": self.epochs, "learning_rate": RATE, "restarts": NETWORKS}
        return Mlp(**usual | options, patience=0, batch_size=BATCH)


WORKLOADS = {
    "tiny": Workload(512, (8, 8, 2), 50),
    "small": Workload(1024, (20, 16, 8, 3), 30),
    "medium": Workload(4096, (48, 64, 32, 10), 4),
}


def fitting(model, inputs: np.ndarray, targets: np.ndarray, workers: int = THREADS) -> Callable:
    """What a run does with prepared rows, as a function that returns the predictor."""
    (size, width), classes = inputs.shape, tuple(map(str, range(targets.shape[1])))
    task, columns = "classification" if classes else "clustering", tuple(range(width))
    names, weights = tuple(map(str, columns)), np.ones(size, np.float32)
    rows = Rows(task, inputs, targets, weights, classes, names, columns, (False,) * width, RowFacts(size))
    resources = Resources(workers, NoJournal())
    return lambda: model.fit({}, rows, ModelContext("seed", KFold(), resources, print))


def fastest(work: Callable[[], object], rounds: int = 7) -> float:
    work()
    return min(timeit.repeat(work, number=1, repeat=rounds))

"""The speed of training with a plugin's loss or optimizer, as a share of the built-in squared error's with Adam.

python -m benchmarks.speed.losses
"""

import math
import time

import numpy as np

import evoframe
from evoframe.contracts.cases import ROWS, plain_plan, prepared_for
from evoframe.networks import Topology
from evoframe.training.resources import NoJournal, Resources
from evoframe.training.trainer import PoolTrainer
from evoframe_plugins.losses import AbsoluteError, Gamma, Huber, Poisson, Quantile, SquaredError, Tweedie
from evoframe_plugins.optimizers import Rprop

SIZES = [10, 2, 1], [10, 6, 1], [10, 16, 1], [10, 32, 16, 1]
TRAINED_ROWS, EPOCHS, REPEATS = 4096, 40, 9


class LogCosh(evoframe.Loss):
    name = "log_cosh"

    def value(self, prediction, target):
        return math.log(math.cosh(prediction - target))


def seconds(trainer: PoolTrainer, job: evoframe.Job) -> float:
    started = time.process_time()
    [[training]] = trainer.train([job])
    assert len(training.curve) == EPOCHS
    return time.process_time() - started


def main() -> None:
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(TRAINED_ROWS, 10)).astype(np.float32)
    targets = rng.gamma(4, np.exp(np.sin(inputs[:, :1])) / 4).astype(np.float32)
    rows = prepared_for("regression", plain_plan(), np.arange(ROWS), rng).rows(np.arange(TRAINED_ROWS) % ROWS)
    topologies = [Topology.layered(sizes, "tanh", "linear") for sizes in SIZES]
    print(f"{'connections':16}", *(f"{topology.connections:6}" for topology in topologies))
    losses = SquaredError(), AbsoluteError(), Huber(), Quantile(), Poisson(), Gamma(), Tweedie(), LogCosh()
    with Resources(1, NoJournal()) as resources:
        for option, plugin in [*(("loss", loss) for loss in losses), ("optimizer", Rprop())]:
            own = rows.replace(inputs=inputs, targets=targets, _scales=(), _link=getattr(plugin, "link", "identity"))
            trainer, ratios = PoolTrainer(own, [], "seed", resources), []
            for topology in topologies:
                jobs = [evoframe.Job(topology, evoframe.Backprop(epochs=EPOCHS, **o)) for o in ({}, {option: plugin})]
                built_in, plugged = np.min([[seconds(trainer, job) for job in jobs] for _ in range(REPEATS)], axis=0)
                ratios.append(built_in / plugged)
            print(f"{plugin.name:16}", *(f"{ratio:6.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()

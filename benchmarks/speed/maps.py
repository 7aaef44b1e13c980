"""Time `kohonen` against MiniSom, each on one core, for as many epochs as it needs to reach MiniSom's error."""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from minisom import MiniSom
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from benchmarks.speed.workloads import fastest, fitting
from evoframe.networks import Codebook
from evoframe_plugins.models.clusterings import Kohonen

SIDE, RADIUS, RATE, EPOCHS = 15, 1.5, 1.0, 10  # MiniSom's radius and rate fall to a third


@numba.njit(fastmath=True)
def _batch_in_loops(vectors: np.ndarray, inputs: np.ndarray, epochs: int) -> None:
    """MiniSom's batch algorithm in Numba. It stands in where the installed release has no Numba path."""
    for epoch in range(epochs):
        decay = 1 / (1 + epoch / (epochs / 2))
        bell = np.exp(-(np.arange(SIDE) ** 2) / (2 * (RADIUS * decay) ** 2))
        sums, masses = np.zeros_like(vectors), np.zeros(len(vectors))
        for row in inputs:
            best, least = 0, 1e300
            for unit in range(len(vectors)):
                squares = 0.0
                for column in range(len(row)):
                    squares += (row[column] - vectors[unit, column]) ** 2
                if squares < least:
                    best, least = unit, squares
            for unit in range(len(vectors)):
                pull = bell[abs(unit // SIDE - best // SIDE)] * bell[abs(unit % SIDE - best % SIDE)]
                masses[unit] += pull
                for column in range(len(row)):
                    sums[unit, column] += pull * row[column]
        for unit in range(len(vectors)):
            if masses[unit] > 0:
                vectors[unit] += RATE * decay * (sums[unit] / masses[unit] - vectors[unit])


def _minisom(inputs: np.ndarray, train: Callable[[MiniSom, np.ndarray], object]) -> np.ndarray:
    som = MiniSom(SIDE, SIDE, inputs.shape[1], RADIUS, RATE, random_seed=0)
    som.random_weights_init(inputs)
    train(som, inputs)
    return som.get_weights().reshape(SIDE * SIDE, -1)


PATHS = {
    "online": lambda som, inputs: som.train(inputs, EPOCHS, random_order=True, use_epochs=True),
    "batch": lambda som, inputs: som.train_batch_offline(inputs, EPOCHS),
    "batch, as Numba loops": lambda som, x: _batch_in_loops(som.get_weights().reshape(SIDE * SIDE, -1), x, EPOCHS),
}
if hasattr(MiniSom, "train_batch_offline_fast"):
    PATHS["its own Numba path"] = lambda som, inputs: som.train_batch_offline_fast(inputs, EPOCHS)


def main() -> None:
    inputs = load_digits().data / 16
    single, peers = inputs.astype(np.float32), {name: partial(_minisom, inputs, train) for name, train in PATHS.items()}
    np.testing.assert_allclose(peers["batch, as Numba loops"](), peers["batch"](), atol=1e-6)

    def error(vectors: np.ndarray) -> float:
        return Codebook(vectors, np.arange(len(vectors))).nearest(inputs).distance.mean()

    models = [Kohonen(shape=(SIDE, SIDE), training=how, epochs=n) for how in ("online", "batch") for n in range(1, 41)]
    fits = {model: fitting(model, single, single[:, :0], workers=1) for model in models}
    errors = {model: error(fit().vectors) for model, fit in fits.items()}
    print(f"| MiniSom's path | error | ms | evoframe's | error | ms | times faster |\n{'|---' * 7}|")
    for name, peer in peers.items():
        goal, seconds = error(peer()), fastest(peer, 3)
        enough = {model.training: model for model in reversed(models) if errors[model] <= goal}
        times = {model: fastest(fits[model]) for model in enough.values()}
        best = min(times, key=times.get)
        ours = f"{best.training}, {best.epochs} epochs | {errors[best]:.3f} | {1000 * times[best]:.1f}"
        print(f"| {name} | {goal:.3f} | {1000 * seconds:.0f} | {ours} | {seconds / times[best]:.1f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

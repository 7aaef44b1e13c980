"""Time `mlp` against JAX, PyTorch and scikit-learn, on 64 networks and two cores, after checking that they agree."""

from itertools import pairwise
from typing import Annotated

import numba
import numpy as np
import typer
from scipy.stats import gmean

from benchmarks.speed.trainers import Layers, with_jax, with_pytorch, with_scikit_learn
from benchmarks.speed.workloads import BATCH, NETWORKS, THREADS, WORKLOADS, Workload, fastest, fitting
from evoframe.kernels.lanes import STRIP, WIDTH, fma_strip, load_strip, store_strip, zero_strip
from evoframe.networks import Network

PEERS = {"JAX": with_jax, "PyTorch": with_pytorch, "scikit-learn": with_scikit_learn}
SPARSE = 0.3
_STILL = 1e-30  # a learning rate that leaves the first weights as they are


def as_layers(network: Network, sizes: tuple[int, ...]) -> Layers:
    matrix, edges = network.matrix(), np.cumsum([1, *sizes])
    units = [slice(a - edges[1], b - edges[1]) for a, b in pairwise(edges[1:])]
    layers = [(matrix[rows, a:b].T, matrix[rows, 0]) for rows, (a, b) in zip(units, pairwise(edges), strict=False)]
    return [tuple(np.repeat(part[None], NETWORKS, 0) for part in layer) for layer in layers]


def check_agreement(peer: str, density: float) -> None:
    """On one batch, since evoframe visits several in a random order."""
    workload = Workload(BATCH, (20, 32, 32, 10), 10)
    inputs, targets = workload.data()
    targets = np.eye(10, dtype=np.float32)[np.arange(BATCH) % 10]
    first, last = (
        fitting(workload.mlp(restarts=1, density=density, **rate), inputs, targets)()
        for rate in ({"learning_rate": _STILL}, {})
    )
    assert first.topology.hidden == sum(workload.sizes[1:-1]), "a unit was pruned, so the layers are not these"
    for fit in PEERS[peer](as_layers(first, workload.sizes), inputs, targets, workload.epochs):
        for found, expected in zip(fit(), as_layers(last, workload.sizes), strict=True):
            np.testing.assert_allclose(found[0][0], expected[0][0], atol=2e-3, err_msg=peer)


def race(peer: str, workload: Workload, density: float) -> tuple[float, float]:
    """evoframe's seconds and the peer's. They take turns, so that a burst of noise meets both."""
    rng, layers = np.random.default_rng(1), []
    for sources, units in pairwise(workload.sizes):
        weights = rng.standard_normal((NETWORKS, sources, units)) / sources**0.5
        mask = rng.random((sources, units)) < density
        layers.append((np.float32(weights * mask), np.zeros((NETWORKS, units), np.float32)))
    ours = fitting(workload.mlp(density=density), *workload.data())
    fits = [ours, *PEERS[peer](layers, *workload.data(), workload.epochs)]
    times = np.min([[fastest(fit, 1) for fit in fits] for _ in range(6 if peer == "JAX" else 1)], axis=0)
    return times[0], times[1:].min()


@numba.njit
def _multiply_add(cells: np.ndarray, turns: int) -> None:
    a, b, c, d = load_strip(cells, 0), load_strip(cells, WIDTH), load_strip(cells, 2 * WIDTH), zero_strip()
    factor, shared = cells[0], load_strip(cells, 3 * WIDTH)
    for _ in range(turns):
        a, b = fma_strip(factor, shared, a), fma_strip(factor, shared, b)
        c, d = fma_strip(factor, shared, c), fma_strip(factor, shared, d)
    store_strip(cells, 0, fma_strip(factor, fma_strip(factor, a, b), fma_strip(factor, c, d)))


def peak_flops(turns: int = 5_000_000) -> float:
    """Of one core: a tile's multiply-adds, without its loads."""
    return 2 * 4 * STRIP * turns / fastest(lambda: _multiply_add(np.zeros(4 * WIDTH, np.float32), turns))


def flops(workload: Workload) -> int:
    """Only the multiply-adds of the two passes and the gradient count; none goes back to the inputs."""
    weights = [sources * units for sources, units in pairwise(workload.sizes)]
    return 2 * (3 * sum(weights) - weights[0]) * workload.rows * workload.epochs * NETWORKS


def row(title: str, values: list[float], digits: int = 1, mean: bool = True) -> None:
    cells = [f"{value:.{digits}f}" for value in values] + [f"{gmean(values):.{digits}f}" if mean else ""]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def main(only_jax: Annotated[bool, typer.Option("--only-jax", help="Leave out the slower peers.")] = False) -> None:
    print(f"| | {' | '.join(WORKLOADS)} | geometric mean |\n{'|---' * 5}|")
    workloads = WORKLOADS.values()
    for density, title, peers in (
        (1.0, "dense", ["JAX"] if only_jax else PEERS),
        (SPARSE, f"{SPARSE:.0%} connected", ["JAX"]),
    ):
        for peer in peers:
            check_agreement(peer, density)
            ours, theirs = np.transpose([race(peer, workload, density) for workload in workloads])
            if peer == "JAX":
                row(f"{title}: evoframe, ms", 1000 * ours, mean=False)
            if peer == "JAX" and density == 1:
                speeds = np.array([flops(workload) for workload in workloads]) / ours / THREADS
                row(f"GFLOP/s of a core, whose peak is {peak_flops() / 1e9:.0f}", speeds / 1e9, 0, mean=False)
            row(f"times faster than {peer}", theirs / ours)


if __name__ == "__main__":
    typer.run(main)

"""The signs of weights that make a network monotone in some inputs, whatever the other inputs are.

A unit is tied if a path leads to it from such an input. Its activation must never fall, and it has a direction: it
rises with the outputs, or against them. Each weight on such a path then has the sign that keeps both ends' directions.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from evoframe.networks.activations import ActivationCurve
from evoframe.networks.topology import Topology

_RISING = frozenset({"tanh", "sigmoid", "relu", "identity"})


def are_rising(activations: Iterable[str], curves: Iterable[ActivationCurve]) -> np.ndarray:
    """bool[hidden] whether its activation never falls."""
    rising = _RISING | {curve.name for curve in curves if (np.diff(curve.table[1:]) >= 0).all()}
    return np.array([name in rising for name in activations], bool)


def tied_sources(mask: np.ndarray, trends: Sequence[int]) -> np.ndarray:
    """bool[inputs + hidden]"""
    tied = np.zeros(mask.shape[1], bool)
    tied[: len(trends)] = trends
    for unit in range(mask.shape[1] - len(trends)):
        tied[len(trends) + unit] = (mask[unit] & tied).any()
    return tied


def cell_signs(mask: np.ndarray, trends: Sequence[int], weights: np.ndarray | None) -> np.ndarray:
    """Like `mask`, also for its empty cells: 1, -1, or 0 for any sign.

    A unit keeps the direction that `weights` give it. Fresh ones take turns, so that relus can bend both ways.
    """
    inputs, directions = len(trends), np.ones(len(mask))
    hidden = mask.shape[1] - inputs
    outgoing = np.zeros((len(mask), hidden)) if weights is None else np.nan_to_num(weights[:, inputs:])
    for unit in reversed(range(hidden)):
        directions[unit] = np.sign(directions @ outgoing[:, unit]) or (-1) ** unit
    sources = np.concatenate([trends, directions[:hidden]]) * tied_sources(mask, trends)
    return np.outer(directions, sources).astype(np.int8)


def weight_signs(topology: Topology, trends: Sequence[int], start: np.ndarray | None) -> np.ndarray:
    """[connection] for a training from these weights."""
    if not trends:
        return np.zeros(topology.connections, np.int8)
    cells = topology.with_biases()
    matrix = np.zeros(cells.shape)
    matrix[cells] = 0 if start is None else start
    return np.insert(cell_signs(topology.mask, trends, matrix[:, 1:]), 0, 0, axis=1)[cells]


def with_signs(weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Those of the wrong sign become 0."""
    return np.where(weights * signs < 0, 0, weights)


def check_trends(topology: Topology, trends: Sequence[int]) -> None:
    if len(trends) != topology.inputs or not {*trends} <= {-1, 0, 1}:
        raise ValueError(f"`trends` needs 1, -1 or 0 for each of the {topology.inputs} inputs")
    if topology.output not in ("linear", "logistic"):
        raise ValueError(f"`trends` needs linear outputs or a logistic one, not {topology.output} ones")
    if (tied_sources(topology.mask, trends)[len(trends) :] > are_rising(topology.activations, topology.curves)).any():
        raise ValueError("a unit that depends on an input with a trend needs an activation that never falls")

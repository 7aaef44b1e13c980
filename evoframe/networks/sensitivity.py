"""How a trained network's loss would change if connections were cut or added.

The loss is taken as a parabola in one unit's weights at a time. Its curvature is then a weighted covariance of what the
unit reads, so every question here is one of least squares. Matrices are laid out like `Network.matrix()`.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.special import expit, softmax

from evoframe.kernels.surgery import rank_cuts
from evoframe.networks.network import Network

_MOST_SOURCES = 64  # of a unit; beyond them, only its bias makes up for a cut, as the cost is cubic
_MOST_CONNECTIONS_FOR_GAINS = 500
_DAMPING = 1e-3


class Sample(NamedTuple):
    """The rows on which sensitivities are measured. They run along the last axis."""

    inputs: np.ndarray  # [bias + input, row]
    targets: np.ndarray  # [target, row]
    shares: np.ndarray  # [row] with a sum of 1
    signs: np.ndarray  # [target, row] random, so that one backward pass measures the curvature of all outputs

    @classmethod
    def of(cls, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Self:
        with_bias = np.ones((1 + inputs.shape[1], len(inputs)), np.float32)
        with_bias[1:] = inputs.T.clip(-1e6, 1e6)  # Their squares must not overflow.
        signs = rng.choice(np.array([-1, 1], np.float32), targets.T.shape)
        return cls(with_bias, targets.T.copy(), (weights / (weights.sum() or 1)).astype(np.float32), signs)


class _Trace(NamedTuple):
    hidden: np.ndarray  # [hidden, row] the units' values
    curvatures: np.ndarray  # [unit, row] of the loss, in the unit's sum
    slopes: np.ndarray  # [unit, row]


class Sensitivity:
    """All is computed when it is first asked for, since few networks become parents."""

    def __init__(self, network: Network, sample: Sample) -> None:
        self.network, self._sample = network, sample

    @cached_property
    def harms(self) -> np.ndarray:
        """The rise in the loss when a connection is cut, after the less harmful ones of its unit."""
        harms = np.zeros(self._matrix.shape, np.float32)
        for unit, cells in enumerate(self.network.topology.with_biases()):
            sources, curvatures = cells.nonzero()[0], self._trace.curvatures[unit]
            weights, values = self._matrix[unit, sources].astype(float), self._values(sources)
            if len(sources) > _MOST_SOURCES:
                spread = np.square(values) @ curvatures - (values @ curvatures) ** 2 / curvatures.sum()
                harms[unit, sources] = weights**2 * spread.clip(0) / 2
            else:
                inverse = _solve(values * curvatures @ values.T, np.eye(len(sources))).T
                rank_cuts(inverse, weights, ranked := np.full(len(sources), -1.0))
                harms[unit, sources[1:]] = ranked[1:]
        return np.nan_to_num(harms).clip(0)

    @cached_property
    def gains(self) -> np.ndarray:
        """The fall in the loss when a connection is added: its gradient squared, over its curvature.

        Only what the unit's present sources cannot do counts.
        """
        _, curvatures, slopes = self._trace
        values, cells = np.vstack([self._sample.inputs, self._trace.hidden]), self.network.topology.with_biases()
        gradient, whole = slopes @ values.T, curvatures @ np.square(values).T
        is_small, left = self.network.connections <= _MOST_CONNECTIONS_FOR_GAINS, whole.copy()
        for unit in range(len(cells)):
            present = cells[unit].nonzero()[0] if is_small and cells[unit].sum() <= _MOST_SOURCES else [0]
            shared = values[present] * curvatures[unit] @ values.T
            explained = _solve(shared[:, present], np.eye(len(present))).astype(np.float32) @ shared
            gradient[unit] -= gradient[unit, present] @ explained
            left[unit] -= (shared * explained).sum(0)
        gains = gradient**2 / (2 * left.clip(0) + 2 * _DAMPING * (whole + whole.mean()) + 1e-30)
        return np.nan_to_num(gains * ~cells)

    def compensation(self, cells: np.ndarray) -> np.ndarray:
        """What must be added to the weights in `cells`, so that they do the work of those outside it."""
        change, lost = np.zeros(cells.shape, np.float32), self._matrix * ~cells
        units, used = np.flatnonzero(cells[:, 0] & lost.any(1)), np.flatnonzero(lost[cells[:, 0]].any(0))
        for unit, missing in zip(units, lost[np.ix_(units, used)] @ self._values(used), strict=True):
            sources = cells[unit].nonzero()[0]
            values = self._values(sources := sources if len(sources) <= _MOST_SOURCES else sources[:1])
            weighted = values * self._trace.curvatures[unit]
            change[unit, sources] = _solve(weighted @ values.T, weighted @ missing)
        return change

    def _values(self, sources: np.ndarray) -> np.ndarray:
        inputs = self._sample.inputs
        first_hidden = sources.searchsorted(len(inputs))
        return np.concatenate(
            [inputs[sources[:first_hidden]], self._trace.hidden[sources[first_hidden:] - len(inputs)]]
        )

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self.network.matrix()

    @cached_property
    def _trace(self) -> _Trace:
        topology, sample = self.network.topology, self._sample
        first, hidden = np.split(self._matrix, [len(sample.inputs)], axis=1)
        used = first.any(0)
        sums = first[:, used] @ sample.inputs[used]
        functions, values = list(map(topology.function, topology.activations)), sums[: topology.hidden].copy()
        for unit, function in enumerate(functions):
            sums[unit] += hidden[unit, :unit] @ values[:unit]
            values[unit] = function.apply(sums[unit])
        outputs = sums[topology.hidden :]
        deltas = np.zeros((len(sums), 2, len(sample.shares)), np.float32)  # [unit, probe or miss, row]
        deltas[topology.hidden :] = self._output_deltas(outputs + hidden[topology.hidden :] @ values)
        flat = deltas.reshape(len(sums), -1)
        for unit in reversed(range(topology.hidden)):
            flat[unit] = hidden[unit + 1 :, unit] @ flat[unit + 1 :]
            deltas[unit] *= functions[unit].slope(sums[unit])
        curvatures = np.square(deltas[:, 0])
        # Where a unit has no say, it should still change little. This also keeps the numbers from going subnormal.
        curvatures += _DAMPING * curvatures.mean(1, keepdims=True) + 1e-12
        return _Trace(values, curvatures * sample.shares, deltas[:, 1] * sample.shares)

    def _output_deltas(self, sums: np.ndarray) -> np.ndarray:
        """A probe, whose square is on average the loss's curvature; and the loss's slope."""
        output, signs, targets = self.network.topology.output, self._sample.signs, self._sample.targets
        if output == "linear":
            return np.stack([signs, sums - targets], 1)
        if output == "softmax":
            shares = softmax(sums, axis=0).clip(1e-9)
            probe = signs * np.sqrt(shares)
            return np.stack([probe - shares * probe.sum(0), shares - targets], 1)
        slope = (shares := expit(sums.clip(-20, 15))) * (1 - shares)
        if output == "logistic":
            return np.stack([np.sqrt(slope), shares - targets[1:]], 1)
        return np.stack([signs * slope, (shares - targets) * slope], 1)


def _solve(curvature: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Damped, since sources may be constant or copies of each other. The bias is all but spared."""
    damped = curvature.astype(float)
    damped.flat[len(damped) + 1 :: len(damped) + 1] *= 1 + _DAMPING
    damped.flat[:: len(damped) + 1] += 1e-6 * damped[0, 0] + 1e-30
    _, solution, has_failed = dposv(damped.T, right, overwrite_a=True)
    return np.asfortranarray(right / np.diag(curvature).max(), float) if has_failed else solution

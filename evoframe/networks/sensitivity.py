"""How a trained network's loss would change if connections were cut or added: the front of `kernels.surgery`."""

from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit, softmax

from evoframe.kernels import surgery
from evoframe.kernels.blocks import aligned_empty, aligned_zeros, block_count
from evoframe.kernels.lanes import WIDTH
from evoframe.kernels.surgery import MOST_SOURCES, Basis
from evoframe.kernels.trace import DAMPING, Trace, trace_backward, trace_forward
from evoframe.networks.graphs import activation_codes, curve_tables
from evoframe.networks.network import Network
from evoframe.networks.topology import frozen

_MOST_CONNECTIONS_FOR_GAINS = 500  # Beyond them, a gain allows only for what the unit's bias can do.


class OutputLoss(Protocol):
    """Each takes and gives [row, target]."""

    def slopes(self, outputs: np.ndarray) -> np.ndarray: ...

    def curvatures(self, outputs: np.ndarray) -> np.ndarray: ...


class Sample(NamedTuple):
    """The rows on which sensitivities are measured. They run along the last axis, and fill whole vectors."""

    inputs: np.ndarray  # [bias + input, row]
    targets: np.ndarray  # [target, row]
    shares: np.ndarray  # [row] with a sum of 1
    signs: np.ndarray  # [target, row] random, so that one backward pass measures the curvature of all outputs
    loss: OutputLoss | None = None  # a plugin's, on the rows that were given
    given: int = 0  # their number

    @classmethod
    def of(
        cls,
        inputs: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        rng: np.random.Generator,
        loss: OutputLoss | None = None,
    ) -> Self:
        rows = np.arange(block_count(len(inputs)) * WIDTH) % len(inputs)  # The repeated ones get no share.
        with_bias = aligned_zeros((1 + inputs.shape[1]) * len(rows)).reshape(-1, len(rows))
        with_bias[0], with_bias[1:] = 1, inputs[rows].T.clip(-1e6, 1e6)  # Their squares must not overflow.
        shares = aligned_zeros(len(rows))
        shares[: len(inputs)] = weights / (weights.sum() or 1)
        signs = rng.choice(np.array([-1, 1], np.float32), (targets.shape[1], len(rows)))
        return cls(with_bias, targets[rows].T.copy(), shares, signs, loss, len(inputs))


class Sensitivity:
    """All is computed when it is first asked for, since few networks become parents.

    `cells` is bool[hidden + outputs, bias + inputs + hidden]: the places of the network's weights in a genome, which
    has a place for dead units too.
    """

    def __init__(self, network: Network, sample: Sample, cells: np.ndarray) -> None:
        if np.count_nonzero(cells) != network.connections or len(sample.inputs) != 1 + network.topology.inputs:
            raise ValueError("the cells and the sample must be those of this network")
        self._network, self._sample, self._cells = network, sample, cells
        self._hidden = len(cells) - network.topology.outputs

    @cached_property
    def harms(self) -> np.ndarray:
        """[unit, source] A cut that takes a whole unit with it shares its harm among all the connections that go."""
        surgery.find_harms(self._trace, self._basis(), harms := np.zeros(self._cells.shape, np.float32))
        mask, hidden, inputs = self._cells[:, 1:], self._hidden, self._network.topology.inputs
        harms = np.fmin(np.fmax(harms[:, 1:], 1e-30), 1e30) * mask
        reads, readers = mask[:hidden].sum(1), mask[:, inputs:].sum(0)
        harms[:, inputs:] /= np.where(readers == 1, 2 + reads, 1)
        harms[:hidden] /= np.where(reads == 1, 2 + readers, 1)[:, None]
        return frozen(harms)

    @cached_property
    def gains(self) -> np.ndarray:
        """[unit, source] The fall in the loss when a connection is added: its gradient squared, over its curvature."""
        most = MOST_SOURCES if self._network.connections <= _MOST_CONNECTIONS_FOR_GAINS else 1
        squares, curvatures = np.zeros((2, *self._cells.shape))
        usual = surgery.find_gains(self._trace, self._basis(), most, squares, curvatures)
        gains = squares[:, 1:] / (2 * curvatures[:, 1:] + (2 * DAMPING * usual + 1e-30))
        return frozen(np.fmin(np.fmax(gains, 0), 1e30).astype(np.float32))

    @cached_property
    def slopes(self) -> np.ndarray:
        """[unit, source] of the loss in each weight, also in the missing ones between live units."""
        trace, units, sources = self._trace, self._cells[:, 0], self._live_sources
        values = np.vstack([trace.inputs, trace.values[: self._hidden]])[sources]
        slopes = np.zeros(self._cells.shape, np.float32)
        slopes[np.ix_(units, sources)] = np.einsum("ur,sr->us", trace.deltas[units], values)
        return frozen(slopes[:, 1:])

    def compensation(self, cells: np.ndarray) -> np.ndarray:
        """What a descendant must add to the weights in `cells`, so that they do the work of those that it has cut."""
        if cells.shape != self._cells.shape:
            raise ValueError("a descendant has a place for the same units")
        changes = np.zeros(cells.shape, np.float32)
        surgery.compensate(self._trace, self._basis(), cells & self._live_sources, changes)
        return changes if np.isfinite(changes).all() else np.zeros_like(changes)

    @cached_property
    def _live_sources(self) -> np.ndarray:
        return np.concatenate([np.ones(len(self._sample.inputs), bool), self._cells[: self._hidden, 0]])

    def _basis(self) -> Basis:
        """A new one for each call, as siblings ask from several threads."""
        weighted = aligned_empty((MOST_SOURCES + 1) * len(self._sample.shares)).reshape(MOST_SOURCES + 1, -1)
        numbers = np.empty((MOST_SOURCES + 2, MOST_SOURCES))
        return Basis(np.empty(MOST_SOURCES, np.int64), weighted, numbers[2:], numbers[:2])

    @cached_property
    def _trace(self) -> Trace:
        topology, sample, cells, hidden = self._network.topology, self._sample, self._cells.copy(), self._hidden
        weights, codes = np.zeros(cells.shape, np.float32), np.zeros(hidden, np.uint32)
        weights[cells], codes[cells[:hidden, 0]] = self._network.weights, activation_codes(topology)[: topology.hidden]
        slopes, *lines = aligned_empty(4 * len(cells) * len(sample.shares)).reshape(4, len(cells), -1)
        trace = Trace(cells, weights, sample.inputs, *lines)
        trace_forward(trace, codes, curve_tables(topology), slopes)
        trace.curvatures[hidden:], trace.deltas[hidden:] = self._output_deltas(trace.values[hidden:])
        trace_backward(trace, codes, slopes, sample.shares)
        return trace

    def _output_deltas(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A probe, whose square is on average the loss's curvature; and the loss's slope."""
        output, signs, targets = self._network.topology.output, self._sample.signs, self._sample.targets
        if loss := self._sample.loss:
            outputs, rows = sums[:, : self._sample.given].T, np.arange(sums.shape[1]) % self._sample.given
            return signs * np.sqrt(loss.curvatures(outputs))[rows].T, loss.slopes(outputs)[rows].T
        if output == "linear":
            return signs, sums - targets
        if output == "softmax":
            shares = softmax(sums, axis=0).clip(1e-9)
            probe = signs * np.sqrt(shares)
            return probe - shares * probe.sum(0), shares - targets
        slope = (shares := expit(sums.clip(-20, 15))) * (1 - shares)
        if output == "logistic":
            return np.sqrt(slope), shares - targets[1:]
        return signs * slope, (shares - targets) * slope

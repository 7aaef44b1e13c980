"""Trained graph networks, alone and averaged."""

from dataclasses import dataclass, replace

import numpy as np

from evoframe.kernels import passes
from evoframe.kernels.blocks import aligned_zeros, block_count, unpack
from evoframe.kernels.lanes import WIDTH
from evoframe.networks.graphs import graph_of, unit_cells
from evoframe.networks.matrices import checked_matrix, in_slices
from evoframe.networks.topology import Output, Topology, frozen


@dataclass(frozen=True, eq=False)
class Network:
    topology: Topology
    weights: np.ndarray  # [connection], in the order of `topology.with_biases()`

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", frozen(np.array(self.weights, np.float32)))
        if self.weights.shape != (self.connections,) or not np.isfinite(self.weights).all():
            raise ValueError(f"this topology needs {self.connections} finite weights")

    @classmethod
    def linear(cls, weights: np.ndarray, biases: np.ndarray, output: Output) -> "Network":
        """No hidden units: weights[outputs, inputs], of which the zeros are not connections."""
        topology = Topology(np.asarray(weights) != 0, (), output)
        return cls(topology, np.column_stack([biases, weights])[topology.with_biases()])

    @property
    def connections(self) -> int:
        return self.topology.connections

    def matrix(self) -> np.ndarray:
        """float32[hidden + outputs, bias + inputs + hidden], with 0 where there is no connection."""
        cells = self.topology.with_biases()
        matrix = np.zeros(cells.shape, np.float32)
        matrix[cells] = self.weights
        return matrix

    def shifted(self, shifts: np.ndarray) -> "Network":
        """With these added to the outputs' biases."""
        matrix = self.matrix()
        matrix[self.topology.hidden :, 0] += shifts
        return Network(self.topology, matrix[self.topology.with_biases()])

    def without_logistic(self) -> "Network":
        """With the same predictions: a logistic output becomes the second of a softmax pair whose first sums to 0."""
        old = self.topology
        if old.output != "logistic":
            return self
        topology = replace(old, mask=np.insert(old.mask, old.hidden, False, axis=0), output="softmax")
        return Network(topology, np.insert(self.matrix(), old.hidden, 0, axis=0)[topology.with_biases()])

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """float32[rows, targets]."""
        return in_slices(checked_matrix(inputs, "inputs", self.topology.inputs), self._of_blocks)

    def _of_blocks(self, cells: np.ndarray, rows: int) -> np.ndarray:
        """`predict`, for rows that are laid out for the kernels."""
        graph, width = graph_of(self.topology), self.topology.outputs
        values, slopes = aligned_zeros(2 * unit_cells(graph)).reshape(2, -1)
        values[:WIDTH] = 1  # the bias
        results = aligned_zeros(block_count(rows) * width * WIDTH)
        passes.predict(graph, self.weights[graph.order], cells, values, slopes, results)
        outputs = np.ascontiguousarray(unpack(results, rows, width))
        return np.hstack([1 - outputs, outputs]) if self.topology.output == "logistic" else outputs


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The mean of its members' outputs."""

    members: tuple[Network, ...]

    def __post_init__(self) -> None:
        if len({(member.topology.inputs, member.topology.targets) for member in self.members}) != 1:
            raise ValueError("an ensemble needs members, all with the same numbers of inputs and outputs")

    @property
    def connections(self) -> int:
        return sum(member.connections for member in self.members)

    def shifted(self, shifts: np.ndarray) -> "Ensemble":
        return Ensemble(tuple(member.shifted(shifts) for member in self.members))

    def joined(self) -> Network:
        """One network, whose outputs' sums are the means of the members'."""
        parts = [member.topology for member in self.members]
        inputs, activations = parts[0].inputs, tuple(name for part in parts for name in part.activations)
        matrix = np.zeros((len(activations) + parts[0].outputs, 1 + inputs + len(activations)))
        cells, start = np.zeros(matrix.shape, bool), 0
        for member, part in zip(self.members, parts, strict=True):
            own = np.arange(start, start := start + part.hidden)
            place = np.ix_(np.r_[own, len(activations) : len(matrix)], np.r_[: 1 + inputs, 1 + inputs + own])
            matrix[place] += member.matrix()
            cells[place] |= part.with_biases()
        matrix[len(activations) :] /= len(parts)
        curves = tuple(curve for part in parts for curve in part.curves)
        return Network(Topology(cells[:, 1:], activations, parts[0].output, curves), matrix[cells])

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return in_slices(checked_matrix(inputs, "inputs", self.members[0].topology.inputs), self._of_blocks)

    def _of_blocks(self, cells: np.ndarray, rows: int) -> np.ndarray:
        total = sum(member._of_blocks(cells, rows) for member in self.members)
        return np.divide(total, len(self.members), dtype=np.float32)

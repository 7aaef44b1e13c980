"""Radial basis function networks."""

from dataclasses import dataclass

import numpy as np

from evoframe.kernels import distances
from evoframe.networks.matrices import checked_matrix, map_rows
from evoframe.networks.network import Network


@dataclass(frozen=True, eq=False)
class RadialLayer:
    """Each unit gives exp(-distance^2 / (2 width^2)) for the distance from a row to its centre."""

    centres: np.ndarray  # [unit, input]
    widths: np.ndarray  # [unit]

    def __post_init__(self) -> None:
        object.__setattr__(self, "centres", checked_matrix(self.centres, "centres"))
        object.__setattr__(self, "widths", checked_matrix(np.reshape(self.widths, (1, -1)), "widths")[0])
        if not 0 < len(self.centres) == len(self.widths) or self.widths.min() < 1e-15:
            raise ValueError("a radial layer needs centres, each with a positive width")

    def activate(self, inputs: np.ndarray) -> np.ndarray:
        return map_rows(
            checked_matrix(inputs, "inputs", self.centres.shape[1]),
            len(self.centres),
            lambda cells, results: distances.bells(cells, self.centres, self.widths, results),
        )


@dataclass(frozen=True, eq=False)
class RbfNetwork:
    layer: RadialLayer
    head: Network  # reads the layer's units

    def __post_init__(self) -> None:
        if self.head.topology.inputs != len(self.layer.centres):
            raise ValueError("the output layer needs one input for each centre")

    @property
    def connections(self) -> int:
        """A centre's coordinates count as its unit's weights, and its width as the bias."""
        return self.layer.centres.size + self.layer.widths.size + self.head.connections

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.head.predict(self.layer.activate(inputs))

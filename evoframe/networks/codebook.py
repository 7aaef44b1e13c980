"""Clusterings in which a row belongs to its nearest unit."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from evoframe import limits
from evoframe.kernels import distances
from evoframe.networks.matrices import checked_matrix, checked_rows, map_rows


@dataclass(frozen=True)
class Lattice:
    """A map's units, numbered row by row. On a hexagonal lattice, odd rows are shifted right by half a unit."""

    shape: tuple[int, int]
    kind: Literal["rectangular", "hexagonal"]

    def __post_init__(self) -> None:
        if len(self.shape) != 2 or min(self.shape) < 1 or self.kind not in ("rectangular", "hexagonal"):
            raise ValueError(f"no such lattice: {self}")
        limits.MAP_UNITS.check(self.units)

    @property
    def units(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def reach(self) -> float:
        """Units closer than this touch: six on a hexagonal lattice, eight on a rectangular one."""
        return 1.01 if self.kind == "hexagonal" else 1.42

    def places(self) -> np.ndarray:
        """[unit, x or y], with 1 between the nearest units."""
        row, column = np.divmod(np.arange(self.units), self.shape[1])
        if self.kind == "hexagonal":
            return np.column_stack([column + row % 2 / 2, row * np.sqrt(0.75)])
        return np.column_stack([column, row]).astype(float)


class Nearest(NamedTuple):
    unit: np.ndarray
    second: np.ndarray
    distance: np.ndarray  # Euclidean, to `unit`


@dataclass(frozen=True, eq=False)
class Codebook:
    """With a lattice it is a Kohonen map."""

    vectors: np.ndarray  # [unit, input]
    clusters: np.ndarray  # [unit] its cluster, from 0
    lattice: Lattice | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", checked_matrix(self.vectors, "vectors"))
        object.__setattr__(self, "clusters", checked_rows(self.clusters, len(self.vectors)))
        units = self.lattice.units if self.lattice else len(self.vectors)
        if not 0 < units == len(self.vectors) == len(self.clusters):
            raise ValueError("every unit needs a vector and a cluster")

    @property
    def connections(self) -> int:
        return self.vectors.size

    def nearest(self, inputs: np.ndarray) -> Nearest:
        unit, second, squares = map_rows(
            checked_matrix(inputs, "inputs", self.vectors.shape[1]),
            3,
            lambda cells, results: distances.nearest(cells, self.vectors, results),
        ).T
        return Nearest(unit.astype(np.int64), second.astype(np.int64), np.sqrt(squares, dtype=float))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """[row] its cluster."""
        return self.clusters[self.nearest(inputs).unit]

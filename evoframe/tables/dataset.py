"""A table with its columns' roles settled: what an experiment works on."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Column, Table

Task = Literal["classification", "regression", "clustering"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every column here has the same rows: those of the table that have a target, and some weight."""

    table: Table  # all columns, used or not
    task: Task
    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]  # one nominal column with no unused level, numeric ones, or none (clustering)
    row_numbers: np.ndarray  # [row] its number among the rows that were read, from 1
    left_out: dict[str, str]  # column name: why it is not an input
    key: Column | None = None  # the column that the splitter reads
    positive: str | None = None  # set whenever there are two classes
    notices: tuple[str, ...] = ()  # the table's, then those about roles
    reading: ReadOptions = field(default_factory=ReadOptions)  # what a saved model remembers for new rows
    weights: np.ndarray | None = None  # [row] above 0, as the user gave them
    exposure: Column | None = None  # numbers above 0, which multiply the predictions
    scalings: dict[str, tuple[float, float]] = field(default_factory=dict)  # by input, for a chip's sensors

    def __len__(self) -> int:
        return len(self.row_numbers)

    def weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.weights is None else self.weights[rows]

    def exposures_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.exposure is None else self.exposure.values[rows]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.targets[0].levels if self.targets else ()

    @property
    def labels(self) -> np.ndarray | None:
        """[row] its index into `classes`. For clustering they only name groups, and may be -1."""
        return self.targets[0].values if self.classes else None

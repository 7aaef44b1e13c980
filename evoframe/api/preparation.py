"""The kinds that turn columns into inputs. Each sees a fold's search rows only, and answers with steps."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from evoframe.api.component import Component
from evoframe.api.model import Rows
from evoframe.networks.topology import frozen
from evoframe.preparation.level_effects import level_effects
from evoframe.preparation.steps import Lookup, Matrix, Transform
from evoframe.tables.table import Column


@dataclass(frozen=True, eq=False)
class Targets:
    """What an encoder or a normalizer may learn from."""

    values: np.ndarray  # [row, output] as `Rows.targets`, but of two classes only the second
    weights: np.ndarray  # [row]
    names: tuple[str, ...]  # [output] its class or its column
    are_classes: bool

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=frozen(self.values[rows]), weights=frozen(self.weights[rows]))

    def effects(self, column: Column) -> np.ndarray:
        """[level, output] how far its mean lies from that of all rows, less what chance explains."""
        codes = np.add(column.values, 1, dtype=np.intp)  # Gaps are one more level.
        return level_effects(codes, len(column.levels) + 1, self.values, self.weights)[1:]


class Encoder(Component):
    @abstractmethod
    def encode(self, column: Column) -> Mapping[str, Lookup]:
        """One lookup for each input, by the ending that it adds to the column's name."""

    def learn(self, column: Column, targets: Targets) -> Mapping[str, Lookup]:
        """More inputs, fitted to the target. It is called again on parts of the rows, to cross-fit them."""
        return {}


class Normalizer(Component):
    reads_calendar: ClassVar[bool] = False  # whether it also gets a date's weekday, hour and season

    @abstractmethod
    def normalize(self, values: np.ndarray) -> Mapping[str, Sequence[Transform]]:
        """The steps of each input, by the ending of its name. Inputs after the first refine it. No value is NaN."""

    def learn(
        self, columns: Sequence[Column], others: np.ndarray, targets: Targets
    ) -> Sequence[Mapping[str, Sequence[Transform] | None]]:
        """For each column, inputs that join or replace those of `normalize`. None drops one that refines another.

        `others` is [row, any other input].
        """
        return [{} for _ in columns]


class Reducer(Component):
    @abstractmethod
    def reduce(self, rows: Rows, rng: np.random.Generator) -> Matrix:
        """Fewer inputs, made from `rows.inputs`."""

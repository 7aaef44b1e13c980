"""The kinds that turn columns into inputs. Each sees a fold's search rows only, and answers with steps."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from evoframe.api.component import Component
from evoframe.api.model import Rows
from evoframe.preparation.steps import Lookup, Matrix, Transform
from evoframe.tables.table import Column


class Encoder(Component):
    @abstractmethod
    def encode(self, column: Column) -> Mapping[str, Lookup]:
        """One lookup for each input, by the ending that it adds to the column's name."""


class Normalizer(Component):
    @abstractmethod
    def normalize(self, values: np.ndarray) -> Mapping[str, Sequence[Transform]]:
        """The steps of each input, by the ending of its name. Inputs after the first refine it. No value is NaN."""


class Reducer(Component):
    @abstractmethod
    def reduce(self, rows: Rows, rng: np.random.Generator) -> Matrix:
        """Fewer inputs, made from `rows.inputs`."""

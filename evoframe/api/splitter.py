"""Folds, and the kind of component that makes them."""

import heapq
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from evoframe.api.component import Component
from evoframe.errors import UsageError
from evoframe.networks.backprop import Split
from evoframe.networks.topology import frozen
from evoframe.tables.table import Column


@dataclass(frozen=True, eq=False)
class Fold:
    """Preparation is fitted and the topology designed on `search`; weights are fitted on `train`; `test` is scored."""

    search: np.ndarray
    train: np.ndarray
    test: np.ndarray
    rotation: str | None = None
    orientation: str | None = None


@dataclass(frozen=True, eq=False)
class RowFacts:
    """All that a splitter may know about the rows."""

    size: int
    labels: np.ndarray | None = None  # [row] its class, in classification
    groups: np.ndarray | None = None  # [row] a number that it shares with the rows that must stay with it
    key: Column | None = None  # the splitter's `column`
    spans: np.ndarray | None = None  # [row, first or last] the samples of a log that a window holds

    def __post_init__(self) -> None:
        # These are the table's own arrays: a splitter that shuffled one in place would corrupt every score.
        for name in ("labels", "groups", "spans"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, frozen(values.view()))
        if self.key is not None:
            object.__setattr__(self, "key", replace(self.key, values=frozen(self.key.values.view())))

    def take(self, rows: np.ndarray) -> "RowFacts":
        labels, groups, spans = (None if own is None else own[rows] for own in (self.labels, self.groups, self.spans))
        return RowFacts(len(rows), labels, groups, self.key and self.key.take(rows), spans)

    def clear_of(self, held: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` that share no sample of a log with the `held` ones."""
        if self.spans is None:
            return rows
        (firsts, lasts), (own_firsts, own_lasts) = np.sort(self.spans[held], axis=0).T, self.spans[rows].T
        return rows[firsts.searchsorted(own_lasts, "right") == lasts.searchsorted(own_firsts)]

    def joining(self, groups: np.ndarray) -> "RowFacts":
        """Rows with equal values here stay together too. Groups that share a row become one."""
        joined = np.unique(groups, return_inverse=True)[1]
        if joined.max() + 1 == self.size:
            return self
        if self.groups is not None:
            from scipy.sparse import coo_array
            from scipy.sparse.csgraph import connected_components

            own = self.size + np.unique(self.groups, return_inverse=True)[1]
            links = coo_array((np.ones(self.size), (joined, own)), shape=(2 * self.size, 2 * self.size))
            joined = connected_components(links, directed=False)[1][joined]
        return replace(self, groups=joined)

    @property
    def pieces(self) -> int:
        """Into how many parts the rows can be cut at most."""
        return self.size if self.groups is None else len(np.unique(self.groups))

    def others(self, rows: np.ndarray) -> np.ndarray:
        rest = np.ones(self.size, bool)
        rest[rows] = False
        return rest.nonzero()[0]

    def cut(self, shares: Sequence[float], rng: np.random.Generator) -> list[np.ndarray]:
        """Shuffle, and deal the rows into parts of these relative sizes, each class evenly and each group whole."""
        if self.pieces < len(shares):
            what = "rows" if self.groups is None else "groups of rows that must stay together"
            raise UsageError(f"{len(shares)} parts cannot be cut from {self.pieces} {what}. Ask for fewer folds.")
        order = rng.permutation(self.size)
        if self.labels is not None:
            order = order[self.labels[order].argsort(kind="stable")]
        part = np.empty(self.size, np.int64)
        part[order] = _deal_rows(self.size, shares) if self.groups is None else _deal_groups(self.groups[order], shares)
        return [np.flatnonzero(part == number) for number in range(len(shares))]


def _deal_rows(rows: int, shares: Sequence[float]) -> np.ndarray:
    """Interleave the parts, so that every run of rows, such as one class, is shared out in proportion."""
    count = len(shares)
    ends = np.rint(np.cumsum(shares) / sum(shares) * rows).astype(int)
    sizes = np.diff(ends.clip(np.arange(1, count + 1), rows - np.arange(count)[::-1]), prepend=0)
    turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    return np.repeat(np.arange(count), sizes)[turns.argsort(kind="stable")]


def _deal_groups(groups: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Give each group, in order of appearance, to the part that is furthest from its share."""
    _, firsts, group_of_row, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    loads, parts = [(0.0, part) for part in range(len(shares))], np.empty(len(sizes), np.int64)
    for group in firsts.argsort().tolist():
        load, part = loads[0]
        parts[group] = part
        heapq.heapreplace(loads, (load + sizes[group] / shares[part], part))
    return parts[group_of_row]


class Splitter(Component):
    """An option named `column` is read from the table into `facts.key`."""

    column_is_input: ClassVar[bool] = False
    duplicates: Literal["copies", "together", "apart"] = "copies"
    """Which rows with equal inputs stay in one part: those that are copies, all of them, or none."""

    @abstractmethod
    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        """The folds of one repeat."""

    def inner(self, facts: RowFacts, count: int, rng: np.random.Generator) -> list[Split]:
        """Up to `count` splits of a fold's own rows into training and validation rows."""
        count = min(count, facts.pieces)
        if count < 2:
            return []
        return [(facts.others(part), part) for part in facts.cut([1] * count, rng)]

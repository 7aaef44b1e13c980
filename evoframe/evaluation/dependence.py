"""Which rows are not independent evidence: copies of one row, the members of a group, and neighbours in time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoframe.api import Fold, RowFacts
from evoframe.records import Period
from evoframe.tables.dataset import Dataset
from evoframe.tables.table import Column

_TIME_BLOCKS, _FEWEST_BLOCKS = 10, 3


class Evidence(NamedTuple):
    """Each array is [test row], for one fold after another."""

    is_new: np.ndarray  # False if its fold learnt from a copy of it
    clusterings: list[np.ndarray]  # each gives a number that the row shares with those that it depends on
    has_recordings: bool = False  # whether the first of them holds a log's recordings, which count as groups


def copy_factor(originals: np.ndarray, fold: Fold) -> float:
    """How many times more often a test row stands in the table than among the test rows, on average."""
    tested = originals[fold.test]
    return round(float(np.mean(np.bincount(originals)[tested] / np.bincount(tested)[tested])), 1)


def evidence(facts: RowFacts, originals: np.ndarray, folds: Sequence[Fold]) -> Evidence:
    tested = np.concatenate([fold.test for fold in folds])
    is_new = np.concatenate([~_is_learnt(originals, fold) for fold in folds])
    rows = (originals if facts.groups is None else facts.groups)[tested]
    blocks = _blocks(facts, folds, tested)
    # Two blocks, such as a file's own training and test rows, say nothing of how blocks vary.
    clusterings = [rows] if blocks is None or len(np.unique(blocks)) < _FEWEST_BLOCKS else [rows, blocks]
    return Evidence(is_new, clusterings, facts.spans is not None and len(np.unique(rows)) >= _FEWEST_BLOCKS)


def periods_of(dataset: Dataset, folds: Sequence[Fold]) -> Sequence[tuple[Period, Period] | None]:
    """[fold] those of its training rows and its test rows, if every fold is tested on later rows than it has learnt."""
    key = dataset.key
    times = dataset.row_numbers if key is None else key.values
    is_ordered = key is None or key.declared or not key.has_levels
    if not (is_ordered and all(times[fold.train].max() < times[fold.test].min() for fold in folds)):
        return [None] * len(folds)

    def period(rows: np.ndarray) -> Period:
        first, last = (
            f"row {end:,}" if key is None else key.spelt(end) for end in (times[rows].min(), times[rows].max())
        )
        return first, last

    return [(period(fold.train), period(fold.test)) for fold in folds]


def group_column(dataset: Dataset, folds: Sequence[Fold]) -> Column | None:
    """The splitter's column, if several of its groups are tested, each by models that have not seen it."""
    if dataset.key is None or dataset.task == "clustering":
        return None
    groups = np.unique(dataset.key.values, return_inverse=True)[1]
    are_several = np.ptp(np.concatenate([groups[fold.test] for fold in folds])) > 0
    return dataset.key if are_several and not any(_is_learnt(groups, fold).any() for fold in folds) else None


def _is_learnt(numbers: np.ndarray, fold: Fold) -> np.ndarray:
    """[test row] whether a search or train row has its number."""
    is_seen = np.zeros(len(numbers), bool)
    is_seen[numbers[fold.search]] = is_seen[numbers[fold.train]] = True
    return is_seen[numbers[fold.test]]


def _blocks(facts: RowFacts, folds: Sequence[Fold], tested: np.ndarray) -> np.ndarray | None:
    """[test row] its stretch of time or its group. The folds show which, so that any splitter is understood."""
    places = np.arange(facts.size) if facts.key is None else np.unique(facts.key.values, return_inverse=True)[1]
    if all(_is_one_stretch(places, fold) for fold in folds):
        moments = np.unique(places[tested], return_inverse=True)[1]
        return moments * max(_TIME_BLOCKS, len({places[fold.test].min() for fold in folds})) // (moments.max() + 1)
    if facts.key is not None and not any(_is_learnt(places, fold).any() for fold in folds):
        return places[tested]
    return None


def _is_one_stretch(places: np.ndarray, fold: Fold) -> bool:
    tested, learnt = places[fold.test], places[fold.train]
    return not ((tested.min() <= learnt) & (learnt <= tested.max())).any()

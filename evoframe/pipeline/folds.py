"""Ask the splitter for folds, and check them before anything is trained."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evoframe import limits
from evoframe.api import Fold, RowFacts, Splitter
from evoframe.api.faults import bad_result, call
from evoframe.digests import generator
from evoframe.errors import UsageError
from evoframe.evaluation.copies import equal_rows, originals
from evoframe.evaluation.counts import summed_cells
from evoframe.networks.matrices import checked_rows
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.tables.dataset import Dataset
from evoframe.tables.messages import counted


class Splitting(NamedTuple):
    facts: RowFacts
    folds: list[tuple[int, Fold]]  # each with its repeat, from 1
    originals: np.ndarray  # [row] the first row of which it is a copy, or itself
    notices: list[str]


def row_facts(dataset: Dataset, groups: np.ndarray | None = None) -> RowFacts:
    """Copies stay together, and so do the rows that have one value in `groups`."""
    facts = _plain_facts(dataset).joining(originals(dataset))
    return facts if groups is None else facts.joining(groups)


def _plain_facts(dataset: Dataset) -> RowFacts:
    facts = RowFacts(len(dataset), dataset.labels if dataset.task == "classification" else None, None, dataset.key)
    if not isinstance(dataset, LogDataset):
        return facts
    spans = np.add.outer(dataset.starts, [0, dataset.windows.length - 1])
    return replace(facts, spans=spans).joining(dataset.recordings)


def split(dataset: Dataset, splitter: Splitter, repeats: int, seed: int) -> Splitting:
    facts, copied = _plain_facts(dataset), originals(dataset)
    # A splitter that cannot keep copies together in its folds may still shuffle for its inner splits.
    if splitter.duplicates != "apart" or type(splitter).model_fields["duplicates"].default == "apart":
        facts = facts.joining(equal_rows(dataset.inputs) if splitter.duplicates == "together" else copied)
    whole = _with_whole_cells(facts, dataset, splitter, seed)
    first = _folds(splitter, whole, generator(seed, 1, "folds"))
    limits.check_folds(len(first) * repeats, len(dataset))
    folds = [(1, fold) for fold in first]
    for repeat in range(2, repeats + 1):
        folds += [(repeat, fold) for fold in _folds(splitter, whole, generator(seed, repeat, "folds"))]
    notices = [*_copy_notices(first, copied), *_rare_class_notices(first, dataset)]
    return Splitting(facts, folds, copied, notices)


def _with_whole_cells(facts: RowFacts, dataset: Dataset, splitter: Splitter, seed: int) -> RowFacts:
    """In a summed-up table, a row tested apart from its inputs' other outcomes is one that training has ruled out."""
    if splitter.duplicates == "copies" and (cells := summed_cells(dataset)) is not None:
        with suppress(UsageError):  # They are too few for the folds.
            _folds(splitter, whole := facts.joining(cells), generator(seed, 1, "folds"))
            return whole
    return facts


def _folds(splitter: Splitter, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
    def positions(rows: np.ndarray) -> np.ndarray:
        return np.sort(checked_rows(rows, facts.size))

    given = call(splitter.split, facts, rng)
    try:
        folds = []
        for fold in given:
            search = facts.clear_of(test := positions(fold.test), positions(fold.search))
            train = search if fold.train is fold.search else facts.clear_of(test, positions(fold.train))
            names = (None if name is None else str(name) for name in (fold.rotation, fold.orientation))
            folds.append(Fold(search, train, test, *names))
    except (AttributeError, TypeError, ValueError):
        raise bad_result(splitter.split, given, f"a list of Folds of row indices from 0 to {facts.size - 1}") from None
    if not folds or not all(len(rows) for fold in folds for rows in (fold.search, fold.train, fold.test)):
        raise bad_result(splitter.split, given, "at least one fold, each with search, train and test rows")
    if any(np.isin(fold.test, seen, kind="table").any() for fold in folds for seen in (fold.search, fold.train)):
        raise bad_result(splitter.split, given, "folds whose test rows are neither search nor train rows")
    return folds


def _copy_notices(folds: list[Fold], copied: np.ndarray) -> Iterator[str]:
    if learnt := sum(int(np.isin(copied[fold.test], copied[fold.train], kind="table").sum()) for fold in folds):
        tested = sum(len(fold.test) for fold in folds)
        yield (
            f"With this splitter, test rows are copies of training rows ({learnt:,} of {tested:,}), "
            "which flatters a model that memorises."
        )
    elif copies := int((copied != np.arange(len(copied))).sum()):
        yield f"Each copy of a row stays with its original in every fold ({counted(copies, 'row')})."


def _rare_class_notices(folds: list[Fold], dataset: Dataset) -> Iterator[str]:
    if dataset.task == "classification":
        parts = max(2, len({fold.test.tobytes() for fold in folds}))
        counts = zip(dataset.classes, dataset.targets[0].counts(), strict=True)
        if rare := [f'"{name}" ({count})' for name, count in counts if count < parts]:
            listed = ", ".join(rare[:5]) + (f" and {len(rare) - 5} more" if len(rare) > 5 else "")
            yield f"Some classes have fewer rows than the {parts} folds, so some folds lack them: {listed}."

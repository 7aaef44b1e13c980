"""Permutation importance: how much worse a fold's score gets when one column is shuffled among its test rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from evoframe.api import Metric, Outcome
from evoframe.evaluation.scores import gain, of_rows, summarise
from evoframe.networks.sizes import inputs_read
from evoframe.networks.stored import AnyNetwork
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.target import Target
from evoframe.records import Importance
from evoframe.tables.table import LARGEST_INPUT, Column

_MOST_SHUFFLES = 5
_ENOUGH_ROWS = 2000  # Shuffling again steadies only smaller folds.
_FEWEST_ROWS = 8
_CELLS_AT_ONCE = 1 << 18


def columns_read(preparation: Preparation, predictor: object) -> list[str]:
    return list(dict.fromkeys(item.column for item in inputs_read(preparation, predictor)))


def affordable_rows(preparation: Preparation, predictor: object, train_rows: int, trainings: int) -> int:
    """How many predictions cost a small share of what the fold has cost. A clock would make results vary."""
    if not isinstance(predictor, AnyNetwork):  # Trees take far longer over a row.
        return 500 + train_rows // 2
    # Preparing a column takes a while however few the rows are, which pays for some cells of each.
    columns, inputs = len(preparation.columns), len(preparation.names)
    for_a_wide_table = columns * min(2 * _FEWEST_ROWS, 20_000 // inputs)
    return max(train_rows * (1 + 3 * trainings) + 2000 * columns // inputs, for_a_wide_table)


@dataclass(frozen=True, eq=False)
class ScoredFold:
    preparation: Preparation
    target: Target
    table: Mapping[str, Column]
    positions: np.ndarray  # [test row] its place in the table
    outcome: Outcome
    outputs: np.ndarray  # [test row, output]
    predict: Callable[[np.ndarray], np.ndarray]

    def losses(self, metric: Metric, budget: int, rng: np.random.Generator) -> dict[str, float | None]:
        """For each column that the predictor reads, from at most `budget` predictions. None where it is unknown."""
        if not (names := columns_read(self.preparation, self.outcome.predictor)):
            return {}
        rows, donors, changed = self._shuffles(names, budget, rng)
        if not len(rows) or (before := gain(metric, intact := of_rows(self.outcome, rows))) is None:
            return dict.fromkeys(names)
        losses, outputs = dict[str, float | None](), self.outputs[rows]
        answers = self._predictions(self._shuffled_inputs(names, rows, donors, changed))
        for name, differs, answer in zip(names, changed, answers, strict=True):
            (shuffled := outputs.copy())[differs] = answer
            predicted, probabilities = self.target.decode(shuffled, intact.exposures)
            after = gain(metric, replace(intact, predicted=predicted, probabilities=probabilities))
            losses[name] = None if after is None else before - after
        return losses

    def _shuffles(self, names: list[str], budget: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Test rows, the other test row that gives each its values, and [column, row] whether that changes it."""
        count = len(order := rng.permutation(len(self.positions)))
        spare = min(_ENOUGH_ROWS, budget // (4 * len(names))) // count
        shuffles = min(1 + spare, _MOST_SHUFFLES, count - 1)
        turn, place = np.divmod(np.arange(shuffles * count), count)
        rows, donors = order[place], order[(place + turn + 1) % count]
        values = np.array([self.table[name].values[self.positions] for name in names])
        changed = values[:, rows] != values[:, donors]
        kept = int(np.count_nonzero(changed.sum(0).cumsum() <= budget))  # A row that keeps its value costs nothing.
        if kept >= count:
            kept -= kept % count  # whole shuffles, so that every row counts equally
        elif kept < _FEWEST_ROWS:
            kept = 0
        return rows[:kept], donors[:kept], changed[:, :kept]

    def _shuffled_inputs(
        self, names: list[str], rows: np.ndarray, donors: np.ndarray, changed: np.ndarray
    ) -> Iterator[np.ndarray]:
        """For each column, the rows that change. All the inputs that are made of it move together."""
        preparation, inputs, places = self.preparation, np.asarray(self.outcome.inputs), dict[str, list[int]]()
        for place, item in enumerate(preparation.inputs):
            places.setdefault(item.column, []).append(place)
        if preparation.matrix:
            weights = np.array(preparation.matrix.weights)
            unreduced = preparation.model_copy(update={"matrix": None}).apply(self.table, self.positions)
        for name, differs in zip(names, changed, strict=True):
            own, takers, givers = places[name], rows[differs], donors[differs]
            shuffled = inputs[takers]
            if preparation.matrix:
                shifts = (unreduced[givers[:, None], own] - unreduced[takers[:, None], own]) @ weights[own]
                shuffled += shifts.clip(-LARGEST_INPUT, LARGEST_INPUT)
            else:
                shuffled[:, own] = inputs[givers[:, None], own]
            yield shuffled

    def _predictions(self, parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Each part's outputs. Small parts are predicted together, since a call has a price of its own."""
        for batch in _batches(parts):
            stacked = np.concatenate(batch)
            outputs = self.predict(stacked) if len(stacked) else self.outputs[:0]
            yield from (outputs[start:end] for start, end in pairwise(np.cumsum([0, *map(len, batch)])))


def _batches(parts: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
    batch, cells = [], 0
    for part in parts:
        batch.append(part)
        if (cells := cells + part.size) >= _CELLS_AT_ONCE:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch


def combined_importance(
    columns: Iterable[str], folds: Sequence[Mapping[str, float | None]], is_network: bool
) -> dict[str, Importance]:
    """From each fold's `losses`, the most important first. A column that a fold does not read loses it nothing."""
    found = {}
    for name in columns:
        summary = summarise(fold.get(name, 0.0) for fold in folds)
        read = sum(name in fold for fold in folds) / len(folds) if is_network else None
        found[name] = Importance(mean=summary.mean, sd=summary.sd, read=read)
    if any(folds) and all(loss is None for fold in folds for loss in fold.values()):
        return {}
    return dict(sorted(found.items(), key=lambda item: -(item[1].mean or 0)))

"""The teacher's boosted trees. They find the steps and the rare cases that networks smooth over."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from evoframe.api import Split
from evoframe.search.teacher.columns import CodedRows
from evoframe.search.teacher.mixture import Fitted
from evoframe.training.context import ModelContext

_MOST_ROUNDS, _PATIENCE = 500, 25
_VOTES, _ROUNDS_AT_ONCE = 2, 20
_MOST_WORK = 3e8  # cells times trees, in one fit: a few seconds
_SETTINGS = {
    "feature_fraction": 0.6,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 2,
    "min_data_in_leaf": 8,
    "min_data_per_group": 10,
    "feature_pre_filter": False,
    # The splits already fill the cores, and results must not depend on timing.
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
_NO_LIBRARY = (
    "LightGBM could not be loaded, so there are no boosted trees and no learnt steps, and errors are higher. "
    "It needs the OpenMP runtime: `brew install libomp` on macOS, or the package libgomp1 on Debian."
)


@dataclass(frozen=True)
class BoostedTrees:
    leaves: int
    learning_rate: float

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        try:
            import lightgbm  # noqa: F401
        except OSError:
            context.notify(_NO_LIBRARY)
            return None
        # A category of few levels is read by its codes, in place of its inputs.
        few = [category for category in rows.categories if not category.effects]
        is_number = ~np.array(rows.refines) & ~np.isin(rows.columns, [category.column for category in few])
        read = np.array([*(category.code for category in few), *np.flatnonzero(is_number)], np.intp)
        targets = [rows.labels] if rows.classes else list(rows.targets.T)

        def fit_split(split: Split) -> list[Any]:
            return [self._booster(rows, read, len(few), target, split, context) for target in targets]

        predictors = [
            partial(_outputs, boosters, read, len(rows.classes)) for boosters in context.map(fit_split, splits)
        ]
        return Fitted.averaging(predictors, rows, splits)._replace(votes=_VOTES)

    def _booster(
        self,
        rows: CodedRows,
        read: np.ndarray,
        categories: int,
        target: np.ndarray,
        split: Split,
        context: ModelContext,
    ) -> Any:
        import lightgbm

        classes = len(rows.classes)
        trees = rows.targets.shape[1] - (classes == 2)  # in a round, for all targets
        rounds = int(np.clip(_MOST_WORK / (len(rows) * len(read) * trees), 10, _MOST_ROUNDS))
        settings = _SETTINGS | {
            "objective": {0: "l2", 2: "binary"}.get(classes, "multiclass"),
            "num_class": classes if classes > 2 else 1,
            "num_leaves": self.leaves,
            "learning_rate": min(0.3, self.learning_rate * (_MOST_ROUNDS / rounds) ** 0.5),
            "seed": int(context.rng("trees", len(split[0]), int(split[1][0])).integers(2**30)),
        }

        def dataset(part: np.ndarray, reference: Any = None) -> Any:
            cells, weights = rows.inputs[np.ix_(part, read)], rows.weights[part]
            return lightgbm.Dataset(
                cells, target[part], reference, weights, categorical_feature=list(range(categories)), params=settings
            )

        booster = lightgbm.Booster(settings, training := dataset(split[0]))
        booster.add_valid(dataset(split[1], training), "held")
        losses: list[float] = []
        while len(losses) < rounds and (not losses or len(losses) - np.argmin(losses) <= _PATIENCE):
            context.check_stop()
            booster.update()
            losses.append(booster.eval_valid()[0][2])
        booster.best_iteration = 1 + int(np.argmin(losses))
        return booster.free_dataset()


def _outputs(boosters: Sequence[Any], read: np.ndarray, classes: int, inputs: np.ndarray) -> np.ndarray:
    sums = np.column_stack([_sums(booster, np.ascontiguousarray(inputs[:, read])) for booster in boosters])
    if classes == 2:
        return expit(np.hstack([-sums, sums]))
    return softmax(sums, axis=1) if classes else sums


def _sums(booster: Any, cells: np.ndarray) -> np.ndarray:
    """A few rounds at a time, so that their trees stay in the cache. That nearly halves the time."""
    ends = [*range(0, booster.best_iteration, _ROUNDS_AT_ONCE), booster.best_iteration]
    parts = (booster.predict(cells, start, end - start, raw_score=True, num_threads=1) for start, end in pairwise(ends))
    return reduce(add, parts)

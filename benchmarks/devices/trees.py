"""emlearn's best tree or forest within a budget of flash, chosen by inner validation."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import emlearn
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.devices.chips import CortexM0, Run
from benchmarks.quality.problems import Trial

_TOP = 254  # of inputs and targets: a Cortex-M0 holds such numbers within an instruction, so trees are smallest
_TREES = {True: (1, 3, 5, 9), False: (1, 2, 4, 8)}  # by whether they classify; a mean of 2, 4 or 8 needs no division
_SHARES = (1, 0.5, 0.25, 0.1)  # of the leaves that fit, since a smaller tree may be better
_BYTES_OF_A_LEAF, _TRIES = 9, 4


class Entry(NamedTuple):
    predicted: np.ndarray  # for the test rows
    flash: int
    run: Run
    per_connection: float = np.nan  # instructions, without the preparation
    read: Sequence[int] = ()  # the places of the inputs that trees test


def _features(trial: Trial) -> np.ndarray:
    """Ranks and one-hot inputs. This preparation is not charged to the trees."""
    table = pd.get_dummies(trial.inputs, dummy_na=True).astype(float)
    table = table.fillna(table.iloc[trial.train].median()).fillna(0).to_numpy()
    edges = np.quantile(table[trial.train], np.linspace(0, 1, _TOP), axis=0, method="nearest")
    return np.column_stack([np.searchsorted(*pair) for pair in zip(edges.T, table.T, strict=True)])


def _forest(trial: Trial, trees: int, leaves: int) -> Any:
    options = {"max_leaf_nodes": max(2, leaves), "random_state": trial.seed}
    if trees == 1:
        return (DecisionTreeClassifier if trial.classify else DecisionTreeRegressor)(**options)
    return (RandomForestClassifier if trial.classify else RandomForestRegressor)(trees, max_features=0.5, **options)


def _linked(forest: Any, folder: Path) -> CortexM0:
    for tree in getattr(forest, "estimators_", [forest]):
        # emlearn truncates thresholds and leaves, and tests with < where scikit-learn has <=.
        tree.tree_.threshold[:] = np.floor(tree.tree_.threshold) + 1
        tree.tree_.value[:] += 0.5 * (not hasattr(forest, "classes_"))
    model = emlearn.trees.Wrapper(forest, "inline", dtype="int16_t")
    code = model.save(name="trees", inference=["inline"], include_proba=False)
    # Its regressors return floats, whose library would take most of the budget.
    (folder / "trees.c").write_text(f"#include <stdint.h>\n#define float int32_t\n{code}")
    return CortexM0(folder / "trees.c", "trees_predict")


def best_trees(trial: Trial, budgets: Sequence[int], folder: Path) -> Iterator[Entry]:
    """One for each budget."""
    features, known = _features(trial), trial.target[trial.train]
    if trial.classify:
        classes, target = np.unique(known, return_inverse=True)
    else:
        step = np.ptp(known) / _TOP
        target = (known - known.min()) / step
    rows, scores = features[trial.train], dict[tuple[int, int], float]()
    folds, scoring = KFold(3, shuffle=True, random_state=0), "accuracy" if trial.classify else "neg_mean_squared_error"

    def fitted(trees: int, leaves: int) -> CortexM0:
        return _linked(_forest(trial, trees, leaves).fit(rows, target), folder)

    def most_leaves(trees: int, budget: int) -> int:
        leaves, most = max(2, budget // _BYTES_OF_A_LEAF // trees), 0
        for _ in range(_TRIES):
            flash = fitted(trees, leaves).flash
            most = max(most, leaves * (flash <= budget))
            if (aim := min(len(rows), max(2, int(leaves * 0.99 * budget / flash)))) in (leaves, most):
                break
            leaves = aim
        return most

    for budget in sorted(budgets):
        for trees in _TREES[trial.classify]:
            most = most_leaves(trees, budget)
            for size in {(trees, int(share * most)) for share in _SHARES[: 4 if trees == 1 else 2]} - scores.keys():
                if size[1] >= 2:
                    scores[size] = cross_val_score(
                        _forest(trial, *size), rows, target, cv=folds, scoring=scoring
                    ).mean()
        for size in sorted(scores, key=lambda size: (-scores[size], size)):
            if (program := _linked(forest := _forest(trial, *size).fit(rows, target), folder)).flash <= budget:
                break
        run = program.run(features[trial.test])
        predicted = classes[run.results] if trial.classify else known.min() + step * run.results
        yield Entry(predicted, program.flash, run, read=np.flatnonzero(forest.feature_importances_).tolist())

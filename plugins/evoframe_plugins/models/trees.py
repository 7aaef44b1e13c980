"""scikit-learn's tree ensembles, as yardsticks. They are scored but not saved."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from evoframe.api import Context, Design, Predictor, Rows
from evoframe_plugins.models.class_weights import Weighted, sample_weight


@dataclass(frozen=True)
class _Fitted:
    estimators: list[Any]  # one classifier, or a regressor for each target
    classes: int

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        with threadpool_limits(1, "openmp"):
            if not self.classes:
                return np.column_stack([estimator.predict(inputs) for estimator in self.estimators])
            probabilities = np.zeros((len(inputs), self.classes))
            probabilities[:, self.estimators[0].classes_] = self.estimators[0].predict_proba(inputs)
            return probabilities


def _fitted(classifier: type, regressor: type, rows: Rows, context: Context, **settings: Any) -> Predictor:
    if rows.classes and len(np.unique(rows.labels)) < 2:
        return rows.constant_network()
    kind, targets = (classifier, [rows.labels]) if rows.classes else (regressor, list(rows.targets.T))
    seed, weights = int(context.rng("trees").integers(2**32)), sample_weight(rows)
    with threadpool_limits(1, "openmp"):  # The folds already fill the cores.
        estimators = [
            kind(random_state=seed, **settings).fit(rows.inputs, target, sample_weight=weights) for target in targets
        ]
    return _Fitted(estimators, len(rows.classes))


class BoostedTrees(Weighted):
    """scikit-learn's histogram gradient boosting, without early stopping."""

    name = "boosted_trees"
    trees: int = Field(100, ge=1, le=100_000)
    """The number of boosting rounds."""
    learning_rate: float = Field(0.1, gt=0)
    """The share of each tree's correction that is applied."""

    def fit(self, design: Design, train: Rows, context: Context) -> Predictor:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        settings = {"max_iter": self.trees, "learning_rate": self.learning_rate, "early_stopping": False}
        return _fitted(
            HistGradientBoostingClassifier,
            HistGradientBoostingRegressor,
            train.weighted(self.class_weight),
            context,
            **settings,
        )


class RandomForest(Weighted):
    """scikit-learn's random forest."""

    name = "random_forest"
    trees: int = Field(100, ge=1, le=100_000)
    """The number of trees."""

    def fit(self, design: Design, train: Rows, context: Context) -> Predictor:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return _fitted(
            RandomForestClassifier,
            RandomForestRegressor,
            train.weighted(self.class_weight),
            context,
            n_estimators=self.trees,
        )

"""The tools that users would pick instead. Each returns its test predictions and its size."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.quality.problems import Trial

TUNING_TRIALS = 30
Answer = tuple[np.ndarray, int | None]
# Imported only when their peer runs, so that the others need no more than evoframe does.
LIBRARIES = {"optuna_mlp": "optuna", "catboost": "catboost", "realmlp": "pytabkit"}


def _prepared(trial: Trial) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    preparation = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    train = preparation.fit_transform(trial.inputs.iloc[trial.train])
    return train, trial.target[trial.train], preparation.transform(trial.inputs.iloc[trial.test])


def _mlp(trial: Trial, **settings):
    if trial.classify:
        return MLPClassifier(random_state=trial.seed, **settings)
    return TransformedTargetRegressor(MLPRegressor(random_state=trial.seed, **settings), transformer=StandardScaler())


def _answer(trial: Trial, estimator) -> Answer:
    inputs, target, test = _prepared(trial)
    network = getattr(estimator.fit(inputs, target), "regressor_", estimator)
    weights = [*network.coefs_, *network.intercepts_] if hasattr(network, "coefs_") else []
    return trial.predictions(estimator, test), sum(layer.size for layer in weights) or None


def _unscaled(trial: Trial) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For tools that scale their own inputs: medians in the gaps, and a column for each category."""
    medians = trial.inputs.iloc[trial.train].select_dtypes("number").median()
    inputs = pd.get_dummies(trial.inputs.fillna(medians), dtype=float).fillna(0).to_numpy()
    return inputs[trial.train], trial.target[trial.train], inputs[trial.test]


def _unscaled_answer(trial: Trial, estimator: BaseEstimator) -> Answer:
    train, target, test = _unscaled(trial)
    if trial.classify:
        classes, codes = np.unique(target, return_inverse=True)
        return classes[estimator.fit(train, codes).predict(test).ravel()], None
    mean, deviation = target.mean(), target.std()
    predicted = estimator.fit(train, (target - mean) / deviation).predict(test)
    return mean + deviation * predicted.ravel().astype(float), None


def linear(trial: Trial) -> Answer:
    return _answer(trial, LogisticRegression(max_iter=1000) if trial.classify else Ridge())


def sklearn_mlp(trial: Trial) -> Answer:
    return _answer(trial, _mlp(trial))


def boosted_trees(trial: Trial) -> Answer:
    kind = HistGradientBoostingClassifier if trial.classify else HistGradientBoostingRegressor
    return _answer(trial, kind(early_stopping=False, random_state=trial.seed))


def random_forest(trial: Trial) -> Answer:
    kind = RandomForestClassifier if trial.classify else RandomForestRegressor
    return _answer(trial, kind(random_state=trial.seed))


def default_catboost(trial: Trial) -> tuple[BaseEstimator, pd.DataFrame]:
    """Fitted as its users do, with categories as `cat_features` and gaps left in. And the test rows for it."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    categories = list(trial.inputs.select_dtypes(exclude="number"))
    inputs = trial.inputs.assign(**{name: trial.inputs[name].astype(object).map(str) for name in categories})
    kind = CatBoostClassifier if trial.classify else CatBoostRegressor
    model = kind(cat_features=categories, random_seed=trial.seed, thread_count=1, verbose=0, allow_writing_files=False)
    return model.fit(inputs.iloc[trial.train], trial.target[trial.train]), inputs.iloc[trial.test]


def catboost(trial: Trial) -> Answer:
    return trial.predictions(*default_catboost(trial)), None


def realmlp(trial: Trial) -> Answer:
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    kind = RealMLP_TD_Classifier if trial.classify else RealMLP_TD_Regressor
    return _unscaled_answer(trial, kind(random_state=trial.seed, n_threads=1, device="cpu"))


def optuna_mlp(trial: Trial) -> Answer:
    import optuna

    inputs, target, _ = _prepared(trial)
    fit_inputs, held_inputs, fit_target, held_target = train_test_split(
        inputs, target, test_size=0.25, random_state=trial.seed
    )

    def suggested(choice):
        layers = range(choice.suggest_int("layers", 1, 3))
        return _mlp(
            trial,
            hidden_layer_sizes=[choice.suggest_int(f"units{layer}", 4, 128, log=True) for layer in layers],
            activation=choice.suggest_categorical("activation", ["relu", "tanh"]),
            alpha=choice.suggest_float("alpha", 1e-6, 1.0, log=True),
            learning_rate_init=choice.suggest_float("learning_rate", 3e-4, 3e-2, log=True),
        )

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=trial.seed))
    study.optimize(
        lambda choice: suggested(choice).fit(fit_inputs, fit_target).score(held_inputs, held_target), TUNING_TRIALS
    )
    return _answer(trial, suggested(study.best_trial))


PEERS = {
    peer.__name__: peer for peer in (linear, sklearn_mlp, optuna_mlp, realmlp, boosted_trees, random_forest, catboost)
}


def peers_on(suite: str) -> dict[str, Callable[[Trial], Answer]]:
    """The two tuned networks are slow, so a suite has one of them at most."""
    if suite in ("modern", "long"):
        return {"linear": linear, "catboost": catboost}
    absent = optuna_mlp if suite == "pool" else realmlp
    return {name: peer for name, peer in PEERS.items() if peer is not absent}

"""The tools that users would pick instead. Each returns its test predictions and its size."""

import numpy as np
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
    return estimator.predict(test), sum(layer.size for layer in weights) or None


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


PEERS = {peer.__name__: peer for peer in (linear, sklearn_mlp, optuna_mlp, boosted_trees, random_forest)}

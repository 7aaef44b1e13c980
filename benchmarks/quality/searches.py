"""evoframe's entrants: the estimators, with their defaults but for the options given here."""

from functools import cache, partial

from sklearn.datasets import load_iris

from benchmarks.quality.peers import Answer
from benchmarks.quality.problems import Trial
from evoframe.estimators import EvolvedClassifier, EvolvedRegressor


def search(trial: Trial, **options) -> Answer:
    kind = EvolvedClassifier if trial.classify else EvolvedRegressor
    estimator = kind(options=options, random_state=trial.seed)
    estimator.fit(trial.inputs.iloc[trial.train], trial.target[trial.train])
    return trial.predictions(estimator, trial.inputs.iloc[trial.test]), estimator.connections_


@cache
def warm_up() -> None:
    """Compile or load every kernel that a search needs."""
    EvolvedClassifier(population=2, generations=3, random_state=0).fit(*load_iris(return_X_y=True))


SEARCHES = {"evolved": search, "ensemble": partial(search, ensemble=8)}
# Each changes the default in one way, or under a cap, the capped default.
INGREDIENTS = {
    "no teacher": partial(search, teacher=False),
    "no inheritance": partial(search, inherit=False),
    "neither": partial(search, teacher=False, inherit=False),
    "pruning": partial(search, strategy="pruning"),
    "random": partial(search, strategy="random"),
    "no bins": partial(search, normalizer="robust"),
    "no lasso": partial(search, lasso=0),
    "crossover": partial(search, crossover="unit"),
    "at most 100": partial(search, max_connections=100),
    "at most 100, pruning": partial(search, max_connections=100, strategy="pruning"),
    "at most 150": partial(search, max_connections=150),
    "at most 50": partial(search, max_connections=50),
    "at most 50, pruning": partial(search, max_connections=50, strategy="pruning"),
    "at most 50, random": partial(search, max_connections=50, strategy="random"),
}

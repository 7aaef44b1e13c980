"""evoframe's entrants: the estimators, with their defaults but for the options given here."""

from functools import partial

from benchmarks.quality.peers import Answer
from benchmarks.quality.problems import Trial
from evoframe.estimators import EvolvedClassifier, EvolvedRegressor
from evoframe_plugins.models.evolved import Evolved

SMALL = 100  # connections


def search(trial: Trial, **options) -> Answer:
    kind = EvolvedClassifier if trial.classify else EvolvedRegressor
    estimator = kind(options=options, random_state=trial.seed)
    estimator.fit(trial.inputs.iloc[trial.train], trial.target[trial.train])
    return estimator.predict(trial.inputs.iloc[trial.test]), estimator.connections_


def _without(*names: str) -> partial:
    usual = Evolved.model_fields["mutation"].default
    return partial(search, mutation=[m for m in usual if (m if isinstance(m, str) else m["use"]) not in names])


SEARCHES = {
    "evolved": search,
    "random_search": partial(search, use="random_search"),
    "ensemble": partial(search, ensemble=8),
}
INGREDIENTS = {
    "no bins": partial(search, normalizer="robust"),
    "no averaging": partial(search, averaging=0),
    "no lasso": partial(search, lasso=0),
    "no label smoothing": partial(search, label_smoothing=0),
    "no cuts by weight": _without("prune", "drop_input", "remove_unit"),
    "no crossover": partial(search, crossover="none"),
    "no finalists": partial(search, finalists=1),
    "no restarts": partial(search, restarts=1),
    "penalty 0.01": partial(search, fitness={"use": "validation_error", "penalty": 0.01}),
    f"evolved, at most {SMALL}": partial(search, max_connections=SMALL),
    f"evolved, at most {SMALL}, no penalty": partial(
        search, max_connections=SMALL, fitness={"use": "validation_error", "penalty": 0}
    ),
    f"random_search, at most {SMALL}": partial(search, use="random_search", max_connections=SMALL),
}

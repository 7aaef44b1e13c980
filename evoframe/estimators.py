"""scikit-learn estimators. They build what a run builds as its final model, with no run folder."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from evoframe.api import Predictor
from evoframe.api.slices import joined, predicted_slices, refuse_overflow
from evoframe.api.trained_model import TrainedModel, read_new_rows
from evoframe.errors import UsageError
from evoframe.evaluation.leaks import leak_warnings
from evoframe.executors.compilers import compiling_ahead
from evoframe.frames import as_frame, class_target, dataset_of, group_numbers, quantity_targets, with_names
from evoframe.networks.sizes import fitted_numbers
from evoframe.networks.stored import AnyNetwork
from evoframe.pipeline.constraints import with_monotonic_cst
from evoframe.pipeline.single_fit import SingleFit
from evoframe.store.files import write_atomically
from evoframe.store.models import model_bytes
from evoframe.tables.dataset import Task
from evoframe.tables.messages import some
from evoframe.tables.table import Column
from evoframe.training.resources import available_cores

_NOT_MODEL_OPTIONS = ("random_state", "n_jobs", "options", "pos_label", "interval_folds")


class _NoNetwork(UsageError, AttributeError):
    """scikit-learn and notebooks try every attribute, and pass over those that raise AttributeError."""


class _Evolved(BaseEstimator):
    options: Mapping[str, Any] | None
    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle lacks the parameters that were added after it was written. Each of those is None by default."""
        super().__setstate__(dict.fromkeys(self._get_param_names()) | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "connections_")

    @property
    def model_(self) -> TrainedModel:
        """The fitted model, to export, explain or draw."""
        check_is_fitted(self)
        preparation, predictor, target, *_ = self._fitted
        if not isinstance(predictor, AnyNetwork):
            raise _NoNetwork("only evoframe's networks can be saved, and `options` chose another kind of model.")
        return TrainedModel(preparation, predictor, target, self._reading)

    @property
    def fitted_numbers_(self) -> int | None:
        """The connections, and the numbers that its preparation needs."""
        check_is_fitted(self)
        return fitted_numbers(self._fitted.preparation, self._fitted.predictor, self._fitted.target)

    @property
    def front_(self) -> pd.DataFrame:
        """Smallest first: `connections`, the search's `error`, and a fitted `estimator` with that network."""
        check_is_fitted(self)
        points = [(self._with_network(network), error) for network, error in self._fitted.front]
        rows = [(estimator.connections_, error, estimator) for estimator, error in points]
        return pd.DataFrame(rows, columns=["connections", "error", "estimator"])

    def _with_network(self, network: Predictor) -> Self:
        """The intervals were measured for the winner, so another network has none."""
        other, target = copy.copy(self), self._fitted.target.model_copy(update={"residuals": ()})
        other._fitted = self._fitted._replace(predictor=network, target=target)
        other.connections_ = getattr(network, "connections", None)
        return other

    def save(self, path: str | Path) -> None:
        """Write a model file, for `evoframe predict`, `evoframe export` and `evoframe.load`."""
        write_atomically(Path(path), model_bytes(self.model_))

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Columns count by their place, as everywhere in scikit-learn."""
        frame = as_frame(X, self)
        if frame.empty:  # scikit-learn's own message says whether rows or columns are lacking
            check_array(np.empty(frame.shape), estimator=self, input_name="X")
        validate_data(self, frame, reset=reset, skip_check_array=True)
        return with_names(frame.set_axis(getattr(self, "feature_names_in_", range(frame.shape[1])), axis="columns"))

    def _check_target_given(self, y: Any) -> None:
        if y is None:
            raise UsageError(f"{type(self).__name__} requires y to be passed, but the target y is None.")

    def _fit(
        self,
        X: Any,
        task: Task,
        targets: Sequence[Column],
        sample_weight: Any,
        groups: Any,
        positive: str | None = None,
        **translated: Any,
    ) -> Self:
        self.__dict__.pop("connections_", None)  # A fit that fails must not leave the last model under new columns.
        frame = self._frame(X, reset=True)
        dataset = replace(dataset_of(frame, task, targets, sample_weight), positive=positive)
        groups = group_numbers(groups, len(targets[0].values), dataset)
        labels = getattr(self, "feature_names_in_", frame.columns)
        options = with_monotonic_cst(self._model_options(translated), labels, dataset)
        single = SingleFit(dataset, groups, options, type(self).__name__, self._seed(), self._workers())
        with compiling_ahead(self._workers()):
            self._fitted = single.fitted(self._interval_folds())
        self._reading = dataset.reading
        for notice in (*dataset.notices, *leak_warnings(dataset), *self._fitted.notices):
            warnings.warn(notice, stacklevel=3)
        self.connections_: int | None = getattr(self._fitted.predictor, "connections", None)
        return self

    def _model_options(self, translated: Mapping[str, Any]) -> dict[str, Any]:
        given = {
            name: value.tolist() if isinstance(value, np.ndarray | np.generic) else value
            for name, value in {**self.get_params(deep=False), **translated}.items()
            if value is not None and name not in _NOT_MODEL_OPTIONS
        }
        if not isinstance(self.options, Mapping | None):
            raise UsageError(f'`options` must be a dict, such as {{"epochs": 100}}, not {self.options!r}.')
        if twice := sorted(given.keys() & (self.options or {})):
            raise UsageError(f"`{twice[0]}` is given both as a parameter and in `options`. Remove one.")
        return {"use": "evolved", **given, **(self.options or {})}

    def _interval_folds(self) -> int | None:
        return None

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _workers(self) -> int:
        jobs = self.n_jobs
        if jobs is None:  # 1, unless `joblib.parallel_config` says otherwise
            return effective_n_jobs(None)
        if not isinstance(jobs, Integral) or jobs == 0:
            raise UsageError(f"`n_jobs` must be a number of threads, or -1 for all cores, not {jobs!r}.")
        return int(jobs) if jobs > 0 else max(1, available_cores() + 1 + int(jobs))

    def _decoded(self, X: Any, *, as_probabilities: bool = False) -> np.ndarray:
        check_is_fitted(self)
        frame, (preparation, predictor, target, *_) = self._frame(X, reset=False), self._fitted
        table = read_new_rows(frame, preparation, self._reading, stacklevel=4)

        def parts() -> Iterator[list[Any]]:
            done = 0
            for _, outputs in predicted_slices(predictor, table, preparation):
                predicted, probabilities = target.decode(np.reshape(outputs, (len(outputs), -1)))
                refuse_overflow(table, predicted if probabilities is None else probabilities, done)
                done += len(outputs)
                yield [probabilities if as_probabilities else predicted]

        with np.errstate(all="ignore"):
            return joined(parts(), len(table))[0]


class EvolvedClassifier(ClassifierMixin, _Evolved):
    """Evolve a small neural network that predicts a class from numbers, categories, dates and gaps.

    The parameters are the options of the model `evolved`, and None is that model's default. `options` takes its
    other options, and `use` and the preparation's, such as `normalizer`. `teacher` may be any scikit-learn estimator.
    `monotonic_cst` is scikit-learn's form of `monotone`: 1, -1 or 0 for each column, or a dict by name.
    `n_jobs` threads train, with the same result for any number.
    With two classes, `threshold` is the probability from which `pos_label` (by default the second class) is predicted,
    or a goal such as {"recall": 0.95}.
    After `fit`, `connections_` counts the weights, biases included, and `threshold_` is the threshold or None.
    """

    def __init__(
        self,
        *,
        population: int | None = None,
        generations: int | None = None,
        trainings: int | None = None,
        ensemble: int | None = None,
        max_connections: int | None = None,
        max_bytes: int | None = None,
        max_trainings: int | None = None,
        max_seconds: float | None = None,
        activations: str | Sequence[str] | None = None,
        teacher: Any = None,
        monotonic_cst: Sequence[int] | Mapping[str, int] | None = None,
        additive: bool | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        threshold: float | Mapping[str, float] | None = None,
        pos_label: Any = None,
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.trainings = trainings
        self.ensemble = ensemble
        self.max_connections = max_connections
        self.max_bytes = max_bytes
        self.max_trainings = max_trainings
        self.max_seconds = max_seconds
        self.activations = activations
        self.teacher = teacher
        self.monotonic_cst = monotonic_cst
        self.additive = additive
        self.options = options
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.class_weight = class_weight
        self.threshold = threshold
        self.pos_label = pos_label

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with one value in `groups`, such as a patient's, are never validated on each other."""
        self._check_target_given(y)
        (target, classes), weights = class_target(y), self.class_weight
        if isinstance(weights, Mapping):
            by_class = compute_class_weight(dict(weights), classes=classes, y=classes[target.values])
            weights = dict(zip(target.levels, by_class.tolist(), strict=True))
        self._fit(X, "classification", [target], sample_weight, groups, self._positive(classes), class_weight=weights)
        self.classes_ = classes
        return self

    @property
    def threshold_(self) -> float | None:
        return self._fitted.threshold

    def _positive(self, classes: np.ndarray) -> str | None:
        if self.pos_label is not None and self.pos_label not in classes.tolist():
            raise UsageError(f"`pos_label` is {self.pos_label!r}, but the classes are {some(classes.tolist())}.")
        place = 1 if self.pos_label is None else classes.tolist().index(self.pos_label)
        return str(classes[place]) if len(classes) == 2 else None

    def predict(self, X: Any) -> np.ndarray:
        labels = self._decoded(X)
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> np.ndarray:
        """[row, class], in the order of `classes_`."""
        probabilities = self._decoded(X, as_probabilities=True)
        for caveat in self._fitted.target.caveats:
            warnings.warn(caveat, stacklevel=2)
        return probabilities


class EvolvedRegressor(RegressorMixin, _Evolved):
    """Evolve a small neural network that predicts one or more quantities. The parameters are `EvolvedClassifier`'s.

    `loss` is a name, a dict such as {"use": "quantile", "level": 0.9}, or a `Loss`.
    With `interval_folds`, `fit` builds so many more models, and keeps their errors on the rows that each did not see.
    `predict_interval` needs those.
    """

    def __init__(
        self,
        *,
        population: int | None = None,
        generations: int | None = None,
        trainings: int | None = None,
        ensemble: int | None = None,
        max_connections: int | None = None,
        max_bytes: int | None = None,
        max_trainings: int | None = None,
        max_seconds: float | None = None,
        activations: str | Sequence[str] | None = None,
        teacher: Any = None,
        monotonic_cst: Sequence[int] | Mapping[str, int] | None = None,
        additive: bool | None = None,
        loss: Any = None,
        interval_folds: int | None = None,
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.trainings = trainings
        self.ensemble = ensemble
        self.max_connections = max_connections
        self.max_bytes = max_bytes
        self.max_trainings = max_trainings
        self.max_seconds = max_seconds
        self.activations = activations
        self.teacher = teacher
        self.monotonic_cst = monotonic_cst
        self.additive = additive
        self.options = options
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.loss = loss
        self.interval_folds = interval_folds

    def _interval_folds(self) -> int | None:
        if (folds := self.interval_folds) is not None and not (isinstance(folds, Integral) and folds >= 2):
            raise UsageError(f"`interval_folds` must be None or a whole number from 2, not {folds!r}.")
        return folds

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        self._check_target_given(y)
        targets, self._target_shape = quantity_targets(y)
        return self._fit(X, "regression", targets, sample_weight, groups)

    def predict(self, X: Any) -> np.ndarray:
        return self._decoded(X).reshape(-1, *self._target_shape)

    def predict_interval(self, X: Any, interval: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper bounds, each shaped as `predict`'s result, that hold this share of new rows."""
        predicted = self._decoded(X)
        lower, upper = self._fitted.target.bounds(predicted, interval)
        return lower.reshape(-1, *self._target_shape), upper.reshape(-1, *self._target_shape)

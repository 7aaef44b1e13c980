"""Teachers that users bring: any model, or a scikit-learn estimator."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evoframe.api import Affine, Context, Design, Model, Predictor, Problem, Rows, Split, UsageError, unknown
from evoframe.api.faults import bad_result, call, call_for, described
from evoframe.networks.compiled_loss import LARGEST_LOG
from evoframe.preparation.target import Link
from evoframe.records import plain
from evoframe.search.teacher.columns import CodedRows
from evoframe.search.teacher.mixture import Fitted, Predict
from evoframe.training.context import ModelContext


@dataclass(frozen=True, eq=False)
class CustomMember:
    """The model is fitted once for each split. It reads no bins, which only small networks need."""

    model: Model

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted:
        reads_bins = self.model.default_normalizer in ("bins", "learnt")
        read = np.flatnonzero(rows.numbers & (~np.array(rows.refines) | reads_bins))
        own, back = _for_the_link(rows.plain(read), self.model._loss_link or "identity")
        predictors = []
        for number, (training, _) in enumerate(splits):
            context.check_stop()
            model, part, aside = copy.deepcopy(self.model), own.take(training), context.aside(number)
            predictor = call(model.fit, plain(call(model.design, part, aside)), part, aside)
            context.absorb(aside)
            if not callable(getattr(predictor, "predict", None)):
                raise bad_result(model.fit, predictor, "an object with a method predict(inputs)")
            predictors.append(partial(self._outputs, predictor, back, read, rows))
        return Fitted.averaging(predictors, rows, splits)

    def _outputs(
        self, predictor: Predictor, back: Predict, read: np.ndarray, rows: Rows, inputs: np.ndarray
    ) -> np.ndarray:
        given = call_for(self.model, predictor.predict, np.ascontiguousarray(inputs[:, read]))
        outputs, shape = np.asarray(given), (len(inputs), rows.targets.shape[1])
        outputs = outputs[:, None] if outputs.ndim == 1 else outputs
        if outputs.shape != shape or outputs.dtype.kind not in "biuf" or not np.isfinite(outputs).all():
            raise bad_result(self.model.fit, given, f"a predictor that gives finite numbers of shape {shape}")
        if rows.classes and (outputs.min() < 0 or not outputs.any(1).all()):
            raise bad_result(self.model.fit, given, "a predictor that gives no negative score, and no row all zero")
        return outputs / outputs.sum(1, keepdims=True) if rows.classes else back(outputs.astype(float))


def _for_the_link(rows: Rows, link: Link) -> tuple[Rows, Predict]:
    """The rows as a model with this link needs them, and the way from its outputs to the scale of the given targets."""
    if link == "identity":
        return rows.replace(_link=link), np.asarray
    values = rows._in_own_units(rows.targets)
    if values.min() < 0:
        raise UsageError("the teacher's loss has the log link, which predicts nothing below 0, but a target is.")
    means = np.where(values.any(0), values.mean(0), 1)
    scales = tuple(Affine(scale=1 / mean) for mean in means)

    def back(outputs: np.ndarray) -> np.ndarray:
        pairs = zip(rows._target_scales, (np.exp(outputs.clip(max=LARGEST_LOG)) * means).T, strict=True)
        return np.column_stack([scale.apply(own) for scale, own in pairs])

    return rows.replace(targets=(values / means).astype(np.float32), _scales=scales, _link=link), back


def is_estimator(given: Any) -> bool:
    return not isinstance(given, type) and all(hasattr(given, name) for name in ("get_params", "fit", "predict"))


class Estimator(Model):
    """A scikit-learn estimator as a model. It is cloned, and seeded unless it has a seed."""

    name = "estimator"
    estimator: Any

    def check(self, problem: Problem) -> None:
        from sklearn.base import is_classifier

        is_for_classes = hasattr(self.estimator, "predict_proba") or is_classifier(self.estimator)
        if is_for_classes != bool(problem.classes):
            wanted = "classifier" if problem.classes else "regressor"
            raise UsageError(f"the task is {problem.task}, so `teacher` must be a {wanted}, not {self.estimator!r}.")

    def fit(self, design: Design, train: Rows, context: Context) -> Predictor:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        if train.classes and len(np.unique(train.labels)) < 2:
            return train.constant_network()
        rng, estimator, weights = context.rng("estimator"), clone(self.estimator), {}
        unseeded = [
            name for name, seed in estimator.get_params().items() if name.endswith("random_state") and seed is None
        ]
        if unseeded:
            estimator.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        if np.ptp(train.weights) and has_fit_parameter(estimator, "sample_weight"):
            weights = {"sample_weight": train.weights}
        elif np.ptp(train.weights):  # Drawing rows by their weights does the same.
            train = train.take(rng.choice(len(train), len(train), p=train.weights / train.weights.sum(dtype=float)))
        present, labels = np.unique(train.labels, return_inverse=True)
        _number_the_classes(estimator, train.classes, present)
        # Settings such as a Poisson loss mean the user's units.
        targets, scales = [labels] if train.classes else train._in_own_units(train.targets).T, train._target_scales
        try:
            with threadpool_limits(1, "openmp"):  # The folds already fill the cores.
                fitted = [clone(estimator).fit(train.inputs, target, **weights) for target in targets]
        except (ValueError, TypeError) as error:
            raise UsageError(f"the teacher {self.estimator!r} could not be fitted: {described(error)}") from error
        return _FittedEstimators(fitted, np.eye(len(train.classes))[present] if train.classes else None, scales)


def _number_the_classes(estimator: Any, classes: tuple[str, ...], present: np.ndarray) -> None:
    """It is fitted on the classes' numbers, as some estimators insist, but its class weights are by their names."""
    for name, given in estimator.get_params().items():
        if classes and name.endswith(("class_weight", "class_weights")) and isinstance(given, Mapping):
            by_name = {_class_named(key, classes): weight for key, weight in given.items()}
            estimator.set_params(**{name: {n: by_name.get(classes[place], 1.0) for n, place in enumerate(present)}})


def _class_named(key: object, classes: tuple[str, ...]) -> str:
    """As in a dict, the keys 1, 1.0 and True are the same."""
    alike = (key, round(key), float(key), bool(key)) if isinstance(key, Real) else (key,)
    if (name := next((str(same) for same in alike if same == key and str(same) in classes), None)) is None:
        raise UsageError(f"the teacher's class weights: {unknown('class', str(key), classes)}")
    return name


@dataclass(frozen=True)
class _FittedEstimators:
    estimators: list[Any]  # one classifier, or a regressor for each target
    classes: np.ndarray | None  # [class that it has seen, class] 1 where they are the same
    scales: Sequence[Affine]  # [target]

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        with threadpool_limits(1, "openmp"):
            if self.classes is None:
                pairs = zip(self.estimators, self.scales, strict=True)
                return np.column_stack([scale.apply(np.ravel(e.predict(inputs)).astype(float)) for e, scale in pairs])
            if hasattr(classifier := self.estimators[0], "predict_proba"):
                return classifier.predict_proba(inputs) @ self.classes
            return self.classes[np.ravel(classifier.predict(inputs))]

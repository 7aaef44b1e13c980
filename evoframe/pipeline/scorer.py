"""Check what a fitted predictor gives, and score it on its fold's rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evoframe.api import Metric, Model, Outcome, Predictor
from evoframe.api.faults import bad_result, call_for
from evoframe.api.trained_model import prediction_columns
from evoframe.errors import PluginError
from evoframe.evaluation.importance import ScoredFold, affordable_rows
from evoframe.evaluation.scores import Scores, score
from evoframe.networks import Codebook, Network
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.sizes import connections_of, fitted_numbers
from evoframe.networks.topology import frozen
from evoframe.pipeline.final_models import final_models
from evoframe.pipeline.prepared_rows import Prepared
from evoframe.pipeline.tasks import Fit, FitResult
from evoframe.preparation.target import actual_values
from evoframe.records import CurveRecord, FitRecord, FrontPoint, plain
from evoframe.training.context import ModelContext


@dataclass(frozen=True)
class Scorer:
    prepared: Prepared
    metrics: Sequence[Metric]
    model: Model

    def result(self, predictor: Predictor, context: ModelContext, fit: Fit, train_inputs: np.ndarray) -> FitResult:
        if self.prepared.trains_on_others:  # Scores are those of the saved model.
            train_inputs = self.prepared.inputs(fit.train)
        train = score(self.metrics, self._outcome(predictor, fit.train, train_inputs)[0]).numbers
        saved: dict[str, Any] = {}
        if fit.is_saved or not fit.fold:
            saved = final_models(self.prepared, predictor, context, train_inputs, fit.train)._asdict()
        if not fit.fold:
            return FitResult(fold=0, record=self._record(predictor, context, {}), train=train, **saved)
        inputs = self.prepared.inputs(fit.test)
        outcome, outputs = self._outcome(predictor, fit.test, inputs)
        test = score(self.metrics, outcome)
        front_scores = {
            place: score(self.metrics, self._outcome(point, fit.test, inputs)[0]).numbers
            for place, (point, _) in enumerate(context.front)
        }
        return FitResult(
            fold=fit.fold,
            record=self._record(predictor, context, front_scores),
            train=train,
            test=test.numbers,
            details=test.details,
            predicted=outcome.predicted,
            columns=prediction_columns(self.prepared.target, predictor, inputs, outputs, outcome.exposures),
            losses=self._losses(predictor, context, fit, outcome, outputs, test),
            **saved,
        )

    def _losses(
        self, predictor: Predictor, context: ModelContext, fit: Fit, outcome: Outcome, outputs: np.ndarray, test: Scores
    ) -> dict[str, float | None]:
        dataset, preparation, target = self.prepared.data.dataset, self.prepared.preparation, self.prepared.target
        metric = next((metric for metric in self.metrics if metric.name in test.numbers), None)
        table = {column.name: column for column in dataset.inputs}
        if metric and target.task != "clustering":
            if isinstance(predictor, RoundedNetwork):  # Its integers read raw columns, so its weights stand in.
                predictor = Network(predictor.topology, predictor.weights)
                outcome, outputs = self._outcome(predictor, fit.test, np.asarray(outcome.inputs))
            fold = ScoredFold(preparation, target, table, fit.test, outcome, outputs, partial(self._checked, predictor))
            budget = affordable_rows(preparation, predictor, len(fit.train), context.trainings)
            with suppress(PluginError):  # Shuffled rows may be impossible ones, which a plugin is free to refuse.
                return fold.losses(metric, budget, context.rng("importance"))
        return dict.fromkeys(table)

    def outcome(self, predictor: Predictor, positions: np.ndarray) -> Outcome:
        """Without the inputs and the predictor, which are large."""
        outcome, _ = self._outcome(predictor, positions, self.prepared.inputs(positions))
        return replace(outcome, inputs=None, predictor=None)

    def _outcome(self, predictor: Predictor, positions: np.ndarray, inputs: np.ndarray) -> tuple[Outcome, np.ndarray]:
        dataset, outputs = self.prepared.data.dataset, self._outputs(predictor, positions, inputs)
        exposures = dataset.exposures_of(positions)
        predicted, probabilities = self.prepared.target.decode(outputs, exposures)
        outcome = Outcome(
            actual=frozen(actual_values(dataset, positions)),
            predicted=frozen(predicted),
            probabilities=None if probabilities is None else frozen(probabilities),
            classes=dataset.classes,
            positive=None if dataset.positive is None else dataset.classes.index(dataset.positive),
            inputs=inputs,
            predictor=predictor,
            weights=None if dataset.weights is None else frozen(dataset.weights[positions]),
            exposures=None if exposures is None else frozen(exposures),
        )
        return outcome, outputs

    def _outputs(self, predictor: Predictor, positions: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        if isinstance(predictor, RoundedNetwork):
            return predictor.predict_columns(self.prepared.data.dataset.inputs, positions)
        return self._checked(predictor, inputs)

    def _checked(self, predictor: Predictor, inputs: np.ndarray) -> np.ndarray:
        target, given = self.prepared.target, call_for(self.model, predictor.predict, inputs)
        try:
            outputs = np.array(given)
        except (TypeError, ValueError):
            raise bad_result(self.model.fit, given, "a predictor that gives an array") from None
        if isinstance(predictor, Codebook) and target.task != "clustering":
            raise bad_result(self.model.fit, predictor, f"a predictor for {target.task}")
        if target.task == "clustering":
            expected = f"{len(inputs)} whole numbers"
            valid = outputs.shape == (len(inputs),) and outputs.dtype.kind in "iu"
        else:
            expected = f"finite numbers of shape {(len(inputs), target.outputs)}"
            outputs = outputs[:, None] if outputs.ndim == 1 else outputs
            valid = outputs.shape == (len(inputs), target.outputs) and outputs.dtype.kind in "biuf"
            valid = valid and bool(np.isfinite(outputs).all())
        if target.task == "classification":
            expected += ", none negative and no row all zero"
            valid = valid and outputs.min() >= 0 and bool(outputs.any(1).all())
        if not valid:
            raise bad_result(self.model.fit, outputs, f"a predictor that gives {expected}")
        return outputs

    def _record(self, predictor: Predictor, context: ModelContext, front_scores: dict[int, dict]) -> FitRecord:
        front = [
            FrontPoint(
                connections=connections_of(point) or 0,
                fitted_numbers=self._numbers(point),
                bytes=self._bytes(point),
                error=error,
                test=front_scores.get(place, {}),
            )
            for place, (point, error) in enumerate(context.front)
        ]
        return FitRecord(
            connections=connections_of(predictor),
            fitted_numbers=self._numbers(predictor),
            bytes=self._bytes(predictor),
            trainings=context.trainings,
            teacher_trainings=context.teacher_trainings,
            curve=self._curve(*context.curve) if context.curve else None,
            front=front,
            facts=context.facts,
        )

    def _numbers(self, predictor: Predictor) -> int | None:
        return fitted_numbers(self.prepared.preparation, predictor, self.prepared.target)

    def _bytes(self, predictor: Predictor) -> int | None:
        if not isinstance(predictor, RoundedNetwork):
            return None
        return predictor.integer.footprint(self.prepared.preparation, self.prepared.target).flash

    def _curve(self, training: np.ndarray, validation: np.ndarray | None, kept: int) -> CurveRecord:
        scales = self.prepared.target.scales
        units = scales[0].scale ** -2 if len(scales) == 1 and not self.model._loss_link else 1

        def shortened(errors: np.ndarray) -> tuple[float | None, ...]:
            return plain([float(f"{error * units:.6g}") for error in errors])

        return CurveRecord(
            training=shortened(training), validation=None if validation is None else shortened(validation), kept=kept
        )

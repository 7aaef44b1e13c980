"""The rows of one fold, as a model gets them: what `evoframe prepare` writes."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd

from evoframe.api import Encoder, Model, Normalizer
from evoframe.api.model import DEFAULT_ENCODER
from evoframe.config.model_plan import ModelPlan
from evoframe.config.plan import Plan
from evoframe.digests import generator
from evoframe.errors import UsageError, unknown
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.prepared_rows import prepare
from evoframe.pipeline.run import read_and_split
from evoframe.pipeline.tasks import search_seed


def _model(plan: Plan, experiment: Experiment, label: str | None) -> ModelPlan:
    """With no label, the experiment's own preparation, without any model's overrides."""
    models, options = {model.label: model for model in experiment.models}, experiment.options
    if label is None:
        return dataclasses.replace(
            experiment.models[0],
            encoder=options.encoder or plan.component(Encoder, DEFAULT_ENCODER),
            normalizer=options.normalizer or plan.component(Normalizer, Model.default_normalizer),
            reducer=options.reducer,
        )
    if label not in models:
        raise UsageError(unknown("model", label, models))
    return models[label]


def fold_rows(plan: Plan, only: str | None, number: int, label: str | None, out: Path) -> pd.DataFrame:
    if not only and len(plan.names) > 1:
        raise UsageError(f"choose an experiment with --only. Choices: {', '.join(plan.names)}.")
    (experiment,) = read_and_split(plan, [only] if only else [])
    if out.resolve() in {
        path.resolve() for path in (plan.file, plan.folder / (experiment.options.data.path or "")) if path
    }:
        raise UsageError(f"--out would overwrite {out}, which is read. Choose another name.")
    if not 1 <= number <= len(experiment.folds):
        raise UsageError(f"there is no fold {number}: {experiment.name} has the folds 1 to {len(experiment.folds)}.")
    (repeat, fold), dataset = experiment.folds[number - 1], experiment.data.dataset
    rng = generator(search_seed(experiment.seed, repeat), "prepare", fold.search)
    prepared = prepare(experiment.data, fold.search, _model(plan, experiment, label), experiment.columns, rng)
    roles = np.full(len(dataset), "", object)
    roles[fold.search], roles[fold.train], roles[fold.test] = "search", "train", "test"
    rows = np.flatnonzero(roles != "")
    # Of a row that its count repeats, the first stands for all.
    inputs = prepared.rows(rows).inputs[np.unique(experiment.data.training_rows(rows).positions, return_index=True)[1]]
    return pd.concat(
        [
            pd.DataFrame({"row": dataset.row_numbers[rows], "role": roles[rows]}),
            pd.DataFrame(inputs, columns=prepared.preparation.names),
            pd.DataFrame({column.name: column.take(rows).cells() for column in dataset.targets}),
        ],
        axis=1,
    )

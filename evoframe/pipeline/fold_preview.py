"""The rows of one fold, as a model gets them."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd

from evoframe.api import Encoder, Model, Normalizer
from evoframe.config.plan import ModelPlan, Plan
from evoframe.config.schema import DEFAULT_ENCODER
from evoframe.digests import generator
from evoframe.errors import UsageError, unknown
from evoframe.pipeline.experiment_setup import Setup, arrange
from evoframe.pipeline.prepared_rows import prepare
from evoframe.pipeline.tasks import search_seed


def _model(plan: Plan, setup: Setup, label: str | None) -> ModelPlan:
    """With no label, the experiment's own preparation, without any model's overrides."""
    models, options = {model.label: model for model in setup.models}, setup.options
    if label is None:
        return dataclasses.replace(
            setup.models[0],
            encoder=options.encoder or plan.component(Encoder, DEFAULT_ENCODER),
            normalizer=options.normalizer or plan.component(Normalizer, Model.default_normalizer),
            reducer=options.reducer,
        )
    if label not in models:
        raise UsageError(unknown("model", label, models))
    return models[label]


def prepared_rows(plan: Plan, experiment: str | None, number: int, label: str | None, out: Path) -> pd.DataFrame:
    if not experiment and len(plan.names) > 1:
        raise UsageError(f"choose an experiment with --only. Choices: {', '.join(plan.names)}.")
    (setup,) = arrange(plan, [experiment] if experiment else [])
    if out.resolve() in {path.resolve() for path in (plan.file, plan.folder / (setup.options.data.path or "")) if path}:
        raise UsageError(f"--out would overwrite {out}, which is read. Choose another name.")
    if not 1 <= number <= len(setup.folds):
        raise UsageError(f"there is no fold {number}: {setup.name} has the folds 1 to {len(setup.folds)}.")
    (repeat, fold), dataset = setup.folds[number - 1], setup.data.dataset
    rng = generator(search_seed(setup.seed, repeat), "prepare", fold.search)
    prepared = prepare(setup.data, fold.search, _model(plan, setup, label), setup.columns, rng)
    roles = np.full(len(dataset), "", object)
    roles[fold.search], roles[fold.train], roles[fold.test] = "search", "train", "test"
    rows = np.flatnonzero(roles != "")
    return pd.concat(
        [
            pd.DataFrame({"row": dataset.row_numbers[rows], "role": roles[rows]}),
            pd.DataFrame(prepared.inputs(rows), columns=prepared.preparation.names),
            pd.DataFrame({column.name: column.take(rows).cells() for column in dataset.targets}),
        ],
        axis=1,
    )

"""An experiment that is ready to run: its table is read and split, and its settings are complete."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evoframe.api import Fold, Metric
from evoframe.api.component import settings_of
from evoframe.config.model_plan import ModelPlan
from evoframe.config.schema import ColumnOptions, ExperimentOptions, InheritedOptions
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.tables.table import Column


@dataclass(frozen=True, eq=False)
class Experiment:
    name: str
    seed: int
    options: ExperimentOptions
    data: TaskData
    folds: list[tuple[int, Fold]]  # each with its repeat
    originals: np.ndarray  # [row] the first row of which it is a copy, or itself
    metrics: list[Metric]
    models: list[ModelPlan]
    columns: dict[str, ColumnOptions]
    inputs: int  # the most that any model has before its reducer
    notices: tuple[str, ...]
    segments: tuple[Column, ...] = ()

    def settings(self) -> dict[str, Any]:
        """Everything that the file said or left to a default."""
        inherited = InheritedOptions.model_fields
        models = {
            plan.label: settings_of(plan.model) | {key: settings_of(getattr(plan, key)) for key in inherited}
            for plan in self.models
        }
        written = {key: value for key, value in settings_of(self.options).items() if key not in inherited}
        if not self.options.data.windows:
            del written["features"]
        return {"seed": self.seed, **written, "metrics": settings_of(self.metrics), "models": models}

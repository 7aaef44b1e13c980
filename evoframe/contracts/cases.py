"""What a contract is made of: cases, and the made-up table that they share."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoframe.config.model_plan import ModelPlan
from evoframe.config.plan import Plan
from evoframe.pipeline.folds import row_facts
from evoframe.pipeline.prepared_rows import Prepared, TaskData, prepare
from evoframe.tables.builder import table_from_frame
from evoframe.tables.dataset import Dataset, Task
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.assignment import assign_roles

ROWS = 90
TASKS: tuple[Task, ...] = ("classification", "regression", "clustering")


class Case(NamedTuple):
    about: str  # completes "it fails on ..."
    attempt: Callable[[Any, np.random.Generator], Iterable[object]]  # gives what a second attempt must give too


class ContractError(Exception):
    """The component does something that a run would not notice, or not on every table."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ContractError(complaint)


@cache
def made_up_dataset(task: Task) -> Dataset:
    """Three classes "a", "b" and "c" in turn; numbers, categories and gaps; and a key of 10 values."""
    rng, label = np.random.default_rng(0), np.arange(ROWS) % 3
    x, y = rng.normal([4 * label, 4 * (label == 1)]).round(3)
    frame = pd.DataFrame(
        {
            "x": x,
            "y": np.where(np.arange(ROWS) % 11 == 0, np.nan, y),
            "colour": rng.choice(["red", "green", "blue"], ROWS),
            "key": np.arange(ROWS) * 10 // ROWS,
            "target": (x * y + rng.normal(size=ROWS)).round(2) if task == "regression" else np.array([*"abc"])[label],
        }
    )
    options = DataOptions(path="the made-up table", target=("target",), task=task)
    return assign_roles(table_from_frame(frame, options), options, "key")


@cache
def plain_plan() -> ModelPlan:
    """The plan of a linear model, in which a case replaces the component that it tries."""
    return (
        Plan({"experiments": {"case": {"data": {"path": "none"}, "models": {"linear": {}}}}}).experiments[0].models[0]
    )


def prepared_for(task: Task, plan: ModelPlan, positions: np.ndarray, rng: np.random.Generator) -> Prepared:
    dataset = made_up_dataset(task)
    return prepare(TaskData(dataset, row_facts(dataset)), positions, plan, {}, rng)

"""Hand the constraints on columns to a model, or refuse them where nothing could guarantee them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evoframe.config.model_plan import ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.errors import UsageError, unknown
from evoframe.pipeline.column_inputs import fit_column
from evoframe.search.constraints import trends_of
from evoframe.search.options import SearchOptions
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import literal, quoted
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.target_task import affirmative_class


def input_named(written: str, dataset: Dataset) -> str:
    """As the table spells it."""
    names = [column.name for column in dataset.table.columns]
    name = written if written in names else names[find_column(written, names, dataset.table.source)]
    if name not in (column.name for column in dataset.inputs):
        raise UsageError(f"{quoted(name)} is not an input: {dataset.left_out.get(name, 'the target')}.")
    return name


def can_keep(plan: ModelPlan, columns: Mapping[str, ColumnOptions]) -> bool:
    """Whether the model is of a kind that keeps to the constraints of these columns."""
    are_free = not any(own.monotone or own.required for own in columns.values())
    return are_free or plan.model.is_constant or isinstance(plan.model, SearchOptions)


def with_constraints(plan: ModelPlan, dataset: Dataset, columns: Mapping[str, ColumnOptions]) -> ModelPlan:
    """Its model's options then hold those of `columns` too, under the names that the table gives them."""
    if not can_keep(plan, columns):
        raise UsageError(
            f'"{plan.model.name}" cannot guarantee the constraints in `columns`. To compare it with a model that does, '
            'move them there, as in models.evolved = { monotone = { COLUMN = "increasing" }, required = ["COLUMN"] }.'
        )
    if not isinstance(model := plan.model, SearchOptions):
        return plan
    monotone = {name: own.monotone for name, own in columns.items() if own.monotone}
    for written, direction in model.monotone.items():
        if monotone.setdefault(name := input_named(written, dataset), direction) != direction:
            raise UsageError(f"{quoted(name)} is both increasing and decreasing. Keep one.")
    required = [name for name, own in columns.items() if own.required]
    required = list(dict.fromkeys([*required, *(input_named(written, dataset) for written in model.required)]))
    if monotone or required:
        plan = replace(plan, model=(model := model.model_copy(update={"monotone": monotone, "required": required})))
    if model.constraints:
        _check(plan, model, dataset, columns)
    return plan


def with_monotonic_cst(options: Mapping[str, Any], labels: Iterable[Any], dataset: Dataset) -> dict[str, Any]:
    """scikit-learn's 1, -1 or 0 for each column, in their order or by the frame's `labels`, becomes `monotone`."""
    options = dict(options)
    if (given := options.pop("monotonic_cst", None)) is None:
        return options
    if "monotone" in options:
        raise UsageError("`monotonic_cst` and `monotone` say the same. Remove one.")
    columns = dataset.table.columns
    names = [label if isinstance(label, str) else column.name for label, column in zip(labels, columns, strict=True)]
    if isinstance(given, pd.Series) and given.index.inferred_type == "string":
        given = given.to_dict()
    if isinstance(given, Mapping):
        if wrong := [name for name in given if name not in names]:
            raise UsageError(f"`monotonic_cst`: {unknown('column', str(wrong[0]), names)}")
        given = [given.get(name, 0) for name in names]
    signs = np.array(given, object)
    if signs.shape != (len(names),) or not all(np.isscalar(sign) and sign in (-1, 0, 1) for sign in signs):
        raise UsageError(f"`monotonic_cst` needs 1, -1 or 0 for each of the {len(names):,} columns, or a dict by name.")
    # A column that is left out, as a constant one is, moves no prediction.
    inputs, pairs = {column.name for column in dataset.inputs}, zip(columns, signs, strict=True)
    monotone = {c.name: "increasing" if sign > 0 else "decreasing" for c, sign in pairs if sign and c.name in inputs}
    return options | {"monotone": monotone}


def check_positive(plan: ModelPlan, dataset: Dataset, options: DataOptions) -> None:
    """A guess at the positive class could turn every constraint round."""
    is_guessed = dataset.positive and options.positive is None and not affirmative_class(dataset.classes)
    if is_guessed and isinstance(plan.model, SearchOptions) and plan.model.monotone:
        choices = " or ".join(f"positive = {literal(name)}" for name in dataset.classes)
        raise UsageError(f"`monotone` is about the probability of the positive class. Add {choices} to `data`.")


def _check(plan: ModelPlan, model: SearchOptions, dataset: Dataset, columns: Mapping[str, ColumnOptions]) -> None:
    classes = dataset.classes if dataset.task == "classification" else ()
    if plan.reducer:
        raise UsageError(
            f"`{model.constraints[0]}` does not go with a `reducer`, which hides the columns. Remove either."
        )
    if model.monotone and len(classes) > 2:
        raise UsageError(f"`monotone` needs a quantity or two classes, but there are {len(classes):,} classes.")
    if (model.monotone or model.additive) and model.output(classes) == "sigmoid":
        raise UsageError(f'`{model.constraints[0]}` needs the `loss` "cross_entropy" for classes.')
    for column in (column for column in dataset.inputs if column.name in model.monotone):
        if column.has_levels:
            raise UsageError(
                f"{quoted(column.name)} is a category, so it has no order in which to be monotone. "
                "Give it as a column of numbers."
            )
        inputs = [made.item for made in fit_column(column, plan, columns).inputs]
        trends_of(inputs, {column.name: model.monotone[column.name]})

"""Try each preparation before any training, to find its mistakes and what the user should know. Nothing is kept."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evoframe import limits
from evoframe.config.mistakes import Mistakes
from evoframe.config.plan import ExperimentPlan, ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.errors import UsageError
from evoframe.pipeline.prepared_rows import Refining, fit_column
from evoframe.preparation.steps import Lookup
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import quoted
from evoframe.tables.table import Column

_MANY_INPUTS = 100
_SAMPLE = 20_000


def column_options(mistakes: Mistakes, experiment: ExperimentPlan, dataset: Dataset) -> dict[str, ColumnOptions]:
    """The experiment's `columns`, under the names that the table gives them."""
    inputs, found = {column.name: column for column in dataset.inputs}, {}
    names = [column.name for column in dataset.table.columns]
    for written, options in experiment.options.columns.items():
        with mistakes.at("experiments", experiment.name, "columns", written):
            name = names[find_column(written, names, dataset.table.source)]
            if name not in inputs:
                raise UsageError(f"{quoted(name)} is not an input: {dataset.left_out.get(name, 'the target')}.")
            if name in found:
                raise UsageError(f"the column {quoted(name)} stands twice.")
            if options.encoder and not inputs[name].has_levels:
                raise UsageError(f"{quoted(name)} is {inputs[name].kind}. To encode it, list it in `data.nominal`.")
            found[name] = options
    return found


def rehearse(
    mistakes: Mistakes,
    experiment: str,
    dataset: Dataset,
    models: Sequence[ModelPlan],
    columns: Mapping[str, ColumnOptions],
) -> tuple[int, list[str]]:
    """The most inputs that a model has before its reducer, and the notices."""
    most, notices, path = 0, list[str](), ("experiments", experiment)
    for model in {repr((model.encoder, model.normalizer, model.reducer)): model for model in models}.values():
        inputs: list[Refining] = []
        for column in dataset.inputs:
            with mistakes.at(*path, *(("columns", column.name) if column.name in columns else ())):
                inputs += (made := fit_column(_sampled(column), model, columns))
                notices += _lumped_levels(column, made)
            if len(inputs) > limits.INPUTS.most:
                break
        with mistakes.at(*path):
            limits.INPUTS.check(len(inputs))
            limits.CELLS.check(len(dataset) * len(inputs))
        most = max(most, len(inputs))
        if (plain := sum(not refines for _, refines in inputs)) >= _MANY_INPUTS and not model.reducer:
            notices.append(f'There are {plain:,} inputs. A reducer may help: try `reducer = "select"` or "pca".')
    return most, list(dict.fromkeys(notices))


def _sampled(column: Column) -> Column:
    """Every level must be tried, but some of the numbers show what a normalizer makes of them all."""
    return (
        column
        if column.has_levels
        else column.take(np.arange(0, len(column.values), 1 + len(column.values) // _SAMPLE))
    )


def _lumped_levels(column: Column, inputs: Sequence[Refining]) -> Iterator[str]:
    if not column.has_levels:
        return
    known = {level for item, _ in inputs if isinstance(item.source, Lookup) for level in item.source.values}
    rows = {level: count for level, count in zip(column.levels, column.counts().tolist(), strict=True) if count}
    if len(lumped := [level for level in rows if level not in known]) > 1:
        share = sum(rows[level] for level in lumped) / len(column.values)
        yield (
            f"The encoder does not tell {len(lumped):,} of the {len(rows):,} levels of {quoted(column.name)} apart "
            f"({share:.1%} of the rows), such as {quoted(lumped[0])}. To keep them, raise one_hot's `max_levels`, "
            'list them in a mapping, or choose "binary".'
        )

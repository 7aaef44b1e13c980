"""The summary of tables by models, in blocks and as CSV."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from evoframe.evaluation.scores import summarise
from evoframe.records import Summary
from evoframe.report.experiment_view import ExperimentView


class Block(NamedTuple):
    """Experiments that have models in common. One table for unrelated ones would be mostly gaps."""

    experiments: list[ExperimentView]
    labels: list[str]


def _labels(experiments: Sequence[ExperimentView]) -> list[str]:
    return list(dict.fromkeys(label for experiment in experiments for label in experiment.record.models))


def blocks(experiments: Sequence[ExperimentView]) -> list[Block]:
    scored = [experiment for experiment in experiments if experiment.metric]
    groups: list[set[str]] = []
    for experiment in scored:
        labels = set(experiment.record.models)
        groups = [*filter(labels.isdisjoint, groups), labels.union(*(group for group in groups if group & labels))]
    members = [[e for e in scored if not group.isdisjoint(e.record.models)] for group in groups]
    return [Block(group, _labels(group)) for group in sorted(members, key=lambda group: scored.index(group[0]))]


def summary_frame(experiments: Sequence[ExperimentView]) -> pd.DataFrame:
    """Two rows for each experiment and metric, and a column for each model."""
    labels = _labels(experiments)
    rows = [
        (experiment.name, metric, statistic, *(getattr(summaries.get(label), statistic, None) for label in labels))
        for experiment in experiments
        for metric, summaries in _measures(experiment)
        for statistic in ("mean", "sd")
    ]
    return pd.DataFrame(rows, columns=["experiment", "metric", "statistic", *labels])


def _measures(experiment: ExperimentView) -> Iterator[tuple[str, dict[str, Summary | None]]]:
    models = experiment.record.models
    for metric in experiment.record.higher_is_better:
        yield metric, {label: model.test[metric] for label, model in models.items()}
    yield "connections", {label: model.connections for label, model in models.items()}
    yield "fitted_numbers", {label: model.fitted_numbers for label, model in models.items()}
    if any(model.flash for model in models.values()):
        yield "bytes", {label: summarise(fit.bytes for fit in model.fits) for label, model in models.items()}

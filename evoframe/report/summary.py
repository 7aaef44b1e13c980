"""The summary of tables by models, for the page, as CSV and as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from evoframe.records import Summary
from evoframe.report.experiment import Experiment
from evoframe.report.wording import printable

_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "#$%&_{}"}
    | {letter: "{" + letter + "}" for letter in "[]*"}  # at the start of a row they would belong to the `\\` before
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
    }
)


class Block(NamedTuple):
    """Experiments that have models in common. One table for unrelated ones would be mostly gaps."""

    experiments: list[Experiment]
    labels: list[str]


def _labels(experiments: Sequence[Experiment]) -> list[str]:
    return list(dict.fromkeys(label for experiment in experiments for label in experiment.record.models))


def blocks(experiments: Sequence[Experiment]) -> list[Block]:
    scored = [experiment for experiment in experiments if experiment.metric]
    groups: list[set[str]] = []
    for experiment in scored:
        labels = set(experiment.record.models)
        groups = [*filter(labels.isdisjoint, groups), labels.union(*(group for group in groups if group & labels))]
    members = [[e for e in scored if not group.isdisjoint(e.record.models)] for group in groups]
    return [Block(group, _labels(group)) for group in sorted(members, key=lambda group: scored.index(group[0]))]


def summary_frame(experiments: Sequence[Experiment]) -> pd.DataFrame:
    """Two rows for each experiment and metric, and a column for each model."""
    labels = _labels(experiments)
    rows = [
        (experiment.name, metric, statistic, *(getattr(summaries.get(label), statistic, None) for label in labels))
        for experiment in experiments
        for metric, summaries in _measures(experiment)
        for statistic in ("mean", "sd")
    ]
    return pd.DataFrame(rows, columns=["experiment", "metric", "statistic", *labels])


def _measures(experiment: Experiment) -> Iterator[tuple[str, dict[str, Summary | None]]]:
    models = experiment.record.models
    for metric in experiment.record.higher_is_better:
        yield metric, {label: model.test[metric] for label, model in models.items()}
    yield "connections", {label: model.connections for label, model in models.items()}


def latex_text(text: str) -> str:
    return re.sub(r"([-,])(?=\1)", r"\1{}", printable(text).translate(_LATEX))  # doubled, they would be ligatures


def summary_latex(experiments: Sequence[Experiment]) -> str:
    lines = [
        "% Mean and standard deviation over the folds, on test rows. The best mean of a row is bold.",
        r"% Needs \usepackage{booktabs}.",
    ]
    for block in blocks(experiments):
        lines += [
            rf"\begin{{tabular}}{{ll{'r' * len(block.labels)}}}",
            r"\toprule",
            _row(["Experiment", "Metric", *map(latex_text, block.labels)]),
            r"\midrule",
            *(_scores_row(experiment, block.labels) for experiment in block.experiments),
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _scores_row(experiment: Experiment, labels: Sequence[str]) -> str:
    metric, models = experiment.metric, experiment.record.models
    arrow = r"$\uparrow$" if experiment.record.higher_is_better[metric] else r"$\downarrow$"
    cells = [_score(experiment, label) if label in models else "" for label in labels]
    return _row([latex_text(experiment.name), f"{latex_text(metric)} {arrow}", *cells])


def _score(experiment: Experiment, label: str) -> str:
    def mathematical(score: float) -> str:
        text = experiment.written(score, experiment.metric)
        return re.sub(r"e\+?(-?)0?(\d+)", r"\\cdot 10^{\1\2}", text).replace(",", "{,}")

    test = experiment.record.models[label].test[experiment.metric]
    if test.mean is None:
        return "--"
    mean = mathematical(test.mean)
    if label in experiment.best(experiment.metric):
        mean = rf"\mathbf{{{mean}}}"
    return f"${mean}$" if test.sd is None else rf"${mean} \pm {mathematical(test.sd)}$"

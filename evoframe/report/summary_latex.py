"""`summary.tex`: a table for a paper, which needs no package but booktabs."""

import re
from collections.abc import Iterator, Sequence

from evoframe.formulas.latex_escapes import latex_text
from evoframe.report.experiment_view import ExperimentView, Study
from evoframe.report.formatting import MISSING, mean_rank, probability, tally, whole
from evoframe.report.summary_table import Block, blocks

_HEAD = r"""% Mean and standard deviation over the folds, on test rows.
% Bold: the best, and what is not significantly worse than it at 5%. With a single fold there is no test: only the best.
% W/T/L: wins, ties and losses against the named model, over the folds of one experiment or over several experiments.
% p: the corrected resampled t-test over folds, or Wilcoxon's signed-rank test over experiments, with Holm's correction.
% Connections include biases. Needs \usepackage{booktabs}.
"""
_MOST_LISTED_SIZES = 15  # With more experiments, their sizes would push the table off the page.


def summary_latex(experiments: Sequence[ExperimentView], studies: Sequence[Study]) -> str:
    tables = [
        _of_one(block.experiments[0]) if len(block.experiments) == 1 else _of_many(block, studies)
        for block in blocks(experiments)
    ]
    return _HEAD + "\n\\bigskip\n".join("\n".join(lines) + "\n" for lines in tables)


def _of_one(experiment: ExperimentView) -> Iterator[str]:
    """A row for each model."""
    standings, models = experiment.standings(experiment.metric), experiment.record.models
    references = standings.references
    yield from (rf"\begin{{tabular}}{{l{'r' * (3 + 2 * len(references))}}}", r"\toprule")
    against = (rf"\multicolumn{{2}}{{c}}{{against {latex_text(label)}}}" for label in references)
    yield _row(rf"\multicolumn{{4}}{{l}}{{{latex_text(experiment.name)}}}", *against)
    yield from (rf"\cmidrule(l){{{5 + 2 * place}-{6 + 2 * place}}}" for place in range(len(references)))
    yield _row("Model", _metric(experiment), "Connections", "Mean rank", *["W/T/L", "$p$"] * len(references))
    yield r"\midrule"
    for label in experiment.ranked:
        cells = [whole(models[label].size), mean_rank(standings, label)]
        for reference in references:
            cells += [tally(standings, label, reference), probability(standings.p(label, reference))]
        yield _row(latex_text(label), _score(experiment, label), *map(_figure, cells))
    yield from (r"\bottomrule", r"\end{tabular}")


def _of_many(block: Block, studies: Sequence[Study]) -> Iterator[str]:
    """A column for each model: the scores, the sizes, and then the standings."""
    experiments, labels = block
    metrics = {_metric(experiment) for experiment in experiments}

    def heading(text: str) -> list[str]:
        return [r"\midrule", _row(rf"\multicolumn{{{1 + len(labels)}}}{{l}}{{\emph{{{text}}}}}")]

    yield from (rf"\begin{{tabular}}{{l{'r' * len(labels)}}}", r"\toprule", _row("", *map(latex_text, labels)))
    yield from heading(f"Test {next(iter(metrics)) if len(metrics) == 1 else 'score'}")
    for experiment in experiments:
        title = latex_text(experiment.name) + f" ({_metric(experiment)})" * (len(metrics) > 1)
        yield _row(title, *(_score(experiment, label) if label in experiment.ranked else "" for label in labels))
    if len(experiments) <= _MOST_LISTED_SIZES:
        yield from heading("Connections")
        for experiment in experiments:
            sizes = {label: _figure(whole(model.size)) for label, model in experiment.record.models.items()}
            yield _row(latex_text(experiment.name), *(sizes.get(label, "") for label in labels))
    for study in (study for study in studies if study.experiments[0].name in {e.name for e in experiments}):
        friedman = study.ranking.friedman_p
        test = "" if friedman is None else f"; Friedman's $p {'< 0.001' if friedman < 0.001 else f'= {friedman:.3f}'}$"
        yield from heading(f"Over {len(study.experiments)} experiments{test}")
        for title, cells in _standings(study):
            yield _row(title, *(cells.get(label, "") for label in labels))
    yield from (r"\bottomrule", r"\end{tabular}")


def _standings(study: Study) -> Iterator[tuple[str, dict[str, str]]]:
    standings, labels = study.standings, study.standings.order
    yield "Median connections", {label: _figure(whole(study.size(label))) for label in labels}
    ranks = {label: mean_rank(standings, label) for label in labels}
    yield "Mean rank", ranks | {label: rf"$\mathbf{{{ranks[label]}}}$" for label in standings.leaders}
    for reference in standings.references:
        against = f"against {latex_text(reference)}"
        yield f"W/T/L {against}", {label: _figure(tally(standings, label, reference)) for label in labels}
        yield f"$p$ {against}", {label: _figure(probability(standings.p(label, reference))) for label in labels}


def _row(*cells: str) -> str:
    return " & ".join(cells) + r" \\"


def _figure(text: str) -> str:
    return text.replace(MISSING, "--").replace("< ", "$<$\\,")


def _metric(experiment: ExperimentView) -> str:
    arrow = r"$\uparrow$" if experiment.record.higher_is_better[experiment.metric] else r"$\downarrow$"
    return f"{latex_text(experiment.metric)} {arrow}"


def _score(experiment: ExperimentView, label: str) -> str:
    def mathematical(score: float) -> str:
        text = experiment.written(score, experiment.metric)
        return re.sub(r"e\+?(-?)0?(\d+)", r"\\cdot 10^{\1\2}", text).replace(",", "{,}")

    test = experiment.record.models[label].test[experiment.metric]
    if test.mean is None:
        return "--"
    mean = mathematical(test.mean)
    if label in experiment.standings(experiment.metric).leaders:
        mean = rf"\mathbf{{{mean}}}"
    return f"${mean}$" if test.sd is None else rf"${mean}\,{{\scriptstyle\pm {mathematical(test.sd)}}}$"

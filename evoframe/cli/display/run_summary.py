"""What `evoframe run` prints."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from evoframe.cli.display.terminal import console, number, table
from evoframe.records import Comparison, ExperimentRecord, Ranking, ResultsRecord, Summary
from evoframe.report.answer_sentences import Answer
from evoframe.report.experiment_view import ExperimentView
from evoframe.tables.messages import counted

_MOST_CLASSES_SHOWN = 8
_MOST_SENTENCES = 2


def show_results(results: ResultsRecord, folder: Path, only: Sequence[str], seconds: float) -> None:
    screen = console()
    for name, experiment in results.experiments.items():
        if not only or name in only:
            _show_experiment(screen, name, experiment)
            _show_answer(screen, Answer(ExperimentView(name, experiment, folder)))
    for ranking in results.rankings:
        _show_ranking(screen, ranking)
    if results.experiments:
        screen.print(f"\nSaved in {folder} after {seconds:.1f} s. Open {folder / 'report.html'}.", soft_wrap=True)


def _show_experiment(screen: Console, name: str, experiment: ExperimentRecord) -> None:
    splitter, folds = experiment.settings["splitter"]["use"], len(experiment.folds)
    about = f"{experiment.task}, {experiment.rows:,} rows, {splitter} with {counted(folds, 'fold')}"
    screen.print(f"\n{name}: {about}", style="bold", soft_wrap=True)
    screen.print(_scores(experiment), "")
    if experiment.higher_is_better and any(model.rotations for model in experiment.models.values()):
        screen.print(_rotations(experiment), "")
    for label, model in experiment.models.items():
        style = "yellow" if model.verdict.beats is False else None
        screen.print(f"{label}: {model.verdict.text}", style=style, soft_wrap=True)
        for notice in model.notices:
            screen.print(f"{label}: {notice}", style="yellow", soft_wrap=True)
    for comparison in experiment.comparisons:
        if comparison.metric == experiment.headline:
            screen.print(_in_words(comparison), soft_wrap=True)
    _show_classes(screen, experiment)


def _show_answer(screen: Console, answer: Answer) -> None:
    """Last, so that it is what stays on the screen. The verdicts stand above it already."""
    verdicts = {model.verdict.text for model in answer.experiment.record.models.values()}
    screen.print(f"\n{answer.headline}", style="bold", soft_wrap=True)
    for warning in answer.warnings:
        screen.print(warning, style="yellow", soft_wrap=True)
    for topic, sentences in answer.points:
        if brief := [sentence for sentence in sentences if sentence not in verdicts][:_MOST_SENTENCES]:
            screen.print(f"  {topic}: {' '.join(brief)}", soft_wrap=True)


def _spread(summary: Summary) -> str:
    return number(summary.mean) + ("" if summary.sd is None else f" ±{number(summary.sd, 2)}")


def _scores(experiment: ExperimentRecord) -> Table:
    metrics = list(experiment.higher_is_better)
    headers = [("train", metric) for metric in metrics[:1]] + [("test", metric) for metric in metrics]
    scores = table(["model"], [*headers, "connections", "trainings"])
    for label, model in experiment.models.items():
        scores.add_row(
            label,
            *(number(model.train[metric].mean) for metric in metrics[:1]),
            *(_spread(model.test[metric]) for metric in metrics[:1]),
            *(number(model.test[metric].mean) for metric in metrics[1:]),
            f"{model.connections.mean:,.0f}" if model.connections else "-",
            f"{model.trainings:,}" if model.trainings else "-",
        )
    return scores


def _rotations(experiment: ExperimentRecord) -> Table:
    metric, names = experiment.headline, list(next(iter(experiment.models.values())).rotations)
    rotations = table([f"{metric}, designed on"], [(name, rows) for name in names for rows in ("train", "test")])
    for label, model in experiment.models.items():
        rotations.add_row(label, *(number(s[metric]) for r in model.rotations.values() for s in (r.train, r.test)))
    return rotations


def _in_words(comparison: Comparison) -> str:
    pair = f"{comparison.model} against {comparison.against}, {comparison.metric}"
    if comparison.difference is None:
        return f"{pair}: not defined for both."
    if comparison.p is None:
        return f"{pair}: {comparison.difference:+.3g}; one fold is too little evidence."
    spread = "({:+.3g} to {:+.3g})".format(*comparison.interval) if comparison.interval else "on every fold"
    conclusion = "too little evidence" if comparison.outcome == "undecided" else comparison.outcome
    return f"{pair}: {comparison.difference:+.3g} {spread}, p = {comparison.p:.2g}: {conclusion}."


def _show_classes(screen: Console, experiment: ExperimentRecord) -> None:
    by_class = {"class_accuracy": _hit_rates, "confusion": _confusion}
    asked = [name for name in by_class if all(name in model.details for model in experiment.models.values())]
    if len(experiment.classes) <= _MOST_CLASSES_SHOWN:
        for name in asked:
            screen.print("", by_class[name](experiment))
    elif asked:
        screen.print(f"With {len(experiment.classes):,} classes, see the report for {' and '.join(asked)}.")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _hit_rates(experiment: ExperimentRecord) -> Table:
    rates = table(["class_accuracy"], experiment.classes)
    for label, model in experiment.models.items():
        rates.add_row(label, *(_percent(model.details["class_accuracy"][name]) for name in experiment.classes))
    return rates


def _confusion(experiment: ExperimentRecord) -> Table:
    """For one model only: the report has the others."""
    label, model = min(experiment.models.items(), key=lambda item: item[1].use == "majority")
    matrix = table([f"{label}: actual \\ predicted"], [*experiment.classes, "hit rate"])
    for place, (name, row) in enumerate(zip(experiment.classes, model.details["confusion"]["matrix"], strict=True)):
        matrix.add_row(name, *(f"{count:,}" for count in row), _percent(row[place] / sum(row) if any(row) else None))
    return matrix


def _show_ranking(screen: Console, ranking: Ranking) -> None:
    screen.print(f"\nAcross {', '.join(ranking.experiments)}", style="bold", soft_wrap=True)
    ranks = table(["model"], ["mean rank"])
    for label, rank in sorted(ranking.mean_ranks.items(), key=lambda item: item[1]):
        ranks.add_row(label, f"{rank:.2f}")
    screen.print(ranks)
    friedman = "" if ranking.friedman_p is None else f" Friedman's p = {ranking.friedman_p:.2g}."
    screen.print(ranking.text + friedman, soft_wrap=True)

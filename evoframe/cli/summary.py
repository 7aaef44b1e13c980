"""What `evoframe run` prints."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from evoframe.cli.terminal import console, number, table
from evoframe.orchestrator.arranging import Setup
from evoframe.orchestrator.tasks import tasks_of
from evoframe.records import Comparison, ExperimentRecord, Ranking, ResultsRecord, Summary

_MOST_CLASSES_SHOWN = 8


def show_plan(setups: Sequence[Setup], as_json: bool) -> None:
    counts = {setup.name: Counter(task.plan.label for task in tasks_of(setup, "")) for setup in setups}
    total, screen = sum(count.total() for count in counts.values()), console()
    if as_json:
        print(json.dumps({"searches": total, "experiments": counts}, indent=1))
        return
    for setup in setups:
        dataset = setup.material.dataset
        screen.print(f"{setup.name}: {dataset.task}, {len(dataset):,} rows, {len(setup.folds)} folds", style="bold")
        for notice in setup.notices:
            screen.print(f"  {notice}", soft_wrap=True)
        models = table(["model", "use"], ["searches"])
        for plan in setup.models:
            models.add_row(plan.label, plan.model.name, str(counts[setup.name][plan.label]))
        screen.print(models, "")
    screen.print(f"{total:,} searches in all, the final models' included. Nothing was trained.")


def show_results(results: ResultsRecord, folder: Path, only: Sequence[str]) -> None:
    screen = console()
    for name, experiment in results.experiments.items():
        if not only or name in only:
            _show_experiment(screen, name, experiment)
    for ranking in results.rankings:
        _show_ranking(screen, ranking)
    screen.print(
        f"\nSaved in {folder} after {results.run.seconds:.1f} s. Open {folder / 'report.html'}.", soft_wrap=True
    )


def _show_experiment(screen: Console, name: str, experiment: ExperimentRecord) -> None:
    splitter, folds = experiment.settings["splitter"]["use"], len(experiment.folds)
    about = f"{experiment.task}, {experiment.rows:,} rows, {splitter} with {folds} fold{'s' * (folds > 1)}"
    screen.print(f"\n{name}: {about}", style="bold", soft_wrap=True)
    screen.print(_scores(experiment), "")
    if experiment.higher_is_better and any(model.rotations for model in experiment.models.values()):
        screen.print(_rotations(experiment), "")
    for label, model in experiment.models.items():
        verdict = model.verdict
        beaten = False not in (verdict.beats_chance, verdict.beats_majority, verdict.beats_mean)
        screen.print(f"{label}: {verdict.text}", style=None if beaten else "yellow", soft_wrap=True)
        for notice in model.notices:
            screen.print(f"{label}: {notice}", style="yellow", soft_wrap=True)
    for comparison in experiment.comparisons:
        if comparison.metric == next(iter(experiment.higher_is_better)):
            screen.print(_in_words(comparison), soft_wrap=True)
    if len(experiment.classes) <= _MOST_CLASSES_SHOWN:
        _show_classes(screen, experiment)


def _spread(summary: Summary) -> str:
    return number(summary.mean) + ("" if summary.sd is None else f" ±{number(summary.sd, 2)}")


def _scores(experiment: ExperimentRecord) -> Table:
    metrics = list(experiment.higher_is_better)
    headers = [f"train\n{metric}" for metric in metrics[:1]] + [f"test\n{metric}" for metric in metrics]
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
    metric, names = next(iter(experiment.higher_is_better)), list(next(iter(experiment.models.values())).rotations)
    rotations = table([f"{metric}, designed on"], [f"{name}\n{rows}" for name in names for rows in ("train", "test")])
    for label, model in experiment.models.items():
        rotations.add_row(label, *(number(s[metric]) for r in model.rotations.values() for s in (r.train, r.test)))
    return rotations


def _in_words(comparison: Comparison) -> str:
    pair = f"{comparison.model} against {comparison.against}, {comparison.metric}"
    if comparison.difference is None:
        return f"{pair}: not defined for both."
    if comparison.interval is None or comparison.p is None:
        return f"{pair}: {comparison.difference:+.3g}; one fold is too little evidence."
    low, high = comparison.interval
    conclusion = "too little evidence" if comparison.outcome == "undecided" else comparison.outcome
    return f"{pair}: {comparison.difference:+.3g} ({low:+.3g} to {high:+.3g}), p = {comparison.p:.2g}: {conclusion}."


def _show_classes(screen: Console, experiment: ExperimentRecord) -> None:
    """For one model only: the report has the others."""
    label, model = min(experiment.models.items(), key=lambda item: item[1].use == "majority")
    if confusion := model.details.get("confusion"):
        matrix = table([f"{label}: actual \\ predicted"], [*confusion["classes"], "hit rate"])
        for place, (name, row) in enumerate(zip(confusion["classes"], confusion["matrix"], strict=True)):
            matrix.add_row(name, *(f"{count:,}" for count in row), f"{row[place] / sum(row):.1%}" if any(row) else "-")
        screen.print("", matrix)


def _show_ranking(screen: Console, ranking: Ranking) -> None:
    screen.print(f"\nAcross {', '.join(ranking.experiments)}", style="bold", soft_wrap=True)
    ranks = table(["model"], ["mean rank"])
    for label, rank in sorted(ranking.mean_ranks.items(), key=lambda item: item[1]):
        ranks.add_row(label, f"{rank:.2f}")
    screen.print(ranks)
    friedman = "" if ranking.friedman_p is None else f" Friedman's p = {ranking.friedman_p:.2g}."
    screen.print(ranking.text + friedman, soft_wrap=True)

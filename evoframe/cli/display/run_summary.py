"""What `evoframe run` prints: each experiment's answer in a few lines. The report has the rest."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from evoframe.cli.display.terminal import console
from evoframe.records import ExperimentRecord, Ranking, ResultsRecord
from evoframe.report.answer_sentences import Answer
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.gist import gist
from evoframe.tables.messages import counted, some


def show_results(results: ResultsRecord, folder: Path, only: Sequence[str], seconds: float) -> None:
    screen = console()
    for name, experiment in results.experiments.items():
        if not only or name in only:
            _show_answer(screen, Answer(ExperimentView(name, experiment, folder)))
            _show_notices(screen, experiment)
    for ranking in results.rankings:
        _show_ranking(screen, ranking)
    if results.experiments:
        screen.print(f"\nSaved in {folder} after {seconds:.1f} s. Open {folder / 'report.html'}.", soft_wrap=True)


def _show_answer(screen: Console, answer: Answer) -> None:
    record = answer.experiment.record
    splitter, folds = record.settings["splitter"]["use"], counted(len(record.folds), "fold")
    about = f"{record.task}, {record.rows:,} {answer.experiment.row}s, {splitter} with {folds}"
    screen.print(f"\n{answer.experiment.name}: {about}", soft_wrap=True)
    screen.print(answer.headline, style="bold", soft_wrap=True)
    for topic, sentences in gist(answer):
        screen.print(f"  {topic}: {' '.join(sentences)}", soft_wrap=True)
    for warning in answer.warnings:
        screen.print(warning, style="yellow", soft_wrap=True)


def _show_notices(screen: Console, experiment: ExperimentRecord) -> None:
    """Each once, since all the models of a grid may give the same."""
    givers: dict[str, list[str]] = {}
    for label, model in experiment.models.items():
        for notice in model.notices:
            givers.setdefault(notice, []).append(label)
    for notice, labels in givers.items():
        screen.print(f"{some(labels)}: {notice}", style="yellow", soft_wrap=True)


def _show_ranking(screen: Console, ranking: Ranking) -> None:
    ranks = [f"{label} {rank:.2f}" for label, rank in sorted(ranking.mean_ranks.items(), key=lambda item: item[1])]
    screen.print(f"\nAcross {some(ranking.experiments)}", soft_wrap=True)
    screen.print(ranking.text, style="bold", soft_wrap=True)
    screen.print(f"  Mean ranks: {some(ranks)}.", soft_wrap=True)

"""`evoframe compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoframe.errors import UsageError

if TYPE_CHECKING:
    from evoframe.evaluation.run_comparison import Changes


def compare(
    old: Annotated[Path, typer.Argument(help="The earlier run's folder, or its results.json.", show_default=False)],
    new: Annotated[Path, typer.Argument(help="The later run's.", show_default=False)],
    tolerance: Annotated[
        float | None,
        typer.Option(
            help="Fail, without a test, if a score loses more than this share of its old value, such as 0.02."
        ),
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Fail if any score of the old run differs or is missing.")
    ] = False,
) -> None:
    """Compare two runs, and exit with 1 if a score is significantly worse."""
    from evoframe.evaluation.run_comparison import compare_runs
    from evoframe.store.run_folder import read_results

    if tolerance is not None and exact:
        raise UsageError("give either --tolerance or --exact.")
    if tolerance is not None and not 0 <= tolerance < float("inf"):
        raise UsageError(f"--tolerance is a share from 0 up, such as 0.02 for 2%, but is {tolerance}.")
    changes = compare_runs(read_results(old), read_results(new), tolerance)
    _show(changes, "significantly worse" if tolerance is None else f"worse by more than {100 * tolerance:g}%")
    if exact and (changes.changed or changes.notices):
        typer.echo("The runs are not exactly alike.")
        raise typer.Exit(1)
    if changes.worse or changes.broken:
        raise typer.Exit(1)
    if not (changes.changed or changes.unchanged):  # A gate that compared nothing must not look open.
        raise UsageError("no score can be compared. Run both with the same names, rows and splitter.")


def _show(changes: "Changes", fault: str) -> None:
    from evoframe.cli.display.terminal import console, number, table

    screen = console()
    for place, old, new in changes.edits:
        screen.print(f"{place}: {_written(old)} -> {_written(new)}", soft_wrap=True)
    scores = table(["experiment", "model", "metric"], ["folds", "old", "new", "p", "outcome"])
    for score, p, outcome in changes.changed:
        cells = [str(len(score.new.folds)), number(score.old.mean), number(score.new.mean), number(p, 2), outcome]
        style = {"worse": "red", "better": "green"}.get(outcome)
        scores.add_row(score.experiment, score.model, score.metric, *cells, style=style)
    if changes.changed:
        screen.print("", scores, "")
    for notice in (*changes.notices, *changes.added):
        screen.print(f"Not compared: {notice}.", style="yellow", soft_wrap=True)
    for name in changes.broken:
        screen.print(f"The experiment {name} failed in the new run.", style="red", soft_wrap=True)
    counts = f"{changes.unchanged} unchanged, {len(changes.changed)} changed"
    screen.print(f"Scores: {counts}, {len(changes.worse)} {fault}.")


def _written(value: Any) -> str:
    """A list of components by their names alone."""
    if isinstance(value, list):
        value = [item.get("use", item) if isinstance(item, dict) else item for item in value]
    return "none" if value is None else json.dumps(value, ensure_ascii=False)

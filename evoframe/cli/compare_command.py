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
) -> None:
    """Compare two runs, and exit with 1 if a score is significantly worse."""
    from evoframe.evaluation.run_comparison import compare_runs
    from evoframe.store.run_folder import read_results

    changes = compare_runs(read_results(old), read_results(new))
    _show(changes)
    if changes.worse or changes.broken:
        raise typer.Exit(1)
    if not (changes.changed or changes.unchanged):  # A gate that compared nothing must not look open.
        raise UsageError("no score can be compared. Run both with the same names, rows, seed and splitter.")


def _show(changes: "Changes") -> None:
    from evoframe.cli.display.terminal import console, number, table

    screen = console()
    for place, old, new in changes.edits:
        screen.print(f"{place}: {_written(old)} -> {_written(new)}", soft_wrap=True)
    scores = table(["experiment", "model", "metric"], ["folds", "old", "new", "p", "outcome"])
    for score, old, new, p, outcome in changes.changed:
        cells = [str(len(score.old)), number(old), number(new), number(p, 2), outcome]
        style = {"worse": "red", "better": "green"}.get(outcome)
        scores.add_row(score.experiment, score.model, score.metric, *cells, style=style)
    if changes.changed:
        screen.print("", scores, "")
    for notice in changes.notices:
        screen.print(f"Not compared: {notice}.", style="yellow", soft_wrap=True)
    if any(change.p is None for change in changes.changed):
        screen.print("One fold is too little evidence: use a splitter such as `kfold`.", style="yellow")
    for name in changes.broken:
        screen.print(f"The experiment {name} failed in the new run.", style="red", soft_wrap=True)
    counts = f"{changes.unchanged} unchanged, {len(changes.changed)} changed"
    screen.print(f"Scores: {counts}, {len(changes.worse)} significantly worse.")


def _written(value: Any) -> str:
    """A list of components by their names alone."""
    if isinstance(value, list):
        value = [item.get("use", item) if isinstance(item, dict) else item for item in value]
    return "none" if value is None else json.dumps(value, ensure_ascii=False)

"""`evoframe report`."""

from pathlib import Path
from typing import Annotated

import typer

from evoframe.cli.display.streams import say


def report(
    run: Annotated[Path, typer.Argument(help="The run folder.", show_default=False)],
    model: Annotated[
        list[str] | None, typer.Option(help="Show this model in detail; may be repeated.", metavar="LABEL")
    ] = None,
) -> None:
    """Draw the report again, training nothing."""
    from evoframe.errors import UsageError, one_line, unknown
    from evoframe.report import write_report
    from evoframe.store.file_names import RESULTS
    from evoframe.store.run_folder import RunFolder, read_results

    folder = RunFolder(run.parent if run.name == RESULTS else run)
    if not (folder.path / RESULTS).is_file():
        raise UsageError(f"{run} is not the folder of a finished run: it has no {RESULTS}. `evoframe run` makes one.")
    with folder.locked():
        results = read_results(folder.path)
        labels = {label for experiment in results.experiments.values() for label in experiment.models}
        for label in model or []:
            if label not in labels:
                raise UsageError(unknown("model", label, labels))
        folder.clear_for_report(results)
        gaps = write_report(results, folder, model or [])
    say(f"Wrote {folder.path / 'report.html'}.")
    if gaps:
        remedy = "Delete the damaged files and run the experiments again: the journal restores them."
        say("\n".join(["Some figures are missing:", *(f"  {one_line(gap)}" for gap in gaps), remedy]))
        raise typer.Exit(1)

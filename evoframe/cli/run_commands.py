"""The commands that take an experiment file."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from evoframe.cli.streams import put, say

File = Annotated[Path, typer.Argument(help="The experiment file.", show_default=False)]


def run(
    file: File,
    out: Annotated[Path | None, typer.Option(help="The run folder. [default: runs/<file stem>]", metavar="DIR")] = None,
    workers: Annotated[int | None, typer.Option(help="Cores to use. [default: all]", metavar="N")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on this Dask cluster.", metavar="ADDRESS")] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Run just this one; may be repeated.", metavar="EXPERIMENT")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Validate, list the models and count the searches.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print results.json and nothing else.")] = False,
) -> None:
    """Run, or resume, the experiments."""
    from contextlib import redirect_stdout

    from evoframe.cli.dry_run import show_plan
    from evoframe.cli.progress import progress_display
    from evoframe.cli.results_view import show_results
    from evoframe.config.plan import Plan
    from evoframe.pipeline.experiment_setup import arrange
    from evoframe.pipeline.run import default_folder, run_plan
    from evoframe.store.folder import results_bytes

    if dry_run:
        with redirect_stdout(sys.stderr):
            setups = arrange(Plan(file), only or [])
        show_plan(setups, as_json=json)
        return
    folder, started = out or default_folder(file), time.monotonic()
    try:
        with redirect_stdout(sys.stderr), progress_display() as display:  # whatever plugins print is progress too
            plan = Plan(file)
            plan.registry.register(display)
            results = run_plan(plan, folder, workers=workers, scheduler=scheduler, only=only or [])
    except KeyboardInterrupt:
        say("Interrupted. The same command will resume.")
        raise typer.Exit(130) from None
    if json:
        put(results_bytes(results))
    else:
        show_results(results, folder, only or [], time.monotonic() - started)
    failures = {name: why for name, why in results.failures.items() if not only or name in only}
    for name, why in failures.items():
        say(f"The experiment {name} failed: {why}")
    raise typer.Exit(1 if failures else 0)


def prepare(
    file: File,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="CSV", show_default=False)],
    only: Annotated[
        str | None, typer.Option(help="The experiment, if there are several.", metavar="EXPERIMENT")
    ] = None,
    fold: Annotated[int, typer.Option(help="The fold, from 1.", metavar="N")] = 1,
    model: Annotated[str | None, typer.Option(help="Prepare as for this model.", metavar="LABEL")] = None,
) -> None:
    """Write a fold's encoded, normalised rows, with their row numbers and roles."""
    from evoframe.cli.destination import PREPARED_ROWS, Destination
    from evoframe.cli.progress import progress_display
    from evoframe.config.plan import Plan
    from evoframe.pipeline.fold_preview import prepared_rows
    from evoframe.pipeline.run import files_read
    from evoframe.store.files import csv_bytes

    with progress_display() as display:
        plan = Plan(file)
        plan.registry.register(display)
        destination = Destination(PREPARED_ROWS, *files_read(plan))
        destination.check(out)
        frame = prepared_rows(plan, only, fold, model, out)
    destination.write({out: csv_bytes(frame)})
    say(f"Wrote {len(frame):,} rows to {out}.")

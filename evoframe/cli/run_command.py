"""`evoframe run`."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from evoframe.cli.arguments import ExperimentFile
from evoframe.cli.display.streams import put, say
from evoframe.errors import one_line


def run(
    file: ExperimentFile,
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

    from evoframe.cli.display.dry_run import show_plan
    from evoframe.cli.display.progress import progress_display
    from evoframe.cli.display.run_summary import show_results
    from evoframe.config.plan import Plan
    from evoframe.pipeline.run import read_and_split, run_plan
    from evoframe.store.file_names import default_folder
    from evoframe.store.run_folder import results_bytes

    if dry_run:
        with redirect_stdout(sys.stderr):
            experiments = read_and_split(Plan(file), only or [])
        show_plan(experiments, as_json=json)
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
        say(f"The experiment {one_line(name)} failed: {why}")
    raise typer.Exit(1 if failures else 0)

"""`evoframe prepare`."""

from pathlib import Path
from typing import Annotated

import typer

from evoframe.cli.arguments import ExperimentFile
from evoframe.cli.display.streams import say


def prepare(
    file: ExperimentFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="CSV", show_default=False)],
    only: Annotated[
        str | None, typer.Option(help="The experiment, if there are several.", metavar="EXPERIMENT")
    ] = None,
    fold: Annotated[int, typer.Option(help="The fold, from 1.", metavar="N")] = 1,
    model: Annotated[str | None, typer.Option(help="Prepare as for this model.", metavar="LABEL")] = None,
) -> None:
    """Write a fold's encoded, normalised rows, with their row numbers and roles."""
    from evoframe.cli.display.progress import progress_display
    from evoframe.cli.fold_rows import fold_rows
    from evoframe.config.plan import Plan
    from evoframe.store.destination import Destination
    from evoframe.store.files import csv_bytes

    with progress_display() as display:
        plan = Plan(file)
        plan.registry.register(display)
        destination = Destination(*plan.files_read())
        destination.check(out)
        frame = fold_rows(plan, only, fold, model, out)
    destination.write({out: csv_bytes(frame)})
    say(f"Wrote {len(frame):,} rows to {out}.")

"""`evoframe init`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, Window, dataset_with, hinting_at_flags, read_with_flags, with_data_flags
from evoframe.errors import printable


@with_data_flags()
def init(
    data: DataFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path("experiments.toml"),
    window: Window = None,
    max_bytes: Annotated[
        int | None, typer.Option(min=1, help="The flash that the model may take on a chip.", metavar="N")
    ] = None,
    **flags: Any,
) -> None:
    """Write a commented experiment file for a table."""
    import shlex

    from evoframe.cli.display.table_summary import show_notices
    from evoframe.cli.starter_file import write_starter
    from evoframe.pipeline.default_splitter import default_splitter

    with hinting_at_flags():
        options, table = read_with_flags(data, flags, window)
        dataset = dataset_with(options, table)
    choice = default_splitter(dataset, options)
    write_starter(out, dataset, options, choice, max_bytes)
    show_notices([*dataset.notices, *choice.notices])
    step = "" if choice.splitter else "answer the question in it, then "
    print(printable(f"Wrote {out}. Next: {step}evoframe run {shlex.quote(str(out))}"))

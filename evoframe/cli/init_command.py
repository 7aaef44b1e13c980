"""`evoframe init`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, hinting_at_flags, read_with_flags, with_data_flags
from evoframe.errors import printable


@with_data_flags()
def init(
    data: DataFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path("experiments.toml"),
    **flags: Any,
) -> None:
    """Write a commented experiment file for a table."""
    import shlex

    from evoframe.cli.display.table_summary import show_notices
    from evoframe.cli.starter_file import write_starter
    from evoframe.tables.roles.assignment import assign_roles

    with hinting_at_flags():
        options, table = read_with_flags(data, flags)
        dataset = assign_roles(table, options)
    write_starter(out, dataset, options)
    show_notices(dataset.notices)
    print(printable(f"Wrote {out}. Next: evoframe run {shlex.quote(str(out))}"))

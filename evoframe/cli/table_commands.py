"""The commands `inspect` and `init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, checked_options, hinting_at_flags, with_data_flags
from evoframe.cli.streams import put_json
from evoframe.errors import UsageError, printable

if TYPE_CHECKING:
    from evoframe.tables.options import DataOptions
    from evoframe.tables.table import Table


@with_data_flags()
def inspect(
    data: DataFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
    **flags: Any,
) -> None:
    """Show how a table is read."""
    from evoframe.cli.table_view import show_table, table_summary
    from evoframe.tables.roles.assignment import assign_roles

    with hinting_at_flags():
        options, table = _read(data, flags)
        try:
            dataset = assign_roles(table, options)
        except UsageError:
            if options.target or options.task or options.positive or options.weight:
                raise
            dataset = None  # a table that nothing can be learnt from can still be shown
    if as_json:
        put_json(table_summary(table, dataset))
    else:
        show_table(table, dataset)


@with_data_flags()
def init(
    data: DataFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path("experiments.toml"),
    **flags: Any,
) -> None:
    """Write a commented experiment file for a table."""
    import shlex

    from evoframe.cli.starter import write_starter
    from evoframe.cli.table_view import show_notices
    from evoframe.tables.roles.assignment import assign_roles

    with hinting_at_flags():
        options, table = _read(data, flags)
        dataset = assign_roles(table, options)
    write_starter(out, dataset, options)
    show_notices(dataset.notices)
    print(printable(f"Wrote {out}. Next: evoframe run {shlex.quote(str(out))}"))


def _read(data: str, flags: dict[str, Any]) -> "tuple[DataOptions, Table]":

    from evoframe.pipeline.table_loader import read_table
    from evoframe.registry import Registry
    from evoframe.tables.options import DataOptions

    options = checked_options(DataOptions, path=data, **flags)
    return options, read_table(options, Registry().components("reader"), Path())

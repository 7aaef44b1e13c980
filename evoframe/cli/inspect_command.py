"""`evoframe inspect`."""

from typing import Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, Window, dataset_with, hinting_at_flags, read_with_flags, with_data_flags
from evoframe.cli.display.streams import put_json
from evoframe.errors import UsageError


@with_data_flags()
def inspect(
    data: DataFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
    window: Window = None,
    **flags: Any,
) -> None:
    """Show how a table is read."""
    from evoframe.cli.display.table_summary import show_table, table_summary

    with hinting_at_flags():
        options, table = read_with_flags(data, flags, window)
        try:
            dataset = dataset_with(options, table)
        except UsageError:
            if window or any(
                (options.target, options.task, options.positive, options.weight, options.exposure, options.keep)
            ):
                raise
            dataset = None  # a table that nothing can be learnt from can still be shown
    if as_json:
        put_json(table_summary(table, dataset))
    else:
        show_table(table, dataset)

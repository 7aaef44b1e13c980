"""The commands `inspect` and `init`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from evoframe.data.options import DataOptions
    from evoframe.data.table import Table

_FLAGS_HINT = 'In this command an option is a flag: bad_rows = "skip" is --bad-rows skip. Repeat a flag for a list.'


def _flag(help_text: str, *spellings: str, metavar: str | None = None) -> Any:
    return typer.Option(*spellings, help=help_text, metavar=metavar, rich_help_panel="Data options", show_default=False)


def _data_flags(
    *,
    target: Annotated[list[str] | None, _flag("The column to predict: a name or a number.", metavar="COLUMN")] = None,
    task: Annotated[str | None, _flag("classification, regression or clustering.")] = None,
    positive: Annotated[str | None, _flag("The positive one of two classes.", metavar="CLASS")] = None,
    drop: Annotated[list[str] | None, _flag("A column that is not an input.", metavar="COLUMN")] = None,
    numeric: Annotated[list[str] | None, _flag("A column to read as numbers.", metavar="COLUMN")] = None,
    nominal: Annotated[list[str] | None, _flag("A column to read as categories.", metavar="COLUMN")] = None,
    date: Annotated[list[str] | None, _flag("A column to read as dates.", metavar="COLUMN")] = None,
    text: Annotated[list[str] | None, _flag("A column to read as free text.", metavar="COLUMN")] = None,
    reader: Annotated[str | None, _flag("The reader, such as csv, arff, excel or parquet.")] = None,
    encoding: Annotated[str | None, _flag("The text encoding, such as cp1251.")] = None,
    separator: Annotated[str | None, _flag("The character between fields, or tab; ' ' for aligned columns.")] = None,
    decimal: Annotated[str | None, _flag("The decimal mark: . or ,")] = None,
    sheet: Annotated[str | None, _flag("A workbook's sheet: a name or a number.")] = None,
    skip_lines: Annotated[int | None, _flag("How many lines stand above the table.")] = None,
    header: Annotated[bool | None, _flag("Whether the first row names the columns.", "--header/--no-header")] = None,
    names: Annotated[list[str] | None, _flag("A name for the next column.", metavar="NAME")] = None,
    missing: Annotated[list[str] | None, _flag("A value that means a gap.", metavar="VALUE")] = None,
    date_order: Annotated[str | None, _flag("dmy, mdy or ymd.")] = None,
    letter_case: Annotated[str | None, _flag("merge or keep labels that differ only in case.")] = None,
    bad_rows: Annotated[str | None, _flag("stop at bad rows, or skip them.")] = None,
) -> None:
    """Only its signature is used."""


def _with_data_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the data flags in place of the command's `**flags`, and pass on those that were given."""
    own = [item for item in signature(command).parameters.values() if item.kind != item.VAR_KEYWORD]
    parameters = [*own, *signature(_data_flags).parameters.values()]

    @wraps(command)
    def run(*arguments: Any, **flags: Any) -> None:
        command(*arguments, **{name: value for name, value in flags.items() if value not in (None, [])})

    run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {item.name: item.annotation for item in parameters}
    return run


_Data = Annotated[str, typer.Argument(metavar="DATA", help="The table's file.", show_default=False)]


@_with_data_flags
def inspect(
    data: _Data,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
    **flags: Any,
) -> None:
    """Show how a table is read."""
    from evoframe.cli.inspecting import show_table, table_summary
    from evoframe.data.roles import assign_roles
    from evoframe.errors import UsageError

    with _hinting_at_flags():
        options, table = _read(data, flags)
        try:
            dataset = assign_roles(table, options)
        except UsageError:
            if options.target or options.task or options.positive:
                raise
            dataset = None  # a table that nothing can be learnt from can still be shown
    if as_json:
        typer.echo(json.dumps(table_summary(table, dataset), indent=2, allow_nan=False))
    else:
        show_table(table, dataset)


@_with_data_flags
def init(
    data: _Data,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path("experiments.toml"),
    **flags: Any,
) -> None:
    """Write a commented experiment file for a table."""
    import shlex

    from evoframe.cli.inspecting import show_notices
    from evoframe.cli.starter import write_starter
    from evoframe.data.roles import assign_roles

    with _hinting_at_flags():
        options, table = _read(data, flags)
        dataset = assign_roles(table, options)
    write_starter(out, dataset, options)
    show_notices(dataset.notices)
    typer.echo(f"Wrote {out}. Next: evoframe run {shlex.quote(str(out))}")


def _read(data: str, flags: dict[str, Any]) -> "tuple[DataOptions, Table]":
    from pydantic import ValidationError

    from evoframe.data.options import DataOptions
    from evoframe.errors import UsageError
    from evoframe.orchestrator.reading import read_table
    from evoframe.registry import Registry

    try:
        options = DataOptions(path=data, **flags)
    except ValidationError as error:
        first = error.errors()[0]
        flag = str(first["loc"][0]).replace("_", "-")
        raise UsageError(f"--{flag}: {first['msg'].removeprefix('Value error, ')}.") from None
    return options, read_table(options, Registry().components("reader"), Path())


@contextmanager
def _hinting_at_flags() -> Iterator[None]:
    """Messages name options as an experiment file writes them."""
    from evoframe.errors import UsageError

    try:
        yield
    except UsageError as error:
        if " = " not in str(error) and "`" not in str(error):
            raise
        raise UsageError(f"{error}\n  {_FLAGS_HINT}") from None

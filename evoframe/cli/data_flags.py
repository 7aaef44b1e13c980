"""The options for reading a table, as flags."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from evoframe.errors import UsageError

if TYPE_CHECKING:
    from evoframe.tables.dataset import Dataset
    from evoframe.tables.options import DataOptions
    from evoframe.tables.table import Table

DataFile = Annotated[str, typer.Argument(metavar="DATA", help="The table's file.", show_default=False)]
Window = Annotated[
    int | None, typer.Option(min=1, help="Read it as a log, in windows of so many samples; 1 for a table.", metavar="N")
]
_Command = Callable[..., None]
_Options = TypeVar("_Options")
_FLAGS_HINT = 'In this command an option is a flag: bad_rows = "skip" is --bad-rows skip. Repeat a flag for a list.'


def _flag(help_text: str, *spellings: str, metavar: str | None = None) -> Any:
    return typer.Option(*spellings, help=help_text, metavar=metavar, rich_help_panel="Data options", show_default=False)


def _data_flags(
    *,
    target: Annotated[list[str] | None, _flag("The column to predict: a name or a number.", metavar="COLUMN")] = None,
    task: Annotated[str | None, _flag("classification, regression or clustering.")] = None,
    positive: Annotated[str | None, _flag("The positive one of two classes.", metavar="CLASS")] = None,
    drop: Annotated[list[str] | None, _flag("A column that is not an input.", metavar="COLUMN")] = None,
    keep: Annotated[list[str] | None, _flag("An input that may give the target away.", metavar="COLUMN")] = None,
    weight: Annotated[str | None, _flag("The column that says how much a row counts.", metavar="COLUMN")] = None,
    exposure: Annotated[str | None, _flag("The column that multiplies a prediction.", metavar="COLUMN")] = None,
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
    first_year: Annotated[int | None, _flag("The earliest year that two digits can mean.", metavar="YEAR")] = None,
    letter_case: Annotated[str | None, _flag("merge or keep labels that differ only in case.")] = None,
    bad_rows: Annotated[str | None, _flag("stop at bad rows, or skip them.")] = None,
) -> None:
    """Only its signature is used."""


def with_data_flags(*unwanted: str) -> Callable[[_Command], _Command]:
    """Show typer the data flags in place of the command's `**flags`, and pass on those that were given."""
    flags = [item for item in signature(_data_flags).parameters.values() if item.name not in unwanted]

    def decorate(command: _Command) -> _Command:
        parameters = [
            *(item for item in signature(command).parameters.values() if item.kind != item.VAR_KEYWORD),
            *flags,
        ]

        @wraps(command)
        def run(*arguments: Any, **given: Any) -> None:
            command(*arguments, **{name: value for name, value in given.items() if value not in (None, [])})

        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {item.name: item.annotation for item in parameters}
        return run

    return decorate


def checked_options(schema: Callable[..., _Options], **flags: Any) -> _Options:
    from pydantic import ValidationError

    try:
        return schema(**flags)
    except ValidationError as error:
        first = error.errors()[0]
        flag = "".join(f"--{name}: ".replace("_", "-") for name in first["loc"][:1])
        raise UsageError(f"{flag}{first['msg'].removeprefix('Value error, ')}.") from None


@contextmanager
def hinting_at_flags() -> Iterator[None]:
    """Messages name options as an experiment file writes them."""
    try:
        yield
    except UsageError as error:
        if " = " not in str(error) and "`" not in str(error):
            raise
        raise UsageError(f"{error}\n  {_FLAGS_HINT}") from None


def read_with_flags(data: str, flags: dict[str, Any], window: int | None) -> "tuple[DataOptions, Table]":
    """The options have `windows` if the table is a log."""
    from evoframe.pipeline.table_loader import read_table
    from evoframe.preparation.logs.roles import roles_in, suggested_windows, windows_of_length
    from evoframe.registry import Registry
    from evoframe.tables.options import DataOptions

    options = checked_options(DataOptions, path=data, **flags)
    table = read_table(options, Registry().components("reader"), Path())
    if window is None:
        windows = suggested_windows(table, options)
    else:
        windows = windows_of_length(window, roles_in(table, options)) if window > 1 else None
    return options.model_copy(update={"windows": windows}), table


def dataset_with(options: "DataOptions", table: "Table") -> "Dataset":
    from evoframe.api import Feature
    from evoframe.config.schema import DEFAULT_FEATURES
    from evoframe.pipeline.log_loader import windows_of
    from evoframe.pipeline.table_loader import dataset_from
    from evoframe.registry import Registry

    if not options.windows:
        return dataset_from(table, options)
    build = Registry().build
    return windows_of(table, options, [Feature.model_validate(name, context=build) for name in DEFAULT_FEATURES])

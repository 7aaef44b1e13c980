"""`evoframe export`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from evoframe.cli.arguments import ModelFile, Plugins, registry_with
from evoframe.cli.display.streams import say
from evoframe.errors import UsageError, printable

_SCALING = "COLUMN=SCALE[,OFFSET]"


def export(
    model: ModelFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE", show_default=False)],
    format: Annotated[
        str | None,
        typer.Option(
            help="onnx, c, c_int, arduino, sql, formula, dot or a plugin's. [default: the file's suffix]",
            metavar="NAME",
        ),
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(help="How the names in C begin. [default: the file's stem]", metavar="NAME")
    ] = None,
    float32: Annotated[bool, typer.Option("--float32", help="For c: use 32-bit floats throughout.")] = False,
    check: Annotated[
        Path | None, typer.Option(help="For c_int: also write what the C must return for these rows.", metavar="DATA")
    ] = None,
    scaling: Annotated[
        list[str] | None,
        typer.Option(help="For c_int: x is this column's value * SCALE + OFFSET. Repeatable.", metavar=_SCALING),
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="For sql: also select this column. Repeatable.", metavar="COLUMN")
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Export a model with its preparation."""
    from evoframe.inference.export import write_export
    from evoframe.store.models import load

    flags = {"prefix": prefix, "float32": float32, "scaling": dict(map(_scaling, scaling or ())), "keep": keep}
    options = {option: value for option, value in flags.items() if value or value == ""}
    result = write_export(
        load(model), out, format, options, check, registry=registry_with(plugin), source=model, tell=say
    )
    written = (f"Wrote {out.with_name(name)} ({len(content):,} bytes)." for name, content in result.files.items())
    for line in (*written, *result.summary.splitlines()):
        print(printable(line))


def _scaling(text: str) -> tuple[str, tuple[float, float]]:
    column, _, numbers = text.rpartition("=")
    scale, _, offset = numbers.partition(",")
    with suppress(ValueError):
        if column:
            return column, (float(scale), float(offset or 0))
    raise UsageError(f'--scaling takes {_SCALING}, such as "volts=204.6" or "level=1", not "{text}".')

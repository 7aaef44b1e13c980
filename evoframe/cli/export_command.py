"""`evoframe export`."""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from evoframe.cli.arguments import ModelFile, Plugins, registry_with
from evoframe.cli.data_flags import checked_options
from evoframe.cli.display.streams import say
from evoframe.errors import UsageError, printable, unknown

_SCALING = "COLUMN=SCALE[,OFFSET]"


def export(
    model: ModelFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE", show_default=False)],
    format: Annotated[
        str | None,
        typer.Option(help="onnx, c, c_int, formula, dot or a plugin's. [default: the file's suffix]", metavar="NAME"),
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
    plugin: Plugins = None,
) -> None:
    """Export a model with its preparation."""
    from evoframe.cli.output_files import Destination
    from evoframe.inference.check_file import check_rows
    from evoframe.inference.export import exported
    from evoframe.inference.new_file import read_new_file
    from evoframe.networks.integer.network import RoundedNetwork
    from evoframe.store.files import csv_bytes
    from evoframe.store.models import load

    trained, registry, check = load(model), registry_with(plugin), check and check.expanduser()
    exporters, destination = registry.components("exporter"), Destination(model, *filter(None, [check]))
    destination.check(out)
    name = format or out.suffix.removeprefix(".").lower()
    if name not in exporters:
        choices = f"the suffix of {out} names no format. Give --format: {', '.join(sorted(exporters))}."
        raise UsageError(unknown("format", name, exporters) if format else choices)
    given: dict[str, Any] = {
        "prefix": prefix,
        "float32": float32 or None,
        "scaling": dict(map(_scaling, scaling)) if scaling else None,
    }
    given = {option: value for option, value in given.items() if value is not None}
    if wrong := [option for option in given if option not in exporters[name].model_fields]:
        raise UsageError(f"--{wrong[0]}: the format {name} has no {wrong[0]}.")
    if check and name != "c_int":
        raise UsageError(f"--check is for --format c_int, not {name}.")
    result = exported(checked_options(exporters[name], **given), trained, out.name)
    files = {out.with_name(file_name): content for file_name, content in result.files.items()}
    summaries = [result.summary]
    if name == "c" and isinstance(trained.network, RoundedNetwork):
        summaries.append("This is in floats. The export that fits the model's `max_bytes` is --format c_int.")
    if check:
        table, _ = read_new_file(trained, check, {}, registry.components("reader"))
        for notice in table.notices:
            say(notice)
        with warnings.catch_warnings(action="ignore"):  # The exporter has given them.
            network = trained.in_integers(given.get("scaling"))
        rows, sentences = check_rows(trained, network, table)
        files[out.with_name(f"{out.stem}_check.csv")] = csv_bytes(rows)
        summaries += sentences
    destination.write(files)
    for path, content in files.items():
        print(printable(f"Wrote {path} ({len(content):,} bytes)."))
    for summary in filter(None, summaries):
        print(printable(summary))


def _scaling(text: str) -> tuple[str, tuple[float, float]]:
    column, _, numbers = text.rpartition("=")
    scale, _, offset = numbers.partition(",")
    with suppress(ValueError):
        if column:
            return column, (float(scale), float(offset or 0))
    raise UsageError(f'--scaling takes {_SCALING}, such as "volts=204.6" or "level=1", not "{text}".')

"""The commands that take a saved model."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, checked_options, hinting_at_flags, with_data_flags
from evoframe.cli.plugin_commands import Plugins, registry_with
from evoframe.errors import UsageError, unknown

ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file in a run's models folder.", show_default=False)
]


@with_data_flags("target", "task", "positive", "drop", "nominal", "text")
def predict(
    model: ModelFile,
    data: DataFile,
    out: Annotated[Path | None, typer.Option(help="[default: standard output]", metavar="FILE")] = None,
    plugin: Plugins = None,
    **flags: Any,
) -> None:
    """Predict a table's rows, and write CSV."""
    from evoframe.data.options import ReadOptions
    from evoframe.data.wording import counted
    from evoframe.orchestrator.predicting import predict_file
    from evoframe.store.files import csv_bytes, write_atomically
    from evoframe.store.models import load

    trained, readers = load(model), registry_with(plugin).components("reader")
    checked_options(ReadOptions, **flags)
    if out:
        _check_destination(out, model, Path(data))
    with hinting_at_flags():
        predictions, notices = predict_file(trained, Path(data).expanduser(), flags, readers)
    for notice in notices:
        print(notice, file=sys.stderr)
    if out:
        write_atomically(out, csv_bytes(predictions))
        print(f"Wrote {counted(len(predictions), 'prediction')} to {out}.", file=sys.stderr)
    else:
        typer.echo(csv_bytes(predictions), nl=False)


def export(
    model: ModelFile,
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE", show_default=False)],
    format: Annotated[
        str | None, typer.Option(help="onnx, c, dot or a plugin's. [default: the file's suffix]", metavar="NAME")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(help="How the names in C begin. [default: the file's stem]", metavar="NAME")
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Export a model with its preparation."""
    from evoframe.orchestrator.exporting import exported
    from evoframe.store.files import write_atomically
    from evoframe.store.models import load

    trained, exporters = load(model), registry_with(plugin).components("exporter")
    _check_destination(out, model)
    name = format or out.suffix.removeprefix(".").lower()
    if name not in exporters:
        choices = f"the suffix of {out} names no format. Give --format: {', '.join(sorted(exporters))}."
        raise UsageError(unknown("format", name, exporters) if format else choices)
    if prefix is not None and "prefix" not in exporters[name].model_fields:
        raise UsageError(f"--prefix: the format {name} has no prefix.")
    exporter = checked_options(exporters[name], **({} if prefix is None else {"prefix": prefix}))
    result = exported(exporter, trained, out.name)
    files = {out.with_name(file_name): content for file_name, content in result.files.items()}
    for path in files:
        _check_destination(path, model)
    for path, content in files.items():
        write_atomically(path, content)
        print(f"Wrote {path} ({len(content):,} bytes).")
    if result.summary:
        print(result.summary)


def _check_destination(out: Path, *sources: Path) -> None:
    with suppress(OSError):  # Reading or writing will say what is wrong with such a path.
        if out.is_dir():
            raise UsageError(f"{out} is a folder. Give --out the name of a file.")
        if any(out.samefile(source) for source in sources):
            raise UsageError(f"writing {out} would destroy a file that this command reads. Choose another --out.")

"""The commands that take a saved model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, checked_options, hinting_at_flags, with_data_flags
from evoframe.errors import UsageError

if TYPE_CHECKING:
    from evoframe.registry import Registry

ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file in a run's models folder.", show_default=False)
]
Plugins = Annotated[list[Path] | None, typer.Option(help="Also load this plugin file.", metavar="FILE")]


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
    from evoframe.orchestrator.predicting import predict_file
    from evoframe.store.files import csv_bytes, write_atomically
    from evoframe.store.models import load

    trained, readers = load(model), _registry(plugin).components("reader")
    checked_options(ReadOptions, **flags)
    if out:
        _check_destination(out, model, Path(data))
    with hinting_at_flags():
        predictions, notices = predict_file(trained, Path(data).expanduser(), flags, readers)
    for notice in notices:
        print(notice, file=sys.stderr)
    if out:
        write_atomically(out, csv_bytes(predictions))
        print(f"Wrote {len(predictions):,} prediction{'s' * (len(predictions) != 1)} to {out}.", file=sys.stderr)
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
    from evoframe.errors import unknown
    from evoframe.orchestrator.exporting import exported
    from evoframe.store.files import write_atomically
    from evoframe.store.models import load

    trained, exporters = load(model), _registry(plugin).components("exporter")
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


def _registry(plugins: list[Path] | None) -> "Registry":
    from evoframe.registry import PluginFile, Registry

    return Registry([PluginFile.read(path) for path in plugins or ()])


def _check_destination(out: Path, *sources: Path) -> None:
    from contextlib import suppress

    with suppress(OSError):  # Reading or writing will say what is wrong with such a path.
        if out.is_dir():
            raise UsageError(f"{out} is a folder. Give --out the name of a file.")
        if any(out.samefile(source) for source in sources):
            raise UsageError(f"writing {out} would destroy a file that this command reads. Choose another --out.")

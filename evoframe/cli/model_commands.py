"""The commands that take a saved model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evoframe.cli.data_flags import DataFile, checked_options, hinting_at_flags, with_data_flags
from evoframe.cli.plugin_commands import Plugins, registry_with
from evoframe.cli.streams import put, say
from evoframe.errors import UsageError, printable, unknown

ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file in a run's models folder.", show_default=False)
]


@with_data_flags("target", "task", "positive", "drop", "weight", "nominal", "text")
def predict(
    model: ModelFile,
    data: DataFile,
    out: Annotated[Path | None, typer.Option(help="[default: standard output]", metavar="FILE")] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="Copy a column to the output as it is. Repeatable.", metavar="COLUMN")
    ] = None,
    interval: Annotated[
        float | None, typer.Option(help="Add bounds that hold this share of new rows, such as 0.9.", metavar="SHARE")
    ] = None,
    plugin: Plugins = None,
    **flags: Any,
) -> None:
    """Predict a table's rows, and write CSV."""
    from evoframe.cli.destination import PREDICTIONS, Destination
    from evoframe.data.options import ReadOptions
    from evoframe.data.wording import counted
    from evoframe.orchestrator.predicting import predict_file
    from evoframe.store.models import load

    trained, readers = load(model), registry_with(plugin).components("reader")
    checked_options(ReadOptions, **flags)
    destination = Destination(PREDICTIONS, model, Path(data).expanduser())
    if out:
        destination.check(out)
    with hinting_at_flags():
        predictions = predict_file(trained, Path(data).expanduser(), flags, readers, keep or (), interval)
    for notice in predictions.notices:
        say(notice)
    if out:
        destination.write({out: predictions.csv()})
        say(f"Wrote {counted(len(predictions.columns), 'prediction')} to {out}.")
    else:
        put(predictions.csv())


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
    from evoframe.cli.destination import EXPORT, Destination
    from evoframe.orchestrator.exporting import exported
    from evoframe.store.models import load

    trained, exporters = load(model), registry_with(plugin).components("exporter")
    destination = Destination(EXPORT, model)
    destination.check(out)
    name = format or out.suffix.removeprefix(".").lower()
    if name not in exporters:
        choices = f"the suffix of {out} names no format. Give --format: {', '.join(sorted(exporters))}."
        raise UsageError(unknown("format", name, exporters) if format else choices)
    if prefix is not None and "prefix" not in exporters[name].model_fields:
        raise UsageError(f"--prefix: the format {name} has no prefix.")
    exporter = checked_options(exporters[name], **({} if prefix is None else {"prefix": prefix}))
    result = exported(exporter, trained, out.name)
    files = {out.with_name(file_name): content for file_name, content in result.files.items()}
    destination.write(files)
    for path, content in files.items():
        print(printable(f"Wrote {path} ({len(content):,} bytes)."))
    if result.summary:
        print(printable(result.summary))

"""`evoframe predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evoframe.cli.arguments import ModelFile, Plugins, registry_with
from evoframe.cli.data_flags import DataFile, checked_options, hinting_at_flags, with_data_flags
from evoframe.cli.display.streams import put, say


@with_data_flags("target", "task", "positive", "drop", "keep", "weight", "exposure", "nominal", "text")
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
    reasons: Annotated[
        int | None, typer.Option(help="Add the N columns that moved each prediction most.", metavar="N")
    ] = None,
    plugin: Plugins = None,
    **flags: Any,
) -> None:
    """Predict a table's rows, and write CSV."""
    from evoframe.inference.predictions import predict_file
    from evoframe.store.destination import Destination
    from evoframe.store.models import load
    from evoframe.tables.messages import counted
    from evoframe.tables.options import ReadOptions

    trained, readers = load(model), registry_with(plugin).components("reader")
    checked_options(ReadOptions, **flags)
    destination = Destination(model, Path(data).expanduser())
    if out:
        destination.check(out)
    with hinting_at_flags():
        predictions = predict_file(trained, Path(data).expanduser(), flags, readers, keep or (), interval, reasons)
    for notice in predictions.notices:
        say(notice)
    if out:
        destination.write({out: predictions.csv()})
        say(f"Wrote {counted(len(predictions.columns), 'prediction')} to {out}.")
    else:
        put(predictions.csv())

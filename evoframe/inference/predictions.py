"""The predictions for a file's rows, as `evoframe predict` writes them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoframe.api import TrainedModel
from evoframe.errors import UsageError
from evoframe.evaluation.contributions import check_reasons, meaning
from evoframe.inference.kept_columns import formula_notices, kept_columns
from evoframe.inference.new_file import read_new_file
from evoframe.pipeline.table_loader import Readers
from evoframe.store.files import csv_bytes
from evoframe.tables.messages import columns_named


class Predictions(NamedTuple):
    kept: pd.DataFrame  # the file's own columns, as text
    columns: pd.DataFrame
    notices: list[str]

    def csv(self) -> bytes:
        return csv_bytes(pd.concat([self.kept, self.columns], axis=1), identifiers=list(self.kept))


def predict_file(
    model: TrainedModel,
    path: Path,
    given: Mapping[str, Any],
    readers: Readers,
    keep: Sequence[str],
    interval: float | None,
    reasons: int | None = None,
) -> Predictions:
    """`given` holds reading options, which overrule the model's."""
    if interval is not None:
        model.target.margins(interval)  # A refusal must not wait for a large file.
    if reasons is not None:
        check_reasons(model, reasons)
    table, options = read_new_file(replace(model, preparation=model._needed), path, given, readers)
    table, _ = model._rows_of(table)
    predictions = model._predict_table(table, interval, reasons)
    skips = given.get("bad_rows", model.reading.bad_rows) == "skip"
    if (
        skips or model.preparation.windows or (np.diff(table.lines) != 1).any()
    ):  # The output could not be pasted beside the input.
        predictions["line"] = table.lines
    kept = kept_columns(keep, table, path, options, readers) if keep else pd.DataFrame()
    if taken := [name for name in kept if name in predictions]:
        raise UsageError(f"--keep: the output has its own {columns_named(taken)}. Rename the one in {path}.")
    notices = [*table.notices, *model.target.caveats, *formula_notices(kept)]
    return Predictions(kept, predictions, [*notices, meaning(model)] if reasons else notices)

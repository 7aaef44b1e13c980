"""Predict the rows of a file, which may be saved like the training file or in any other way."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoframe import limits
from evoframe.api import TrainedModel
from evoframe.errors import EvoframeError, UsageError
from evoframe.inference.kept_columns import copied_columns
from evoframe.pipeline.table_loader import Readers, read_columns, read_sheet
from evoframe.preparation.new_rows.differences import conformed
from evoframe.store.files import as_identifier, csv_bytes
from evoframe.tables.builder import ColumnsError, ValuesError
from evoframe.tables.files.compression import unpacked
from evoframe.tables.layout.column_names import find_column, is_default_name
from evoframe.tables.messages import columns_named, counted, quoted, some
from evoframe.tables.options import ReadOptions
from evoframe.tables.remembered_options import changed, meanings_of
from evoframe.tables.table import Table

_Reading = tuple[Table, ReadOptions]  # and the way in which it was read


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
) -> Predictions:
    """`given` holds reading options, which overrule the model's."""
    if interval is not None:
        model.target.margins(interval)  # A refusal must not wait for a large file.
    table, way = read_new_file(model, path, given, readers)
    predictions = model._predict_table(table, interval)
    skips = given.get("bad_rows", model.reading.bad_rows) == "skip"
    if skips or (np.diff(table.lines) != 1).any():  # The output could not be pasted beside the input.
        predictions["line"] = table.lines
    kept = _kept(keep, table, path, way, readers) if keep else pd.DataFrame()
    if taken := [name for name in kept if name in predictions]:
        raise UsageError(f"--keep: the output has its own {columns_named(taken)}. Rename the one in {path}.")
    return Predictions(kept, predictions, [*table.notices, *model.target.caveats, *_formula_notices(kept)])


def read_new_file(model: TrainedModel, path: Path, given: Mapping[str, Any], readers: Readers) -> _Reading:
    bad_rows = given.get("bad_rows", model.reading.bad_rows)
    if "names" in given:  # They may be for a file without a header, whatever the training file had.
        given = {"header": None, **given}
    ways = list(dict.fromkeys(changed(way, **{**given, "bad_rows": "stop"}) for way in _ways_to_read(model, path)))
    try:
        table, way = _first_that_fits(model, path, ways, readers)
    except UsageError:
        if bad_rows == "stop" or not (tables := list(_without_bad_rows(model, path, ways, readers))):
            raise
        table, way = max(tables, key=lambda found: len(found[0]))
    return conformed(table, model.preparation), way


def _kept(keep: Sequence[str], table: Table, path: Path, way: ReadOptions, readers: Readers) -> pd.DataFrame:
    """The file is read again, since a column may be both a number for the model and text to keep."""
    places = [find_column(wanted, table.header, f"{path}: --keep") for wanted in keep]
    as_text = changed(way, text=[place + 1 for place in places])
    return copied_columns(read_sheet(path, str(path), as_text, readers), places, table)


def _formula_notices(kept: pd.DataFrame) -> Iterator[str]:
    for name, cells in kept.items():
        if formulas := [cell for cell in cells if as_identifier(cell) != cell]:
            yield (
                f"In {columns_named([name])}, a spreadsheet would run {counted(len(formulas), 'cell')}, such as "
                f"{quoted(formulas[0])}. An apostrophe is put before each."
            )


def _ways_to_read(model: TrainedModel, path: Path) -> Iterator[ReadOptions]:
    """By the header before by position; and as the training file was laid out before by guessing."""
    trained = changed(model.reading, encoding=None) if model.reading.encoding and _is_unicode(path) else model.reading
    layouts = [changed(trained, skip_lines=None), trained, changed(meanings_of(trained), encoding=trained.encoding)]
    names = trained.names
    if not names or not all(map(is_default_name, names)):
        yield from (changed(layout, names=None, header=True) for layout in layouts)
    for columns in (names, [name for name in names if name not in model.target.names]) if names else ():
        yield from (changed(layout, names=columns) for layout in layouts)


def _is_unicode(path: Path) -> bool:
    """Text in a legacy code page is almost never valid UTF-8 by chance, but UTF-8 is valid in most code pages."""
    with suppress(OSError, UnicodeError, UsageError):  # Reading it will say what is wrong.
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES.most:
            with unpacked(path) as (plain, _):
                content = plain.read_bytes()
            return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or not content.decode().isascii()
    return False


def _read(model: TrainedModel, path: Path, options: ReadOptions, readers: Readers) -> Table:
    table = read_columns(path, model.preparation.columns, options, readers, model.preparation.training_levels())
    if not options.names:
        return table
    return replace(
        table, notices=(f"By their order, the columns are {some(map(quoted, options.names))}.", *table.notices)
    )


def _first_that_fits(model: TrainedModel, path: Path, ways: list[ReadOptions], readers: Readers) -> _Reading:
    errors: list[tuple[ReadOptions, EvoframeError]] = []
    for way in ways:
        try:
            return _read(model, path, way, readers), way
        except EvoframeError as error:
            errors.append((way, error))
    # The last way assumes least. Its error is the one to show, unless another way got as far as the values.
    by_name = [error for way, error in errors if not way.names]
    about_values = [error for _, error in errors if isinstance(error, ValuesError)]
    shown = (about_values or by_name or [errors[-1][1]])[-1]
    if isinstance(shown, ColumnsError) and (names := next((way.names for way in ways if way.names), None)):
        problem = shown if by_name else f"{path} does not have {counted(len(names), 'column')}."
        order = f"Without a header it needs the training file's columns in order: {some(map(quoted, names))}."
        raise UsageError(f"{problem}\n  {order} The target may be left out.")
    raise shown


def _without_bad_rows(model: TrainedModel, path: Path, ways: list[ReadOptions], readers: Readers) -> Iterator[_Reading]:
    for way in ways:
        with suppress(EvoframeError):
            yield _read(model, path, changed(way, bad_rows="skip"), readers), way

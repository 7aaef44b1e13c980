"""Read a file of new rows, which may be saved like the training file or in any other way."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from evoframe import limits
from evoframe.api import TrainedModel
from evoframe.errors import EvoframeError, UsageError
from evoframe.pipeline.table_loader import Readers, read_columns
from evoframe.preparation.new_rows.differences import matched_to_training
from evoframe.tables.builder import ColumnsError, ValuesError
from evoframe.tables.files.compression import unpacked
from evoframe.tables.files.encodings import UNICODE, decode
from evoframe.tables.layout.column_names import is_default_name
from evoframe.tables.messages import counted, quoted, some
from evoframe.tables.options import ReadOptions
from evoframe.tables.remembered_options import without_layout
from evoframe.tables.table import Table

_Reading = tuple[Table, ReadOptions]  # and the options with which it was read


def read_new_file(model: TrainedModel, path: Path, given: Mapping[str, Any], readers: Readers) -> _Reading:
    """`given` holds reading options, which overrule the model's."""
    if "names" in given:  # They may be for a file without a header, whatever the training file had.
        given = {"header": None, **given}
    layouts = list(dict.fromkeys(_changed(one, **{**given, "bad_rows": "stop"}) for one in _layouts(model, path)))
    try:
        table, options = _first_that_fits(model, path, layouts, readers)
    except UsageError:
        skips = given.get("bad_rows", model.reading.bad_rows) == "skip"
        if not skips or not (tables := list(_without_bad_rows(model, path, layouts, readers))):
            raise
        table, options = max(tables, key=lambda found: len(found[0]))
    return matched_to_training(table, model.preparation, options), options


def _changed(options: ReadOptions, **changes: Any) -> ReadOptions:
    return ReadOptions(**options.model_dump() | changes)


def _layouts(model: TrainedModel, path: Path) -> Iterator[ReadOptions]:
    """By the header before by position; and as the training file was laid out before by guessing.

    For a model whose table had a header and needed no options, they are all the same.
    """
    trained = _changed(model.reading, encoding=None) if model.reading.encoding and _is_unicode(path) else model.reading
    guessed = _changed(without_layout(trained), encoding=trained.encoding)
    layouts, names = [_changed(trained, skip_lines=None), trained, guessed], trained.names
    if not names or not all(map(is_default_name, names)):
        yield from (_changed(layout, names=None, header=True) for layout in layouts)
    for columns in (names, [name for name in names if name not in model.target.names]) if names else ():
        yield from (_changed(layout, names=columns) for layout in layouts)


def _is_unicode(path: Path) -> bool:
    """Text in a legacy code page is almost never valid UTF-8 by chance, but UTF-8 is valid in most code pages."""
    with suppress(OSError, UsageError):  # Reading it will say what is wrong.
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES.most:
            with unpacked(path) as (plain, _):
                content = plain.read_bytes()
            return not content.isascii() and decode(content)[1] in UNICODE
    return False


def _read(model: TrainedModel, path: Path, options: ReadOptions, readers: Readers) -> Table:
    preparation, optional = model.preparation.of_the_file, model.preparation.optional_columns
    table = read_columns(
        path,
        preparation.columns | optional,
        options,
        readers,
        preparation.training_levels(),
        preparation.profiles,
        optional,
    )
    if not options.names:
        return table
    return replace(
        table, notices=(f"By their order, the columns are {some(map(quoted, options.names))}.", *table.notices)
    )


def _first_that_fits(model: TrainedModel, path: Path, layouts: list[ReadOptions], readers: Readers) -> _Reading:
    errors: list[tuple[ReadOptions, EvoframeError]] = []
    for layout in layouts:
        try:
            return _read(model, path, layout, readers), layout
        except EvoframeError as error:
            errors.append((layout, error))
    # The last layout assumes least. Its error is the one to show, unless another layout got as far as the values.
    by_name = [error for layout, error in errors if not layout.names]
    about_values = [error for _, error in errors if isinstance(error, ValuesError)]
    shown = (about_values or by_name or [errors[-1][1]])[-1]
    if isinstance(shown, ColumnsError) and (names := next((layout.names for layout in layouts if layout.names), None)):
        problem = shown if by_name else f"{path} does not have {counted(len(names), 'column')}."
        order = f"Without a header it needs the training file's columns in order: {some(map(quoted, names))}."
        raise UsageError(f"{problem}\n  {order} The target may be left out.")
    raise shown


def _without_bad_rows(
    model: TrainedModel, path: Path, layouts: list[ReadOptions], readers: Readers
) -> Iterator[_Reading]:
    for layout in layouts:
        with suppress(EvoframeError):
            yield _read(model, path, _changed(layout, bad_rows="skip"), readers), layout

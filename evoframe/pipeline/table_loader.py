"""Reading the table that an experiment or a command names."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from evoframe import limits
from evoframe.api.faults import bad_result, failure
from evoframe.api.feature import Feature
from evoframe.api.reader import Reader
from evoframe.errors import EvoframeError, PluginError, UsageError, unknown
from evoframe.evaluation.leaks import leak_warnings
from evoframe.pipeline.log_loader import windows_of
from evoframe.tables.builder import columns_from_sheet, table_from_sheet
from evoframe.tables.dataset import Dataset
from evoframe.tables.files.builtin import TARGETS, builtin_sheet
from evoframe.tables.files.compression import unpacked
from evoframe.tables.files.encodings import encoding_warning
from evoframe.tables.files.sheet import Sheet
from evoframe.tables.layout.column_names import is_default_name
from evoframe.tables.notation import Learnt
from evoframe.tables.options import ColumnName, DataOptions, ReadOptions
from evoframe.tables.roles.assignment import assign_roles
from evoframe.tables.roles.scalings import refuse_beyond_16_bits, scalings_of
from evoframe.tables.size_check import TrainingOptions, check_columns
from evoframe.tables.table import ColumnKind, Table

Readers = Mapping[str, type[Reader]]


def read_table(options: DataOptions, readers: Readers, folder: Path) -> Table:
    """`options.path` is relative to `folder`."""
    if options.builtin:
        return table_from_sheet(builtin_sheet(options.builtin), options, options.builtin)
    if options.frame is not None:
        return table_from_sheet(Sheet(options.frame.cells), options, "the data frame")
    source = str(options.path)
    return table_from_sheet(read_sheet(folder / Path(source).expanduser(), source, options, readers), options, source)


def load_dataset(
    options: DataOptions,
    readers: Readers,
    folder: Path,
    key: ColumnName | None = None,
    key_is_input: bool = False,
    features: Sequence[Feature] = (),
) -> Dataset:
    """`key` is the column that the splitter reads. `features` are for a log."""
    if options.builtin and not options.target:
        options = options.model_copy(update={"target": (TARGETS[options.builtin],)})
    training = TrainingOptions(**dict(options), key=key)
    table = read_table(training, readers, folder)
    check_columns(table, training)
    if options.windows:
        return windows_of(table, options, features, key, key_is_input)
    return dataset_from(table, options, key, key_is_input)


def dataset_from(
    table: Table, options: DataOptions, key: ColumnName | None = None, key_is_input: bool = False
) -> Dataset:
    dataset = assign_roles(table, options, key, key_is_input)
    scalings = scalings_of(dataset.inputs, options, table)
    refuse_beyond_16_bits(dataset.inputs, scalings, table.source)
    return replace(dataset, scalings=scalings, notices=(*dataset.notices, *leak_warnings(dataset, options)))


def read_columns(
    path: Path | str,
    kinds: Mapping[str, ColumnKind],
    options: ReadOptions,
    readers: Readers,
    levels: Mapping[str, Collection[str]] | None = None,
    learnt: Mapping[str, Learnt] | None = None,
    optional: Collection[str] = (),
) -> Table:
    """Read just these columns, as these kinds. A word in `levels`, such as "NA", is a category and not a gap."""
    settled: dict[str, object] = {"nominal": tuple(name for name, kind in kinds.items() if kind == "nominal")}
    if options.header is None and options.names is None:
        # A row or two give a guess little to go on, but the wanted names tell.
        settled["header"] = not all(map(is_default_name, kinds))
    options = options.model_copy(update=settled)
    return columns_from_sheet(
        read_sheet(Path(path), str(path), options, readers),
        kinds,
        options,
        str(path),
        levels or {},
        learnt or {},
        optional=optional,
    )


def _claimants(file_name: str, readers: Readers) -> list[str]:
    """The readers with the longest suffix that the name ends in."""
    claims = [
        (len(suffix), name)
        for name, reader in readers.items()
        for suffix in reader.suffixes
        if file_name.lower().endswith(suffix.lower())
    ]
    return sorted({name for length, name in claims if length == max(claims)[0]})


def _is_taken_as_saved(path: Path, options: ReadOptions, readers: Readers) -> bool:
    """A reader of ".csv.gz" unpacks such files itself, and one without suffixes may."""
    claimants = _claimants(path.name, readers)
    if options.reader and options.reader in readers:
        return options.reader in claimants or not readers[options.reader].suffixes
    return bool(claimants)


def _choose_reader(file_name: str, options: ReadOptions, readers: Readers) -> type[Reader]:
    best = _claimants(file_name, readers)
    if options.reader is None and len(best) > 1:
        raise UsageError(f"the readers {' and '.join(best)} all take such files. Set `reader` to one of them.")
    name = options.reader or (best[0] if best else "csv")
    if name not in readers:
        raise UsageError(unknown("reader", name, readers))
    return readers[name]


def read_sheet(path: Path, source: str, options: ReadOptions, readers: Readers) -> Sheet:
    try:
        if not path.is_file():
            raise UsageError("this is not a file." if path.exists() else f"there is no such file ({path.absolute()}).")
        limits.FILE_BYTES.check(path.stat().st_size)
        as_saved = _is_taken_as_saved(path, options, readers)
        with nullcontext((path, path.name)) if as_saved else unpacked(path) as (plain, name):
            reader = _choose_reader(name, options, readers)
            sheet = _run(reader(), plain, options, path.name)
            if not options.encoding and (warning := encoding_warning(plain, sheet.reading.get("encoding"))):
                sheet = replace(sheet, notices=[warning, *sheet.notices])
        _check_some_row_is_good(sheet)
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None
    except OSError as error:
        raise UsageError(f"{source}: cannot be read: {error.strerror or error}.") from None
    return replace(sheet, reading={"reader": reader.name, **sheet.reading})


def _check_some_row_is_good(sheet: Sheet) -> None:
    """If none is, skipping the bad ones is no remedy."""
    if sheet.bad_rows and not len(sheet.frame):
        line = min(sheet.bad_rows)
        remedy = " Check `separator`, `skip_lines` and `header`." if sheet.free_form else ""
        raise UsageError(f"every row is bad, starting with line {line}: {sheet.bad_rows[line]}.{remedy}")


def _run(reader: Reader, path: Path, options: ReadOptions, file_name: str) -> Sheet:
    try:
        sheet = reader.read(path, options)
    except (EvoframeError, OSError, MemoryError):
        raise
    except UnicodeError as error:
        raise UsageError(f"its text cannot be decoded ({error}). Save it as UTF-8.") from None
    except (Exception, SystemExit) as error:
        raise PluginError(f"{failure(reader, reader.read, error)} (reading {file_name})") from error
    if not isinstance(sheet, Sheet):
        raise bad_result(reader.read, sheet, "a Sheet of a data frame, as in Sheet(frame)")
    return sheet

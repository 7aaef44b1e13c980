"""From a reader's sheet, or a data frame, to a table."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evoframe.errors import UsageError
from evoframe.tables.cells.text import tidy
from evoframe.tables.columns.categories import as_classes, merge_equal_values, numbers_are_classes, with_plain_levels
from evoframe.tables.columns.kinds import ColumnParser
from evoframe.tables.columns.total_rows import flag_totals
from evoframe.tables.files.dtypes import raw_column
from evoframe.tables.files.sheet import Sheet
from evoframe.tables.findings import Fault, Findings
from evoframe.tables.layout.column_names import chosen_kinds, default_name, distinct_names, find_column, places_of
from evoframe.tables.layout.stray_rows import rows_of_data
from evoframe.tables.messages import columns_named, counted, quoted, some
from evoframe.tables.notation import Learnt
from evoframe.tables.options import DataOptions, ReadOptions
from evoframe.tables.table import Column, ColumnKind, Table, relabel

_SHAPE_REMEDY = "If most rows are like this, check `separator`, `skip_lines` and `header`."


class ColumnsError(UsageError):
    """The sheet has other columns than those asked for."""


class ValuesError(UsageError):
    """The columns were found, but their values cannot be read."""


def table_from_sheet(sheet: Sheet, options: ReadOptions, source: str, *, has_options: bool = True) -> Table:
    """Infer what every column is."""
    names, raw, findings = _raw_columns(sheet, options, source, needed=())
    findings.has_options = has_options
    cells = list(map(raw, range(len(names))))
    kinds = chosen_kinds(options, names, source)
    roles = options if isinstance(options, DataOptions) else None
    dropped = {names[find_column(name, names, f"{source}: drop")] for name in roles.drop} if roles else set()

    parser = ColumnParser(options, findings, check_case=sheet.free_form)
    columns = [
        _read_dropped(parser, column, kinds.get(column.name))
        if column.name in dropped
        else parser.read(column, kinds.get(column.name), lenient=column.name in kinds)
        for column in cells
    ]
    if sheet.free_form:
        flag_totals(cells, columns, [name for name in kinds if kinds[name] in ("nominal", "text")], findings)
    if roles and len(roles.target) == 1 and roles.task != "regression":
        place = find_column(roles.target[0], names, f"{source}: target")
        if roles.task or names[place] not in kinds:
            columns[place] = _spelled_classes(cells[place], columns[place], roles, findings)
    table = _finish(columns, options, findings)
    if sheet.weights is None:
        return table
    return replace(table, weights=np.asarray(sheet.weights, float)[np.isin(sheet._line_numbers(), table.lines)])


def columns_from_sheet(
    sheet: Sheet,
    kinds: Mapping[str, ColumnKind],
    options: ReadOptions,
    source: str,
    levels: Mapping[str, Collection[str]],
    learnt: Mapping[str, Learnt],
    *,
    has_options: bool = True,
    optional: Collection[str] = (),
) -> Table:
    """Read just these columns, as these kinds and under these names."""
    names, raw, findings = _raw_columns(sheet, options, source, needed=kinds)
    findings.has_options, findings.are_new_rows = has_options, True
    kinds = {name: kind for name, kind in kinds.items() if name not in optional or places_of(name, names)}
    if absent := [name for name in kinds if not places_of(name, names)]:
        needed = ", ".join(map(quoted, absent))
        raise ColumnsError(
            f"{source} lacks {counted(len(absent), 'column')}: {needed}. It has {some(map(quoted, names))}."
        )

    lenient = {place for name in (*options.numeric, *options.date) for place in places_of(name, names)}
    parser = ColumnParser(options, findings, check_case=False, learnt=learnt)
    columns = []
    try:
        for name, kind in kinds.items():
            place = find_column(name, names, source)
            column = parser.read(
                replace(raw(place), name=name), kind, lenient=place in lenient, known=levels.get(name, ())
            )
            columns.append(_compact(with_plain_levels(column, options.letter_case)))
        if sheet.free_form:
            flag_totals([], columns, (), findings)
        return replace(_finish(columns, options, findings), header=tuple(names))
    except UsageError as error:
        raise ValuesError(error) from None


def table_from_frame(frame: pd.DataFrame, options: ReadOptions, source: str = "the data frame") -> Table:
    """Numbers, dates and categoricals keep their kind; columns of text are inferred as a file's are."""
    return table_from_sheet(Sheet(frame), options, source, has_options=False)


def columns_from_frame(
    frame: pd.DataFrame,
    kinds: Mapping[str, ColumnKind],
    options: ReadOptions | None = None,
    levels: Mapping[str, Collection[str]] | None = None,
    learnt: Mapping[str, Learnt] | None = None,
    optional: Collection[str] = (),
) -> Table:
    """Take just these columns, as these kinds. A word in `levels`, such as "NA", is a category and not a gap."""
    return columns_from_sheet(
        Sheet(frame),
        kinds,
        options or ReadOptions(),
        "the data frame",
        levels or {},
        learnt or {},
        has_options=False,
        optional=optional,
    )


def _compact(column: Column) -> Column:
    """With indices as narrow as those of pandas' categories."""
    if not column.has_levels:
        return column
    return replace(column, values=column.values.astype(np.min_scalar_type(-1 - len(column.levels))))


def _raw_columns(
    sheet: Sheet, options: ReadOptions, source: str, needed: Collection[str]
) -> tuple[list[str], Callable[[int], Column], Findings]:
    """The columns' final names, and a function from a place to its column, without rows that are plainly not data."""
    frame = sheet.frame
    findings = Findings(
        source,
        lines=sheet._line_numbers(),
        unit="row" if sheet.lines is None else "line",
        faults={
            line: Fault(None, why, _SHAPE_REMEDY if sheet.free_form else "") for line, why in sheet.bad_rows.items()
        },
        notices=list(sheet.notices),
        reading=dict(sheet.reading),
    )
    header = [tidy(str(label)) for label in frame.columns]

    def converted(place: int) -> Column:
        series = frame.iloc[:, place]
        return raw_column(header[place], series, options.decimal or ".", trust_categories=not sheet.free_form)

    cells: list[Column] = []  # Only a free form needs them all at once.
    if sheet.free_form:
        cells = list(map(converted, range(len(header))))
        # A separator at the end of each line makes a last column with no name and no values.
        while len(cells) > max(1, len(options.names or ())) and not header[-1] and cells[-1].missing.all():
            if default_name(len(cells) - 1) in needed:
                break
            del header[-1], cells[-1]
        keep = rows_of_data(cells, header, findings)
        if not keep.all():
            cells, findings.lines = _keep_rows(cells, keep), findings.lines[keep]
    names = _final_names(header, options, findings)
    return names, lambda place: replace(cells[place] if cells else converted(place), name=names[place]), findings


def _final_names(header: Sequence[str], options: ReadOptions, findings: Findings) -> list[str]:
    if options.names is not None and len(options.names) != len(header):
        given, found = counted(len(options.names), "name"), counted(len(header), "column")
        raise ColumnsError(f"{findings.source}: `names` has {given}, but there are {found}.")
    written = options.names or header
    names = distinct_names(written)
    if renamed := [name for name, text in zip(names, written, strict=True) if tidy(text) not in ("", name)]:
        findings.notices.append(f"Repeated names are numbered: {columns_named(renamed)}.")
    return names


def _unreported(findings: Findings) -> Findings:
    """For reading whose faults and notices concern nobody."""
    return Findings(findings.source, findings.lines, reading=findings.reading)


def _read_dropped(parser: ColumnParser, column: Column, kind: ColumnKind | None) -> Column:
    """A dropped column raises no questions."""
    try:
        return replace(parser, findings=_unreported(parser.findings), check_case=False).read(column, kind, lenient=True)
    except UsageError:
        return column


def _spelled_classes(cells: Column, target: Column, options: DataOptions, findings: Findings) -> Column:
    """Classes written as numbers keep their spelling, such as +1 or 02, which the numbers no longer tell."""
    if target.kind != "numeric" or not cells.has_levels or not (options.task or numbers_are_classes(target.values)):
        return target
    is_class = np.zeros(len(cells.levels), bool)
    is_class[cells.values[~target.missing]] = True
    classes = relabel(cells, [level if keep else None for level, keep in zip(cells.levels, is_class, strict=True)])
    return as_classes(merge_equal_values(classes, findings))


def _keep_rows(columns: Sequence[Column], keep: np.ndarray) -> list[Column]:
    taken = [column.take(keep) for column in columns]
    return [column.without_unused_levels() if column.has_levels and not column.declared else column for column in taken]


def _finish(columns: list[Column], options: ReadOptions, findings: Findings) -> Table:
    keep = findings.settle_faults(skip=options.bad_rows == "skip")
    lines = findings.lines
    if keep is not None:
        columns, lines = _keep_rows(columns, keep), lines[keep]
    if not len(lines):
        why = " that are not bad" if findings.faults else " below its header" if findings.unit == "line" else ""
        raise UsageError(f"{findings.source} has no rows{why}.")
    return Table(findings.source, tuple(columns), lines, findings.reading, findings.all_notices())

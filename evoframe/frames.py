"""The rows, targets and weights that Python users pass: frames of any library, and dense, sparse or masked arrays."""

from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from evoframe import limits
from evoframe.errors import UsageError
from evoframe.tables.builder import table_from_frame
from evoframe.tables.columns.categories import with_plain_levels
from evoframe.tables.dataset import Dataset, Task
from evoframe.tables.layout.column_names import distinct_names
from evoframe.tables.messages import columns_named, counted
from evoframe.tables.options import ReadOptions
from evoframe.tables.remembered_options import remembered_options
from evoframe.tables.roles.gap_codes import gap_code_warnings
from evoframe.tables.roles.row_weights import checked_weights
from evoframe.tables.roles.useless_inputs import extreme_sizes, why_useless
from evoframe.tables.table import Column

_KIND_HINT = 'For an estimator, settle a column\'s kind by its type: astype("category"), to_numeric or to_datetime.'


def as_frame(X: Any, estimator: Any = None) -> pd.DataFrame:
    """The same cells and types in pandas. An array's columns are numbered from 0."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(foreign := nw.from_native(X, pass_through=True), nw.DataFrame | nw.LazyFrame):
        frame = foreign.collect() if isinstance(foreign, nw.LazyFrame) else foreign
        if frame.implementation.is_polars():  # whose own `to_pandas` needs pyarrow
            return pd.DataFrame({column.name: _polars_values(column) for column in frame.iter_columns()})
        return frame.to_pandas()
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema"):  # such as Arrow's batches
        return nw.from_arrow(X, backend="pyarrow").to_pandas()
    if isinstance(X, np.ndarray) and X.dtype.names:
        return pd.DataFrame({name: _unmasked(X[name]) for name in X.dtype.names})
    # Nested lists of numbers and words would otherwise become all text, a gap included.
    dtype = object if isinstance(X, list) else None
    rows = check_array(
        _unmasked(X), accept_sparse="csr", dtype=dtype, ensure_all_finite=False, estimator=estimator, input_name="X"
    )
    if issparse(rows):
        limits.CELLS.check(rows.shape[0] * rows.shape[1], "X")
        rows = rows.toarray()
    return pd.DataFrame(rows, copy=False)


def with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns that have no names of their own are x0, x1 and so on."""
    has_names = any(isinstance(label, str) for label in frame.columns)
    names = map(str, frame.columns) if has_names else (f"x{place}" for place in range(frame.shape[1]))
    return frame.set_axis(distinct_names(names), axis="columns")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index of dates, or one with a name of its own, is a column that pandas has set aside."""
    index = frame.index
    is_column = isinstance(index, pd.DatetimeIndex) or any(index.names)
    return frame.reset_index(allow_duplicates=True) if is_column and not {*index.names} <= {*frame.columns} else frame


class GivenFrame:
    """An experiment's `frame`. Its settings are recorded by their repr, which must show no cell."""

    def __init__(self, given: Any) -> None:
        if isinstance(given, str | PathLike | Mapping):
            raise UsageError(f"`frame` takes a data frame, not {type(given).__name__}. For a file, set `path`.")
        self.cells = with_index(with_names(as_frame(given)))

    def __repr__(self) -> str:
        return f"{counted(len(self.cells), 'row')} and {counted(self.cells.shape[1], 'column')}"


def _polars_values(column: Any) -> Any:
    dtype = column.dtype
    if isinstance(dtype, nw.Enum):
        return pd.Categorical(column.to_list(), dtype.categories, ordered=True)
    if dtype == nw.Categorical:
        return pd.Categorical(column.to_list())
    if dtype.is_integer() and column.null_count():  # As floats, long codes would lose digits.
        return pd.array(column.to_list())
    return column.to_numpy() if dtype.is_float() or dtype.is_integer() else pd.Series(column.to_list())


def _unmasked(values: Any) -> Any:
    """A masked cell is a gap, whatever number lies under the mask."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        values = np.ma.stack(values)
    if not np.ma.is_masked(values):
        return values
    if values.dtype.kind in "mM":
        return values.filled(values.dtype.type("NaT"))
    return np.where(values.mask, np.nan, values.data if values.dtype.kind in "iuf" else values.data.astype(object))


def class_target(y: Any) -> tuple[Column, np.ndarray]:
    """The target, and the classes that its levels stand for."""
    y = column_or_1d(_unmasked(y), warn=True)
    _refuse_gaps(y)
    check_classification_targets(check_array(y, dtype=None, ensure_2d=False, input_name="y"))
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise UsageError(f'y has only one class, "{classes[0]}", so there is nothing to learn.')
    limits.CLASSES.check(len(classes), "y")
    return Column("y", "nominal", labels.astype(np.int32), tuple(map(str, classes))), classes


def quantity_targets(y: Any) -> tuple[list[Column], tuple[int, ...]]:
    """The targets, and the shape of one row of `y`."""
    if np.ma.is_masked(y):
        _refuse_gaps(_unmasked(y))
    y = check_array(_unmasked(y), dtype=np.float64, ensure_2d=False, input_name="y")
    limits.TARGETS.check(y[0].size, "y")
    return [Column(f"y{place}", "numeric", values) for place, values in enumerate(y.reshape(len(y), -1).T)], y.shape[1:]


def _refuse_gaps(y: np.ndarray) -> None:
    if gaps := int(pd.isna(y).reshape(len(y), y[:1].size).any(axis=1).sum()):
        raise UsageError(f"y contains NaN, a masked cell or another gap in {gaps:,} of its rows. Leave those rows out.")


def dataset_of(frame: pd.DataFrame, task: Task, targets: Sequence[Column], sample_weight: Any = None) -> Dataset:
    """The caller chose these columns, so no column of numbers is taken for an identifier.

    Rows of weight 0 are left out. `row_numbers` tells which of the frame's rows remain.
    """
    check_consistent_length(frame, targets[0].values)
    rows = np.arange(len(frame))
    if (weights := _row_weights(sample_weight, len(frame))) is not None:
        rows = np.flatnonzero(weights)
        frame, targets, weights = frame.iloc[rows], [target.take(rows) for target in targets], weights[rows]
    try:
        table = table_from_frame(frame, ReadOptions(), "X")
    except UsageError as error:
        raise UsageError(f"{error}\n  {_KIND_HINT}") from None
    notices = list(table.notices)
    usable = [with_plain_levels(column, None) for column in table.columns if column.kind != "text"]
    if texts := [column.name for column in table.columns if column.kind == "text"]:
        notice = f"Left out as free text or identifiers: {columns_named(texts)}. {_KIND_HINT}"
        if not usable:
            raise UsageError(f"X has no column left as an input. {notice}")
        notices.append(notice)
    # Constant columns are left out as in a run, unless a network would then have no input.
    inputs = [column for column in usable if not why_useless(column, kind_was_set=True)] or usable
    notices += [*gap_code_warnings([*targets, *inputs]), *extreme_sizes(inputs, has_options=False)]
    reading = remembered_options(table, ReadOptions())
    return Dataset(
        table,
        task,
        tuple(inputs),
        tuple(targets),
        rows + 1,
        {},
        notices=tuple(notices),
        reading=reading,
        weights=weights,
    )


def group_numbers(groups: Any, rows: int, dataset: Dataset) -> np.ndarray | None:
    """[row of the dataset] a number for its group, given a label for each of the frame's rows."""
    if groups is None:
        return None
    labels = np.asarray(_unmasked(groups), object)
    if labels.shape not in ((rows,), (rows, 1)):
        raise UsageError(f"`groups` needs a label for each of {rows:,} rows, but has the shape {labels.shape}.")
    numbers = pd.factorize(labels.ravel()[dataset.row_numbers - 1])[0]
    if gaps := int((numbers < 0).sum()):
        raise UsageError(f"`groups` has a gap in {gaps:,} of its rows. Give each row a group.")
    return numbers


def _row_weights(given: Any, rows: int) -> np.ndarray | None:
    if given is None:
        return None
    given = np.full(rows, given) if isinstance(given, Real) else _unmasked(given)
    weights = check_array(given, dtype=np.float64, ensure_2d=False, ensure_all_finite=False, input_name="sample_weight")
    if weights.shape != (rows,):
        raise UsageError(
            f"`sample_weight` needs a number for each of {rows:,} rows, but has the shape {weights.shape}."
        )
    return checked_weights(weights, "`sample_weight`", np.arange(1, rows + 1), "row")

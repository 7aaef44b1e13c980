"""From pandas' types to raw columns, with nothing inferred. Text is kept once for each distinct value."""

import datetime
from decimal import Decimal
from numbers import Integral, Real

import numpy as np
import pandas as pd
from pandas.api import types

from evoframe.errors import UsageError
from evoframe.tables.cells.dates import days_since_1970, spell_moment
from evoframe.tables.cells.durations import DAYS
from evoframe.tables.cells.numbers import decimal_mark_of, is_number, spell_number
from evoframe.tables.cells.text import tidy
from evoframe.tables.notation import Notation
from evoframe.tables.table import Column, relabel


def raw_column(name: str, series: pd.Series, decimal: str, *, trust_categories: bool) -> Column:
    """Numbers, dates and categories keep their kind. Everything else is "text" for now."""
    if series.dtype == object:
        series = series.infer_objects()
    if isinstance(series.dtype, pd.ArrowDtype) and series.dtype.kind not in "iuf":
        series = series.array.__arrow_array__().to_pandas()  # pandas' own categories, times and durations
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes, distinct = series.cat.codes.to_numpy(), dtype.categories
        kind = "nominal" if trust_categories else "text"
        column = Column(name, kind, codes.astype(np.int32), declared=bool(dtype.ordered))  # type: ignore[arg-type]
        return relabel(column, [_spell(value) for value in distinct.tolist()])
    if types.is_complex_dtype(dtype):
        raise UsageError(f'Complex data not supported: column "{name}" holds complex numbers.')
    if types.is_datetime64_any_dtype(dtype):
        return Column(name, "date", days_since_1970(series), notation=_date_notation(series))
    if types.is_timedelta64_dtype(dtype):
        return Column(name, "numeric", (series / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan), unit=DAYS)
    if types.is_numeric_dtype(series) and not types.is_bool_dtype(series) and not _has_long_codes(series):
        return Column(name, "numeric", series.to_numpy(np.float64, na_value=np.nan))

    try:
        codes, distinct = pd.factorize(series)
    except (TypeError, NotImplementedError):  # lists and the like cannot be hashed
        codes, distinct = pd.factorize(series.astype(object).map(str, na_action="ignore"))
    labels = [
        tidy(value) if isinstance(value, str) else _spell_beside_text(value, decimal) for value in distinct.tolist()
    ]
    return relabel(Column(name, "text", codes.astype(np.int32)), labels)


def _date_notation(moments: pd.Series) -> Notation:
    if moments.isna().all():
        return Notation()
    is_local = moments.dt.tz and (moments.dt.tz_localize(None) - moments.dt.tz_convert(None)).abs().max()
    return Notation(date_numbers=False, zone="offset" if is_local else "utc" if moments.dt.tz else "none")


def _has_long_codes(series: pd.Series) -> bool:
    """Whole numbers that float64 cannot tell apart."""
    return types.is_integer_dtype(series) and series.count() > 0 and max(-int(series.min()), series.max()) > 2**53


def _spell(value: object) -> str:
    if isinstance(value, str):
        return tidy(str(value))
    if isinstance(value, bool | np.bool_ | Integral):
        return str(value)
    if isinstance(value, Real | Decimal):
        return spell_number(float(value))
    if isinstance(value, datetime.datetime):
        return spell_moment(value)
    return tidy(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def _spell_beside_text(value: object, decimal: str) -> str:
    """A stored number is not open to doubt, so 1.234 gets a fourth decimal and cannot be taken for thousands."""
    text = _spell(value)
    if "." not in text or not is_number(text):
        return text
    return (text if decimal_mark_of(text) else text + "0").replace(".", decimal)

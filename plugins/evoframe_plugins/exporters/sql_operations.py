"""A model's operations in the SQL that SQLite, DuckDB and PostgreSQL share. Users' text stays text."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import isnan

from evoframe.api import UsageError
from evoframe.operations import Call, Distance, Function, Interpolate, IsGap, Level, Number, Operation, RawColumn, Sum

_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_LONGEST_SUM = 200  # SQLite nests a sum term by term, and at most 1,000 deep.
# The databases share no function for dates. A year is counted from March, so that a leap day comes last.
_YEAR = "(y + floor((m - 3) / 12))"
_DAYS_SINCE_1970 = Function(
    "days",
    "ymdhns",
    f"365 * {_YEAR} + floor({_YEAR} / 4) - floor({_YEAR} / 100) + floor({_YEAR} / 400)"
    " + floor((153 * (m - 3 - 12 * floor((m - 3) / 12)) + 2) / 5) + d - 719469 + (3600 * h + 60 * n + s) / 86400",
)
_ISO_PARTS = (1, 4), (6, 2), (9, 2), (12, 2), (15, 2), (18, 2)


def _quoted(words: str, quote: str) -> str:
    if "\0" in words:
        raise UsageError(f"SQL cannot hold the null character in {words!r}.")
    return quote + words.replace(quote, 2 * quote) + quote


def identifier(name: str) -> str:
    return _quoted(name, '"')


def text(words: str) -> str:
    return _quoted(words, "'")


def _number(value: float) -> str:
    """Without an exponent, it would be a decimal of limited digits."""
    spelled = repr(float(value))
    spelled = spelled if "e" in spelled else f"{spelled.removesuffix('.0')}e0"
    return f"({spelled})" if spelled[0] == "-" else spelled


def _real(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def case(branches: Mapping[str, str], otherwise: str = "NULL", subject: str = "") -> str:
    whens = (f"WHEN {test} THEN {value}" for test, value in branches.items())
    return " ".join(filter(None, ["CASE", subject, *whens, f"ELSE {otherwise} END"])) if branches else otherwise


def reading(column: str, raw: RawColumn) -> str:
    """A category's code; or a number, which is NULL for a gap."""
    # With its table's name, since SQLite takes an unknown name in quotes for text.
    cell = f"input.{identifier(column)}"
    written = f"trim(CAST({cell} AS TEXT))"
    if raw.kind == "nominal":
        codes = {text(words): str(code) for words, code in raw.codes.items()}
        return case(codes, str(raw.other), f"coalesce({written}, '')")
    # NaN, "NA" and "" end in no digit. SQLite would cast them to 0.
    branches = {f"rtrim(rtrim({written}, '.'), '0123456789') <> rtrim({written}, '.')": _real(cell)}
    if raw.kind == "date":
        parts = (_real(f"'0' || substr({written}, {start}, {length})") for start, length in _ISO_PARTS)
        is_iso = f"{written} LIKE '____-__-__%'"
        branches = {is_iso: _DAYS_SINCE_1970.expand(_primitive, *parts), **dict.fromkeys(branches, _real(written))}
    value = case(branches)
    for gap in raw.gaps:
        value = f"nullif({value}, {_number(gap)})"
    return value


def expression(own: Operation, sources: list[str], names: Mapping[str, str], columns: Mapping[str, RawColumn]) -> str:
    """`names` holds what each column's reading is called."""
    match own:
        case Number(column, fill):
            return names[column] if isnan(fill) else f"coalesce({names[column]}, {_number(fill)})"
        case IsGap(column):
            test = f"= {columns[column].gap}" if columns[column].kind == "nominal" else "IS NULL"
            return _real(case({f"{names[column]} {test}": "1"}, "0"))
        case Level(column, numbers, default):
            values = {str(columns[column].codes[level]): _number(number) for level, number in numbers.items()}
            return _real(case(values, _number(default), names[column]))
        case Sum(_, weights, bias):
            terms = [f"{_number(weight)} * {source}" for weight, source in zip(weights, sources, strict=True)]
            return _total([*terms, _number(bias)]) if terms else _real(_number(bias))
        case Distance(_, centre):
            offsets = (f"({source} - {_number(place)})" for source, place in zip(sources, centre, strict=True))
            return _total([f"{offset} * {offset}" for offset in offsets])
        case Interpolate(_, x, y):
            [value], branches = sources, {f"{sources[0]} <= {_number(x[0])}": _number(y[0])}
            for (left, right), (low, high) in zip(pairwise(x), pairwise(y), strict=True):
                share = f"({value} - {_number(left)}) / {_number(right - left)}"
                branches[f"{value} < {_number(right)}"] = f"{_number(low)} + {share} * {_number(high - low)}"
            return case(branches, _number(y[-1]))
        case Call(function):
            return function.expand(_primitive, *own.given(*sources))


def _total(terms: Sequence[str]) -> str:
    half = len(terms) // 2
    return " + ".join(terms) if len(terms) <= _LONGEST_SUM else f"({_total(terms[:half])}) + ({_total(terms[half:])})"


def _primitive(name: str, *operands: str | float) -> str:
    first, *rest = (_number(operand) if isinstance(operand, float) else operand for operand in operands)
    if name in _SIGNS:
        return f"({first} {_SIGNS[name]} {rest[0]})"
    if name in ("minimum", "maximum"):  # SQLite has no LEAST.
        return case({f"{first} {'>' if name == 'minimum' else '<'} {rest[0]}": rest[0]}, first)
    return f"{'ln' if name == 'log' else name}({first})"

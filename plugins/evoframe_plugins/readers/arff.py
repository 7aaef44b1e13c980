"""Weka's format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evoframe.api import Reader, ReadOptions, Sheet, UsageError, read_utf8

_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(.+)""", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<=[^\s}])%|[^%])*""")
_JAVA_TO_PYTHON = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "EEEE": "%A",
    "EEE": "%a",
    "Z": "%z",
    "X": "%z",
    "XXX": "%z",
    "z": "%Z",
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    levels: dict[str, None] | None = None
    date_format: str = "ISO8601"

    @property
    def unstated(self) -> str | None:
        """The value that a sparse row leaves out."""
        return next(iter(self.levels)) if self.levels else "0" if self.kind == "numeric" else None


class Arff(Reader):
    """Weka's ARFF, dense or sparse. Nominal attributes keep their declared order."""

    name = "arff"
    suffixes = (".arff",)

    def read(self, path: Path, options: ReadOptions) -> Sheet:
        import pandas as pd

        content, encoding = read_utf8(path, options)
        statements = _statements(content.decode(errors="replace"))
        attributes = _read_attributes(statements)
        unstated = [attribute.unstated for attribute in attributes]
        rows, bad_rows = {}, {}
        for line, statement in statements:
            try:
                rows[line] = _read_row(statement, unstated)
            except ValueError as error:
                bad_rows[line] = str(error)

        cells = pd.DataFrame(list(rows.values()), index=list(rows), columns=range(len(attributes)), dtype=object)
        gaps = [str(gap) for gap in options.missing or ()]
        columns = {}
        for place, attribute in enumerate(attributes):
            written = cells[place]
            columns[place] = _convert(written, attribute)
            for line, value in written[columns[place].isna() & written.notna() & ~written.isin(gaps)].items():
                fault = "a declared value" if attribute.levels else "a date in the declared format"
                bad_rows.setdefault(line, f'"{value}" in column "{attribute.name}" is not {fault}')
        frame = pd.DataFrame(columns).drop(index=list(bad_rows), errors="ignore")
        frame.columns = [attribute.name for attribute in attributes]
        return Sheet(frame, lines=frame.index.to_numpy(), bad_rows=bad_rows, reading={"encoding": encoding})


def _statements(text: str) -> Iterator[tuple[int, str]]:
    for line, statement in enumerate(text.split("\n"), 1):
        if "%" in statement and (code := _BEFORE_COMMENT.match(statement)):
            statement = code[0]
        if statement := statement.strip():
            yield line, statement


def _split(text: str) -> Any:
    """A list of values, or a dict of them for a sparse row; None is a gap."""
    # liac-arff's public loader refuses dates and stops for good at a bad row, so only its tokenizer is used.
    from arff import ArffException, _parse_values

    if not re.search("""['"{}]""", text):
        return [None if value in ("?", "") else value for value in map(str.strip, text.split(","))]
    try:
        return _parse_values(text)
    except ArffException:
        raise ValueError("its quotes, commas or braces are not valid ARFF") from None


def _read_attributes(statements: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """Read up to @data."""
    attributes: list[_Attribute] = []
    for line, statement in statements:
        if statement.lower().startswith("@data") and attributes:
            return attributes
        if not statement.lower().startswith("@relation"):
            try:
                attributes.append(_read_attribute(statement))
            except ValueError as error:
                raise UsageError(f"line {line}: {error}.") from None
    raise UsageError('there is no @data line. If this is not ARFF, set reader = "csv".')


def _read_attribute(statement: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(statement)
    if not match:
        raise ValueError('expected @attribute, a name and a type. If this is not ARFF, set reader = "csv"')
    name, declaration = _unquoted(match[1]), match[2]
    if declaration.startswith("{") and declaration.endswith("}"):
        return _Attribute(name, "nominal", dict.fromkeys(filter(None, _split(declaration[1:-1].strip()))))
    kind, *rest = declaration.split(maxsplit=1)
    kind = kind.lower()
    if kind == "date" and rest:
        return _Attribute(name, kind, date_format=re.sub(r"'([^']*)'|([a-zA-Z])\2*", _translate, _unquoted(rest[0])))
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise ValueError(f'"{name}" has the type {kind}, not numeric, string, date or a list of values in braces')
    return _Attribute(name, kind if kind in ("string", "date") else "numeric")


def _unquoted(text: str) -> str:
    return _split(text)[0] if text[0] in "'\"" else text


def _translate(part: re.Match[str]) -> str:
    if part[1] is not None:
        return part[1]
    if part[0] not in _JAVA_TO_PYTHON:
        raise ValueError(f'"{part[0]}" in a date format is not supported. Declare the attribute as a string')
    return _JAVA_TO_PYTHON[part[0]]


def _read_row(statement: str, unstated: list[str | None]) -> list[str | None]:
    values = _split(statement)
    if isinstance(values, dict):
        if values and max(values) >= len(unstated):
            raise ValueError(f"index {max(values)} where the last attribute is {len(unstated) - 1}")
        row = unstated.copy()
        for place, value in values.items():
            row[place] = value
        return row
    if len(values) != len(unstated):
        raise ValueError(f"{len(values)} field{'s' * (len(values) != 1)} where the table has {len(unstated)}")
    return values


def _convert(written: Any, attribute: _Attribute) -> Any:
    import pandas as pd

    if attribute.levels is not None:
        codes = pd.Index(list(attribute.levels), dtype=object).get_indexer(written)
        return pd.Series(pd.Categorical.from_codes(codes, list(attribute.levels), ordered=True), written.index)
    if attribute.kind == "date":
        return pd.to_datetime(written, format=attribute.date_format, errors="coerce", utc=True)
    try:
        return written.astype(float) if attribute.kind == "numeric" else written
    except ValueError:  # evoframe names the word among the numbers, and the options that settle it
        return written

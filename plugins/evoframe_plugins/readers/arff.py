"""Weka's format."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import inf
from pathlib import Path
from typing import Any

from evoframe.api import Reader, ReadOptions, Sheet, UsageError, check_size, read_utf8
from evoframe_plugins.readers.arff_syntax import Brace, Splitter, first_token, split_as_weka, split_at_commas
from evoframe_plugins.readers.java_dates import DatePattern

_Statement = tuple[int, str]  # a line's number and text
_NOT_BLANK = re.compile(r"[\0- ,]*+[^%]")
_EPOCH = datetime.fromtimestamp(0, UTC)
_TOP_ROWS = 30


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    levels: tuple[str, ...] = ()
    pattern: DatePattern | None = None

    @property
    def unstated(self) -> object:
        """The value that a sparse row leaves out."""
        return self.levels[0] if self.levels else {"numeric": "0", "date": _EPOCH}.get(self.kind)


class Arff(Reader):
    """Weka's ARFF, dense or sparse. Nominal attributes keep their declared order."""

    name = "arff"
    suffixes = (".arff",)

    def read(self, path: Path, options: ReadOptions) -> Sheet:
        content, encoding = read_utf8(path, options)
        lines = enumerate(content.decode(errors="replace").split("\n"), 1)
        header, data = _sections([(line, text) for line, text in lines if _NOT_BLANK.match(text)])
        # Weka's rules come first. Only a file that breaks them is tried as other programs write it.
        sheets, errors = [], []
        for split in (split_as_weka, split_at_commas):
            try:
                attributes = _read_attributes(header, split, options.first_year)
            except UsageError as error:
                errors.append(error)
                continue
            sheets.append(_read_data(data, attributes, split, options))
            if not sheets[-1].bad_rows:
                break
        if not sheets:
            raise errors[0]
        best = min(sheets, key=lambda sheet: len(sheet.bad_rows))
        return replace(best, reading={"encoding": encoding, **best.reading})


def _sections(statements: list[_Statement]) -> tuple[list[_Statement], list[_Statement]]:
    """The attributes' declarations, and the rows."""
    header: list[_Statement] = []
    for place, (line, text) in enumerate(statements):
        keyword, rest = first_token(text)
        keyword = str(keyword).lower()
        if keyword == "@attribute":
            header.append((line, rest))
        elif keyword == "@data" and header:
            return header, [(line, rest)] * bool(_NOT_BLANK.match(rest)) + statements[place + 1 :]
        elif keyword != "@relation":
            is_arff = any(text.lstrip().startswith("@") for _, text in statements)
            remedy = "" if is_arff else ' If this is not ARFF, set reader = "csv".'
            _read_attributes(header, split_at_commas)  # an earlier fault, such as a relational attribute, says more
            raise UsageError(f"line {line}: expected @attribute{' or @data' * bool(header)}.{remedy}")
    raise UsageError("there is no @data line." if statements else "the file is empty.")


def _read_attributes(header: list[_Statement], split: Splitter, first_year: int | None = None) -> list[_Attribute]:
    attributes = []
    for line, declaration in header:
        try:
            attributes.append(_read_attribute(declaration, split, first_year))
        except ValueError as error:
            raise UsageError(f"line {line}: {error}.") from None
    return attributes


def _read_attribute(declaration: str, split: Splitter, first_year: int | None) -> _Attribute:
    name, rest = first_token(declaration)
    if split is split_at_commas and (bare := re.match(r"""[^\s'"{][^\s{]*""", declaration)):
        name, rest = bare[0], declaration[bare.end() :]
    kind, details = first_token(rest)
    if not isinstance(name, str) or kind in (None, Brace.CLOSE):
        raise ValueError("expected a name and a type after @attribute")
    if kind is Brace.OPEN:
        if Brace.CLOSE not in (tokens := split(details)):
            raise ValueError(f'the values of "{name}" lack their closing brace')
        levels = (token for token in tokens[: tokens.index(Brace.CLOSE)] if isinstance(token, str))
        return _Attribute(name, "nominal", tuple(dict.fromkeys(levels)))
    kind = str(kind).lower()
    if kind == "date" and (pattern := first_token(details)[0]):
        whole = pattern if details[0] in "'\"" else details.partition("%")[0].strip()
        return _Attribute(name, kind, pattern=DatePattern(str(whole), first_year))
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise ValueError(f'"{name}" has the type {kind}, not numeric, string, date or a list of values in braces')
    return _Attribute(name, kind if kind in ("string", "date") else "numeric")


def _read_data(data: list[_Statement], attributes: list[_Attribute], split: Splitter, options: ReadOptions) -> Sheet:
    import numpy as np
    import pandas as pd

    names = [attribute.name for attribute in attributes]
    check_size(names, list(_read_rows(data[:_TOP_ROWS], attributes, split)[0].values()), len(data), options)
    rows, weights, bad_rows = _read_rows(data, attributes, split)
    lines, cells = np.array(list(rows), int), np.array(list(rows.values()), object).reshape(-1, len(attributes))
    gaps = {None, *map(str, options.missing or ())}
    columns = {}
    for place, attribute in enumerate(attributes):
        written = cells[:, place]
        columns[place] = _convert(written, attribute)
        if attribute.kind in ("nominal", "date"):
            fault = "a declared value" if attribute.kind == "nominal" else "a date in the declared format"
            for row in np.flatnonzero(pd.isna(columns[place])):
                if written[row] not in gaps:
                    bad_rows.setdefault(
                        int(lines[row]), f'"{written[row]}" in column "{attribute.name}" is not {fault}'
                    )
    # A text column keeps its spelling, such as 007, whatever its declared type.
    columns |= {place: cells[:, place] for place, name in enumerate(names) if {name, place + 1} & {*options.text}}
    frame = pd.DataFrame(columns, index=lines).drop(index=list(bad_rows), errors="ignore")
    centuries = {one.name: one.pattern.first_year for one in attributes if one.pattern and one.pattern.has_short_year}
    notices = [
        f'In column "{name}", two-digit years are read as {year} to {year + 99}.' for name, year in centuries.items()
    ]
    if split is split_at_commas:
        notices.append("Weka would refuse this file. Only commas are taken to separate values; an empty one is a gap.")
    return Sheet(
        frame.set_axis(names, axis=1),
        lines=frame.index.to_numpy(),
        bad_rows=bad_rows,
        reading={"first_year": str(min(centuries.values()))} if centuries else {},  # which moves with today's date
        notices=notices,
        weights=[weights.get(line, 1) for line in frame.index] if weights else None,
    )


def _read_rows(
    data: list[_Statement], attributes: list[_Attribute], split: Splitter
) -> tuple[dict[int, Sequence[object]], dict[int, float], dict[int, str]]:
    """By line: the rows, the weights of those that have one, and why the others are bad."""
    unstated = [attribute.unstated for attribute in attributes]
    rows, weights, bad_rows = {}, {}, {}
    for line, text in data:
        try:
            rows[line], weight = _read_row(text, unstated, split)
            if weight is not None:
                weights[line] = weight
        except ValueError as error:
            bad_rows[line] = str(error)
    return rows, weights, bad_rows


def _read_row(text: str, unstated: list[object], split: Splitter) -> tuple[Sequence[object], float | None]:
    is_sparse = text.lstrip(" \t,").startswith("{")
    values, weight = split_as_weka(text) if is_sparse else split(text), None
    if "{" in text or "}" in text:
        if len(values) > 3 and values[-3] is Brace.OPEN and values[-1] is Brace.CLOSE:
            values, weight = values[:-3], _weight(values[-2])
        if is_sparse and values[-1] is Brace.CLOSE:
            values = values[1:-1]
        if any(isinstance(value, Brace) for value in values):
            raise ValueError("its braces are not valid ARFF")
    if is_sparse:
        return _filled(values, unstated), weight
    if len(values) != len(unstated):
        raise ValueError(f"{len(values)} field{'s' * (len(values) != 1)} where the table has {len(unstated)}")
    return values, weight


def _weight(written: object) -> float:
    with suppress(ValueError):
        if 0 <= (weight := float(str(written))) < inf:
            return weight
    raise ValueError(f"its weight is {'missing' if written is None else written}, but must be a number from 0 up")


def _filled(pairs: Sequence[object], unstated: list[object]) -> list[object]:
    places = [int(index) for index in map(str, pairs[::2]) if index.isdecimal()]
    if 2 * len(set(places)) != len(pairs):
        raise ValueError("a sparse row holds pairs of an index and a value, with each index once")
    if places and max(places) >= len(unstated):
        raise ValueError(f"index {max(places)} where the last attribute is {len(unstated) - 1}")
    row = unstated.copy()
    for place, value in zip(places, pairs[1::2], strict=True):
        row[place] = value
    return row


def _convert(written: Any, attribute: _Attribute) -> Any:
    import pandas as pd

    if attribute.kind == "nominal":
        codes = {level: code for code, level in enumerate(attribute.levels)}
        return pd.Categorical.from_codes([codes.get(value, -1) for value in written], _labels(attribute.levels), True)
    if attribute.kind == "date":
        if pattern := attribute.pattern:
            moments = {text: pattern.parse(text) for text in set(written) if isinstance(text, str)}
            written = [moments.get(value, value) for value in written]
        # Any offset will do to show that these are local times, which new rows must not give without one.
        zone = next((one.tzinfo for one in written if isinstance(one, datetime) and one.utcoffset()), "UTC")
        return pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True).tz_convert(zone).array
    if attribute.kind == "numeric":
        with suppress(ValueError):  # evoframe names the word among the numbers, and the options that settle it
            return written.astype(float)
    return written


def _labels(levels: tuple[str, ...]) -> list[str]:
    """A level keeps its quotes if, without its padding, it would be a gap or another level."""
    plain = [" ".join(level.split()) for level in levels]
    counts = Counter(plain)
    return [
        repr(level).replace(" ", "\N{OPEN BOX}") if not label or (counts[label] > 1 and label != level) else level
        for level, label in zip(levels, plain, strict=True)
    ]

"""Where the table is in rows that people laid out: below which titles, and under which header."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evoframe.errors import UsageError
from evoframe.tables.cells.gaps import is_gap
from evoframe.tables.cells.numbers import decimal_mark_of
from evoframe.tables.cells.text import tidy
from evoframe.tables.layout.column_names import distinct_names, loosely, places_of
from evoframe.tables.layout.header import Row, is_value, weigh
from evoframe.tables.messages import numbered, quoted
from evoframe.tables.options import ReadOptions

_COMMENT_MARKS = ("#", "%", "//", "!")
_MOST_TITLES = 60
_ROWS_WEIGHED = 200
_MANY_VALUES = 30
_WHOLE = re.compile(r"0|-?[1-9][0-9]*")


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each field of a row; blank where the file gives none
    first_line: int  # rows start here
    decimal: str
    quantities: frozenset[int]  # fields that hold plain numbers, whose spelling does not matter
    words: frozenset[int]  # fields with a few different values, not all of them numbers or truth values
    reading: dict[str, str]
    notices: list[str]


def find_layout(top: Mapping[int, Row], options: ReadOptions) -> Layout:
    """Work it out from the first few hundred rows of a file, given as text by line number."""
    tidied = {line: [tidy(cell) for cell in row] for line, row in top.items() if line > (options.skip_lines or 0)}
    lines = [line for line, row in tidied.items() if any(row)]
    rows = [tidied[line] for line in lines]
    if not rows:
        raise UsageError("there is nothing below `skip_lines`." if options.skip_lines else "the file is empty.")

    notices = []
    comments = _count_comments(rows, options)
    if options.skip_lines is None and (titles := comments + _count_titles(rows[comments:][:_ROWS_WEIGHED], options)):
        notices.append(
            f"Skipped {numbered('line', lines[:titles])} above the table, starting {quoted(max(rows[0], key=len))}. "
            "Set `skip_lines` if the table starts elsewhere."
        )
        lines, rows = lines[titles:], rows[titles:]

    header = options.header
    if header is None:
        header, doubt = _guess_header(rows[:_ROWS_WEIGHED], options)
        if doubt:
            taken = "the header" if header else "a row, not a header"
            notices.append(f"Line {lines[0]} is read as {taken}. If that is wrong, set header = {_flag(not header)}.")

    body = rows[1:] if header else rows
    names = _names_under(rows[0], body, options) if header else [""] * _usual_width(body)
    body = [row for row in body if len(row) == len(names)]
    columns = [{cell for cell in set(column) if not is_gap(cell)} for column in zip(*body, strict=True)]
    decimal = options.decimal or ("," if any(map(_has_decimal_commas, columns)) else ".")
    return Layout(
        names=names,
        first_line=_line_after(lines[0], top) if header else lines[0],
        decimal=decimal,
        quantities=_quantities(columns, options.names or distinct_names(names), decimal, options),
        words=frozenset(place for place, values in enumerate(columns) if _are_few_words(values)),
        reading={"header": _flag(header), "decimal": decimal},
        notices=notices,
    )


def _line_after(line: int, top: Mapping[int, Row]) -> int:
    """In a text file, a row with wrapped text in a cell takes several lines."""
    return min((other for other in top if other > line), default=line + 1 + "".join(top[line]).count("\n"))


def _flag(value: bool) -> str:
    return str(value).lower()


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _variety(row: Row) -> int:
    return len(set(row) - {""})


def _count_comments(rows: Sequence[Row], options: ReadOptions) -> int:
    """The last line with a comment's mark may be the header, as "% fat" is, or a row that starts with #1."""
    count = next((place for place, row in enumerate(rows) if not row[0].startswith(_COMMENT_MARKS)), 0)
    if not count:
        return 0
    last, below = rows[count - 1], rows[count:][:_ROWS_WEIGHED]
    width = _usual_width(below)
    has_other_width = any(last[width:]) or any(len(row) == width and any(row[len(last) :]) for row in below)
    if has_other_width or _is_sure_header(below[0], below[1:]):
        return count
    return count - (options.header is not False) if weigh(last, below).is_header else 0


def _count_titles(rows: Sequence[Row], options: ReadOptions) -> int:
    """Titles, export details and group names say less than the header below them, or have another width."""
    width = _usual_width(rows[::-1])
    if options.header is not False:
        for place, row in enumerate(rows[:_MOST_TITLES]):
            below = rows[place + 1 :]
            fills_width = sum(map(bool, row)) > max(1, width // 2) or width == 1
            if not fills_width or len(row) < width or any(row[width:]):
                continue
            if not (evidence := weigh(row, below)).is_header:
                if len(evidence.values) + evidence.known_labels > 2:  # the rows have begun
                    break
                continue
            if below and _variety(below[0]) > _variety(row) and _is_sure_header(below[0], below[1:]):
                continue
            if all(_could_be_title(above, row, below) for above in rows[:place]):
                return place
            break
    # Without a header to go by, only a lone phrase is a title. Over two fields it may name a column of 1,5 and 2,5.
    place = 0
    while width > 2 and place < len(rows) - 1 and _is_lone_phrase(rows[place], rows[place + 1 :]):
        place += 1
    return place


def _is_sure_header(row: Row, below: Sequence[Row]) -> bool:
    evidence = weigh(row, below)
    return evidence.is_header and evidence.is_clear


def _could_be_title(row: Row, header: Row, below: Sequence[Row]) -> bool:
    if _is_lone_phrase(row, below):
        return True
    says_less = len(row) != len(header) or _variety(row) < _variety(header)
    evidence = weigh(header, below)
    return says_less and (evidence.words_over_values > len(evidence.values) or evidence.new_labels == len(header))


def _is_lone_phrase(row: Row, below: Sequence[Row]) -> bool:
    phrase = row[0]
    if any(row[1:]) or is_gap(phrase) or (is_value(phrase) and " " not in phrase):
        return False
    return all(other[0] != phrase or not any(other[1:]) for other in below)


def _guess_header(rows: Sequence[Row], options: ReadOptions) -> tuple[bool, bool]:
    """Return whether the first row is a header, and whether the user should check that."""
    evidence = weigh(rows[0], rows[1:])
    if options.names is None:
        return evidence.is_header, not evidence.is_clear
    if list(map(loosely, rows[0])) == list(map(loosely, options.names)):
        return True, False
    header = evidence.words_over_values > len(evidence.values) + evidence.known_labels
    return header, header or evidence.is_header


def _names_under(header: Row, body: Sequence[Row], options: ReadOptions) -> list[str]:
    """The header sets the width, unless it and the rows differ only by separators at their ends."""
    width = _usual_width(body) if body else len(header)
    spare = [cell for row in body if len(row) == width for cell in row[len(header) :]]
    if options.names is None and (any(header[width:]) or any(spare)):
        return list(header)
    return [*header, *[""] * width][:width]


def _has_decimal_commas(values: set[str]) -> bool:
    with_comma = [value for value in values if "," in value]
    return "," in map(decimal_mark_of, with_comma) and 2 * sum(map(is_value, values)) > len(values)


def _are_few_words(values: set[str]) -> bool:
    words = (value for value in values if value.lower() not in ("true", "false", "inf", "infinity"))
    return len(values) <= _MANY_VALUES and any(word[0].isalpha() for word in words)


def _quantities(columns: list[set[str]], names: Sequence[str], decimal: str, options: ReadOptions) -> frozenset[int]:
    plain = re.compile(rf"[-+]?(?!0\d)[0-9]*[{decimal}]?[0-9]*(?:[eE][-+]?[0-9]+)?")
    labels = {place for wanted in (*options.nominal, *options.text) for place in places_of(wanted, names)}
    return frozenset(
        place
        for place, values in enumerate(columns)
        # A few values may be classes, which must come back as they are written.
        if values
        and place not in labels
        and all(map((plain if len(values) > _MANY_VALUES else _WHOLE).fullmatch, values))
    )

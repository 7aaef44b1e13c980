"""Delimited text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from evoframe.api import Layout, Reader, ReadOptions, Sheet, UsageError, check_size, find_layout, read_utf8
from evoframe_plugins.readers.separators import BLANKS, find_separator

if TYPE_CHECKING:
    import pandas as pd

_TOP_ROWS = 500
_BLOCK = 1 << 18
_COMMON_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"]


class Csv(Reader):
    """Text with commas, semicolons, tabs or bars between the fields, or with columns aligned by blanks."""

    name = "csv"
    suffixes = (".csv", ".tsv")

    def read(self, path: Path, options: ReadOptions) -> Sheet:
        csv.field_size_limit(2**31 - 1)  # By default, a cell of over 131,072 characters is an error.
        content, encoding, is_as_saved = _content(path, options)
        first_line = (options.skip_lines or 0) + 1
        separator = options.separator or find_separator(list(islice(_lines(content, first_line), _TOP_ROWS)))
        if separator == BLANKS:
            content = b"\n".join(b" ".join(line.split()) for line in io.BytesIO(content))
            is_as_saved = False
        top = {line: fields for line, fields, _ in islice(_records(content, first_line, separator), _TOP_ROWS)}
        width = _usual_width(top)
        _check_size(content, separator, [fields for fields in top.values() if len(fields) == width], options)
        layout = find_layout({line: _mended(fields, width, separator) for line, fields in top.items()}, options)

        sheet = None
        is_even = all(len(fields) == len(layout.names) for line, fields in top.items() if line >= layout.first_line)
        if is_even and separator != layout.decimal:  # The commas inside parsed numbers cannot be counted.
            body = _body(content, path if is_as_saved else None, separator, layout)
            content = b"" if is_as_saved else content  # pandas needs the room.
            sheet = _read_at_once(body, separator, layout)
        sheet = sheet or _read_by_record(content or _content(path, options)[0], separator, layout)
        return Sheet(
            sheet.frame.set_axis(layout.names, axis="columns"),
            lines=sheet.lines,
            bad_rows=sheet.bad_rows,
            free_form=True,
            reading={"encoding": encoding, "separator": separator, **layout.reading},
            notices=[*layout.notices, *sheet.notices],
        )


def _content(path: Path, options: ReadOptions) -> tuple[bytes, str, bool]:
    """In UTF-8; the encoding that it had; and whether pandas would find the same in the file."""
    original, encoding = read_utf8(path, options)
    # Old exports pad with NUL, at which pandas cuts a field short, and end with Ctrl-Z.
    content = (original.replace(b"\0", b"") if b"\0" in original else original).removesuffix(b"\x1a")
    return content, encoding, encoding in ("utf-8", "utf-8-sig") and content is original


def _usual_width(top: dict[int, list[str]]) -> int:
    return max(widths := Counter(len(fields) for fields in top.values() if fields), key=widths.__getitem__, default=0)


def _check_size(content: bytes, separator: str, top: list[list[str]], options: ReadOptions) -> None:
    """Before the layout, which takes long to find in a wide table."""
    if top and (separators := len(top[0]) - 1):
        rows = min(_count("\n", memoryview(content)), _count(separator, memoryview(content)) // separators)
        check_size(top[0], top[1:], rows - 1, options)


def _mended(fields: list[str], width: int, separator: str) -> list[str]:
    """People double a tab to line columns up. It is dropped only where that leaves no doubt about any gap."""
    if separator != "\t" or len(fields) <= width:
        return fields
    filled = [field for field in fields if field.strip()]
    return filled if len(filled) == width else fields


def _lines(content: bytes, first_line: int) -> Iterator[str]:
    return (line.decode().removesuffix("\n") for line in islice(io.BytesIO(content), first_line - 1, None))


def _records(content: bytes, first_line: int, separator: str) -> Iterator[tuple[int, list[str], str]]:
    """Yield each record's first line, fields and text. A quoted field may span lines."""
    taken: list[str] = []

    def watched_lines() -> Iterator[str]:
        for text in _lines(content, first_line):
            taken.append(text + "\n")
            yield taken[-1]
        taken.append("")  # asked for only if a quote is still open, or after the last record

    line = first_line
    try:
        for fields in csv.reader(watched_lines(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:
                # A stray quote would swallow the rows after it.
                unpadded = (re.sub(r'" +(?=[,;|\t\n])', '"', text) for text in taken)
                next(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
            yield line, fields, "".join(taken)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise UsageError(f'line {line} opens a quote (") that is not closed where its field ends ({error}).') from None


class _Body(NamedTuple):
    """All that must be known of the text below the header, so that the text itself can go."""

    source: Path | bytes  # Given a path, pandas parses on all cores.
    skipped: int  # rows of the source
    lines: int
    separators: int
    has_quotes: bool
    parsing: dict[str, Any]


def _body(content: bytes, path: Path | None, separator: str, layout: Layout) -> _Body:
    start = sum(map(len, islice(io.BytesIO(content), layout.first_line - 1)))
    end = len(content) - next((place for place, byte in enumerate(reversed(content)) if byte != ord("\n")), 0)
    is_wrapped = _has_wrapped_row(content[:start])  # pandas skips rows, not lines
    return _Body(
        source=content[start:] if is_wrapped else path or content,
        skipped=0 if is_wrapped else layout.first_line - 1,
        lines=_count("\n", memoryview(content)[start:end]) + 1,
        separators=_count(separator, memoryview(content)[start:]),
        has_quotes=content.find(b'"', start) >= 0,
        parsing=_parsing(content, layout, padded=_is_padded(content, separator)),
    )


def _read_at_once(body: _Body, separator: str, layout: Layout) -> Sheet | None:
    """Over twice as fast as by record. None unless every line proves to be a row with the right number of fields."""
    import numpy as np
    import pandas as pd

    try:
        frame = _parse(body.source, body.skipped, separator, layout, body.parsing)
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        return None
    # pandas refuses long rows but pads short ones, which leave separators unaccounted for.
    spare = body.separators - len(frame) * (len(layout.names) - 1)
    if body.has_quotes:
        counts = (frame[place].value_counts(sort=False) for place in frame if frame[place].dtype.kind not in "if")
        spare -= sum(text.count(separator) * rows for count in counts for text, rows in count.items())
    if spare or body.lines != len(frame):
        return None
    return Sheet(frame, lines=np.arange(len(frame)) + layout.first_line)


def _has_wrapped_row(content: bytes) -> bool:
    return any(line.count(b'"') % 2 for line in io.BytesIO(content))


def _count(sign: str, content: memoryview) -> int:
    """Several times faster than bytes.count."""
    import numpy as np

    codes = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + _BLOCK] == ord(sign))) for at in range(0, len(codes), _BLOCK))


def _is_padded(content: bytes, separator: str) -> bool:
    """Whether any field starts with a space."""
    import numpy as np

    codes = np.frombuffer(content, np.uint8)
    blocks = (codes[at : at + _BLOCK + 1] for at in range(0, len(codes), _BLOCK))
    return content.startswith(b" ") or any(
        ((block[1:] == ord(" ")) & ((block[:-1] == ord(separator)) | (block[:-1] == ord("\n")))).any()
        for block in blocks
    )


def _read_by_record(content: bytes, separator: str, layout: Layout) -> Sheet:
    width = len(layout.names)
    good, lines, bad_rows, doubled = io.BytesIO(), [], {}, []
    for line, fields, text in _records(content, layout.first_line, separator):
        if len(fields) == width and text.strip():
            good.write(text.encode())
            lines.append(line)
        elif len(fields) > width == len(mended := _mended(fields, width, separator)):
            good.write("\t".join('"' + field.replace('"', '""') + '"' for field in mended).encode() + b"\n")
            lines.append(line)
            doubled.append(line)
        elif any(map(str.strip, fields)):
            bad_rows[line] = f"{len(fields)} field{'s' * (len(fields) != 1)} where the table has {width}"
        elif width == 1:  # its one cell is empty
            good.write(b'""\n')
            lines.append(line)
    frame = _parse(rows := good.getvalue(), 0, separator, layout, _parsing(rows, layout, padded=True))
    more = f" and {len(doubled) - 1:,} more" * (len(doubled) > 1)
    notices = [f"Spare tabs are ignored in line {line}{more}." for line in doubled[:1]]
    return Sheet(frame, lines=lines, bad_rows=bad_rows, notices=notices)


def _parsing(content: bytes, layout: Layout, *, padded: bool) -> dict[str, Any]:
    """The settings of pandas that make it slower, and that only some texts need."""
    import pandas as pd

    # Before 3.1, pandas' fast parser counts leading zeros among the 17 digits that it keeps.
    is_lossy = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1) and f"{layout.decimal}00000".encode() in content
    return {"skipinitialspace": padded} | ({"float_precision": "round_trip"} if is_lossy else {})


def _parse(
    source: Path | bytes, skipped: int, separator: str, layout: Layout, parsing: dict[str, Any]
) -> "pd.DataFrame":
    """Quantities get pandas' typed parse, which is ten times faster. The other columns stay as they are written."""
    import pandas as pd

    places = range(len(layout.names))

    def parse(**settings: Any) -> pd.DataFrame:
        return pd.read_csv(
            source if isinstance(source, Path) else io.BytesIO(source),
            compression=None,
            skiprows=skipped,
            header=None,
            sep=separator,
            names=places,
            index_col=False,
            keep_default_na=False,
            **parsing,
            **settings,
        )

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        frame = parse(
            # "category" is the faster, but without words in the column pandas would turn its 01 into 1.
            dtype={
                place: "category" if place in layout.words else "str"
                for place in places
                if place not in layout.quantities
            },
            na_values=dict.fromkeys(layout.quantities, _COMMON_GAPS),
            decimal=layout.decimal,
        )
    if with_words := sorted(place for place in layout.quantities if frame[place].dtype.kind not in "if"):
        frame[with_words] = parse(dtype="str", usecols=with_words)
    return frame

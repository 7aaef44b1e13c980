"""Cells far from a workbook's table. calamine holds every empty cell between them in memory."""

import re
import zipfile
from collections.abc import Collection
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from evoframe.api import limits

_MOST_EMPTY_CELLS = 2_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>(?!</)""")
_BLOCK = 1 << 22


def strays_by_sheet(path: Path) -> dict[str, str]:
    """Why these sheets of an .xlsx file cannot be loaded. Other formats and damaged files are left to calamine."""
    found = {}
    with suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError), zipfile.ZipFile(path) as book:
        limits.FILE_BYTES.check(sum(part.file_size for part in book.infolist()), "unpacked")
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        parts = {link.attrib["Id"]: "xl/" + link.attrib["Target"].lstrip("/").removeprefix("xl/") for link in links}
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            fields = {key.rpartition("}")[2]: value for key, value in sheet.attrib.items()}
            if why := _why_too_empty(*_filled_lines(book, parts[fields["id"]])):
                found[fields["name"]] = why
    return found


def strays_in(sheet: Any) -> str | None:
    """The same for a sheet that calamine has loaded, before each of its cells becomes a Python object."""
    if sheet.height * sheet.width <= _MOST_EMPTY_CELLS:
        return None
    rows, columns, count = set[int](), set[int](), 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if filled := len(row) - row.count(""):
            count += filled
            rows.add(line)
            if len(columns) < len(row):
                columns |= {place for place, cell in enumerate(row, sheet.start[1] + 1) if cell != ""}
    return _why_too_empty(rows, columns, count)


def _filled_lines(book: zipfile.ZipFile, part: str) -> tuple[set[int], set[int], int]:
    """The numbers of the rows and of the columns that hold something, and the count of such cells."""
    rows, letters, count, rest = set[bytes](), set[bytes](), 0, b""
    with book.open(part) as stream:
        while block := stream.read(_BLOCK):
            cells, rest = _FILLED_CELL.findall(rest + block), block[-200:]
            count += len(cells)
            letters.update(cell[0] for cell in cells)
            rows.update(cell[1] for cell in cells)
    return (
        set(map(int, rows)),
        {reduce(lambda number, sign: 26 * number + sign - 64, name, 0) for name in letters},
        count,
    )


def _why_too_empty(rows: Collection[int], columns: Collection[int], count: int) -> str | None:
    area = (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1) if rows else 0
    if area - len(rows) * len(columns) <= _MOST_EMPTY_CELLS and area <= max(_MOST_EMPTY_CELLS, 1000 * count):
        return None
    return (
        f"is nearly empty: its {count:,} cells reach as far as row {max(rows):,} and column {max(columns):,}. "
        "Delete the stray cells outside the table."
    )

"""Readers: a file format's cells."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from evoframe.api.component import Component
from evoframe.tables.files.encodings import read_utf8
from evoframe.tables.files.sheet import Sheet
from evoframe.tables.layout.titles import Layout, find_layout
from evoframe.tables.options import ReadOptions
from evoframe.tables.size_check import check_size

__all__ = ["Layout", "ReadOptions", "Reader", "Sheet", "check_size", "find_layout", "read_utf8"]


class Reader(Component):
    """Reads one file format. It need not work out what the columns are."""

    suffixes: ClassVar[tuple[str, ...]] = ()  # with their dots, such as ".json"

    @abstractmethod
    def read(self, path: Path, options: ReadOptions) -> Sheet:
        """Return the cells, as in `Sheet(frame)`. A `UsageError` gets the file's name put before its message."""

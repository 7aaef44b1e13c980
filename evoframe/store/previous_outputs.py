"""`previous/`: copies of a folder's earlier outputs. Each appears whole, by the renaming of a folder."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from evoframe.store.file_names import LEDGER, OUTPUTS, PREVIOUS
from evoframe.store.files import copy_permissions, write_atomically

_PARTS_OF_A_COPY = {LEDGER, *(Path(kind).parts[0] for kind in OUTPUTS)}


class Previous:
    def __init__(self, folder: Path) -> None:
        self._folder, self.path = folder, folder / PREVIOUS
        self._place = self.path.resolve()  # It may be a link to another disk.
        self._draft, self._next = (self._place.with_name(f".{self._place.name}.{end}") for end in ("part", "next"))

    def keep(self, names: Iterable[str]) -> None:
        """Copy these files of the folder here. The copy that was here moves to `1/`, the next time to `2/`, ..."""
        try:
            kept = [name for name in sorted({LEDGER, *names}) if (self._folder / name).is_file()]
            for name in kept:
                write_atomically(self._draft / name, (self._folder / name).read_bytes(), like=self._folder / name)
            for folder in {parent for name in kept for parent in Path(name).parents[:-1]}:
                copy_permissions(self._folder / folder, self._draft / folder)
            copy_permissions(self._place, self._draft)
            self._draft.rename(self._next)
        finally:
            self.settle()

    def settle(self) -> None:
        """Drop half a copy, or put a whole one in its place. Every step can be repeated after a kill."""
        shutil.rmtree(self._draft, ignore_errors=True)
        if not self._next.is_dir():
            return
        with suppress(FileNotFoundError):
            for entry in list(self._place.iterdir()):
                if entry.name not in _PARTS_OF_A_COPY:
                    entry.rename(self._next / entry.name)
            if any(self._place.iterdir()):
                self._place.rename(next(path for n in count(1) if not (path := self._next / str(n)).exists()))
            else:
                self._place.rmdir()
        self._next.rename(self._place)

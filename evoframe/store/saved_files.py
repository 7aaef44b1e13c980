"""The files of one finished run, which stay its own when a later run takes over the folder."""

import hashlib
from contextlib import suppress
from pathlib import Path

from evoframe.errors import UsageError
from evoframe.records import ResultsRecord
from evoframe.store.file_names import PREVIOUS, named_files


class SavedFiles:
    """It notes their hashes, and holds no content."""

    def __init__(self, folder: Path, results: ResultsRecord) -> None:
        self._folder = folder.absolute()
        self._hashes = {name: found for name in named_files(results) if (found := _hash(folder / name))}

    def find(self, name: str) -> Path:
        """In the folder, or in one of the copies that later runs have made."""
        if name not in self._hashes:
            raise UsageError(f"{self._folder / name} is missing. Running the experiment again restores it.")
        for folder in (self._folder, self._folder / PREVIOUS, *(self._folder / PREVIOUS).glob("[0-9]*")):
            if _hash(folder / name) == self._hashes[name]:
                return folder / name
        raise UsageError(
            f"{self._folder / name} has been changed or removed since these results were opened, "
            f"and {PREVIOUS}/ has no copy. `evoframe.open_run` gives what the folder holds now."
        )

    def contents(self) -> dict[str, bytes]:
        return {name: self.find(name).read_bytes() for name in self._hashes}


def _hash(file: Path) -> bytes | None:
    with suppress(OSError), file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
    return None

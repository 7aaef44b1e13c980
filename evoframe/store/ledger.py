"""Tell the files that evoframe wrote from the user's own, which no command may overwrite."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from evoframe.digests import digest
from evoframe.errors import EvoframeError, UsageError


class Ledger:
    """A line for each file that was written: the digests of its name and of its content."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _contents(self) -> dict[str, set[str]]:
        contents: dict[str, set[str]] = {}
        with suppress(OSError):
            for name, content in re.findall(r"(\w{32}) (\w{32})", self.path.read_text("latin-1")):
                contents.setdefault(name, set()).add(content)
        return contents

    def knows(self, name: str) -> bool:
        return digest(name) in self._contents

    def vouches_for(self, name: str, file: Path) -> bool:
        """Whether the file holds what was once written under this name."""
        with suppress(OSError):
            return self.knows(name) and digest(file.read_bytes()) in self._contents[digest(name)]
        return False

    def enter(self, files: Mapping[str, bytes]) -> None:
        """Before they are written, so that a kill leaves none that is not listed."""
        entries = [(digest(name), digest(content)) for name, content in files.items()]
        new = [(name, content) for name, content in entries if content not in self._contents.get(name, ())]
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:  # The break comes first, as a full disk may have cut the last line.
                file.write("".join(f"\n{name} {content}" for name, content in new))
        except OSError as error:
            raise EvoframeError(f"cannot write {self.path}: {error.strerror}") from error
        for name, content in new:
            self._contents.setdefault(name, set()).add(content)


def has_content(path: Path) -> bool:
    """Writing to an empty file, a pipe or a device loses nothing."""
    with suppress(OSError):  # Writing will say what is wrong with such a path.
        return path.is_file() and path.stat().st_size > 0
    return False


def protect_sources(destination: Path, sources: Iterable[Path]) -> None:
    for source in sources:
        with suppress(OSError):
            if destination.is_file() and destination.samefile(source):
                raise UsageError(f"--out would overwrite {destination}, and so would destroy an input. Choose another.")


def refusal(path: Path, is_changed: bool) -> UsageError:
    why = "it has changed since evoframe wrote it" if is_changed else "evoframe has no record of writing it there"
    return UsageError(f"{path} is in the way, and {why}. Move or delete it, or write to another place.")

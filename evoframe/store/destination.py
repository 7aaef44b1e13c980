"""Files that users name, outside a run folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from evoframe.errors import EvoframeError, UsageError
from evoframe.store.files import writing
from evoframe.store.ledger import Ledger, has_content, protect_sources, refusal


class Destination:
    """Its ledger is in the user's state folder, so that nothing is left beside the files."""

    def __init__(self, *sources: Path) -> None:
        self._sources = sources
        state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111  (never raises)
        self._ledger = Ledger(Path(state, "evoframe", "ledger"))

    def check(self, path: Path) -> None:
        if os.path.isdir(path):  # noqa: PTH112  (unlike Path's, it does not raise for an impossible name)
            raise UsageError(f"{path} is a folder. Give the name of a file.")
        protect_sources(path, self._sources)
        name = os.path.realpath(path)
        if has_content(path) and not self._ledger.vouches_for(name, path):
            raise refusal(path, self._ledger.knows(name))

    def write(self, files: Mapping[Path, bytes]) -> None:
        for path in files:
            self.check(path)
        with writing(files), suppress(EvoframeError):  # Without a home to write to, no file is ever replaced.
            self._ledger.enter({os.path.realpath(path): content for path, content in files.items()})

"""The files that `--out` names."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from evoframe.errors import EvoframeError, UsageError
from evoframe.store.files import write_atomically
from evoframe.store.ledger import Ledger, has_content, opens_with, protect_sources, refusal

_COLUMN = rb'(%b_[^,"\r\n]*|"%b_([^"]|"")*")' % ((rb"(prediction|probability|lower|upper)",) * 2)
PREDICTIONS = rb"(prediction(,lower,upper)?|cluster|unit,cluster(,label)?|%b,%b)(,%b)*(,line)?\r\n" % (
    _COLUMN,
    _COLUMN,
    _COLUMN,
)
PREPARED_ROWS = rb"row,role,[^\r]*\r\n\d+,(search|train|test),"
EXPORT = (
    rb"/\* A \w+ model, exported by evoframe\."
    rb"|(x\d+,)*expected,prediction[,\r]"  # a check file
    rb"|\x08.\x12\x08evoframe"  # ONNX, by its producer
    rb"|digraph model \{\n  node \[fontname=Helvetica, fontsize=11\]\n"
)


class Destination:
    """Its ledger is in the user's state folder, so that nothing is left beside the files."""

    def __init__(self, opening: bytes, *sources: Path) -> None:
        self._opening, self._sources = opening, sources
        state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111  (never raises)
        self._ledger = Ledger(Path(state, "evoframe", "ledger"))

    def check(self, path: Path) -> None:
        if os.path.isdir(path):  # noqa: PTH112  (unlike Path's, it does not raise for an impossible name)
            raise UsageError(f"{path} is a folder. Give --out the name of a file.")
        protect_sources(path, self._sources)
        name = os.path.realpath(path)
        if not has_content(path) or self._ledger.vouches_for(name, path):
            return
        if (is_changed := self._ledger.knows(name)) or not opens_with(path, self._opening):
            raise refusal(path, is_changed)

    def write(self, files: Mapping[Path, bytes]) -> None:
        for path in files:
            self.check(path)
        with suppress(EvoframeError):  # Without a home to write to, files are known by their openings alone.
            self._ledger.enter({os.path.realpath(path): content for path, content in files.items()})
        for path, content in files.items():
            write_atomically(path, content)

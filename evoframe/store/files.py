"""Write files so that a reader finds the old one or the new one, and so that users' text stays text."""

import os
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoframe.digests import digest
from evoframe.errors import EvoframeError

if TYPE_CHECKING:
    import pandas as pd

_DEVICES = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³])(\.|$)", re.IGNORECASE)
_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[-+](?![-+]*$|[\d.,]+([eE][-+]?\d+)?%?$)")
_HARMLESS_CODE = re.compile(r"[-+@][\w .-]*|\+[\d ()./-]+")  # such as -A12, @name or +1 (555) 010-0199


def file_name(name: str) -> str:
    """The name itself if it is safe on every system; otherwise a likeness of it that no other name has."""
    encoding = sys.getfilesystemencoding()  # A locale that is not UTF-8 lacks most letters.
    spelt = name.encode(encoding, "replace").decode(encoding)
    safe = re.sub(r"[^\w=,+()\[\].-]|^[.-]|\.$", "_", spelt).encode()[:100].decode(errors="ignore")
    return name if name and safe == name and not _DEVICES.match(name) else f"_{safe}-{digest(name)[:8]}"


def write_atomically(path: Path, content: bytes) -> None:
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced by a file.
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise EvoframeError(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{digest(path.name)[:12]}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_identifier(cell: str) -> str:
    """It must still match its source, so it is changed only if a spreadsheet would do more than misread it."""
    return cell if _HARMLESS_CODE.fullmatch(cell) else as_text(cell)


def csv_bytes(frame: "pd.DataFrame", identifiers: Collection[str] = ()) -> bytes:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    import pandas as pd

    def guarded(column: pd.Series) -> pd.Series:
        guard = as_identifier if column.name in identifiers else as_text
        return column if column.dtype.kind in "biuf" else column.map({cell: guard(cell) for cell in column.unique()})

    columns = [guarded(column) for _, column in frame.reset_index(drop=True).items()]
    safe = pd.concat(columns, axis=1) if columns else frame
    # With this line end the csv module also quotes a lone carriage return.
    return safe.to_csv(index=False, header=list(map(as_text, frame.columns)), lineterminator="\r\n").encode()

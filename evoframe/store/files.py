"""Write files so that a reader finds the old one or the new one, and so that users' text stays text."""

import os
import re
import shutil
import sys
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoframe.digests import digest
from evoframe.errors import EvoframeError

if TYPE_CHECKING:
    import pandas as pd

DRAFTS = ".evoframe-*.part"  # Only a killed process leaves any.
_DEVICES = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³])(\.|$)", re.IGNORECASE)
_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[-+](?![-+]*$|[\d.,]+([eE][-+]?\d+)?%?$)")
_HARMLESS_CODE = re.compile(r"[-+@][\w .-]*|\+[\d ()./-]+")  # such as -A12, @name or +1 (555) 010-0199


def file_name(name: str) -> str:
    """The name itself if it is safe on every system; otherwise a likeness of it that no other name has."""
    encoding = sys.getfilesystemencoding()  # A locale that is not UTF-8 lacks most letters.
    spelt = name.encode(encoding, "replace").decode(encoding)
    safe = re.sub(r"[^\w=,+()\[\].-]|^[.-]|\.$", "_", spelt).encode()[:100].decode(errors="ignore")
    return name if name and safe == name and not _DEVICES.match(name) else f"_{safe}-{digest(name)[:8]}"


def write_atomically(path: Path, content: bytes, like: Path | None = None) -> None:
    with writing({path: content}, {path: like} if like else None):
        pass


@contextmanager
def writing(files: Mapping[Path, bytes], like: Mapping[Path, Path] | None = None) -> Iterator[None]:
    """Write a draft of every file before the block, and put the drafts in place, in order, after it.

    So a full disk changes none. A file keeps its permissions, and a new one takes those of the file that it is `like`.
    """
    places = {path: Path(os.path.realpath(path)) for path in files}
    drafts: dict[Path, Path] = {}
    try:
        for path, place in places.items():
            with _naming(path):
                if path.is_file() or not path.exists():  # A pipe or a device must not be replaced by a file.
                    drafts[path] = place.with_name(f".evoframe-{uuid.uuid4().hex}.part")
                    _write_draft(drafts[path], files[path], place if place.exists() else (like or {}).get(path))
        yield
        for path, place in places.items():
            with _naming(path):
                drafts[path].replace(place) if path in drafts else path.write_bytes(files[path])
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EvoframeError(f"cannot write {path}: {error.strerror}") from error


def _write_draft(draft: Path, content: bytes, like: Path | None) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    with open(draft, "xb", opener=partial(os.open, mode=0o600 if like else 0o666)) as file:
        if like:
            copy_permissions(like, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def copy_permissions(source: Path, destination: Path) -> None:
    """The mode, the access lists, the group and the owner, as far as the file system and the user's rights allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(destination, -1, source.stat().st_gid)
            os.chown(destination, source.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copystat(source, destination)
        os.utime(destination)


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

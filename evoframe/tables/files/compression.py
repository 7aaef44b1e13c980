"""Compressed files."""

import bz2
import gzip
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from evoframe import limits
from evoframe.errors import UsageError
from evoframe.tables.messages import counted, quoted, some

_OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SUFFIXES = (*_OPENERS, ".zip")
_BLOCK = 1 << 18
_UNMEASURED = 1 << 26


def plain_name(path: Path) -> str:
    """The file's name without a suffix of compression."""
    return path.stem if path.suffix.lower() in _SUFFIXES else path.name


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[Path, str]]:
    """A file with the plain content, which may be temporary, and the name that tells its format."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        yield path, path.name
        return
    if path.stem.lower().endswith(".tar"):
        raise UsageError("this is a tar archive. Unpack it, and name the table in it.")
    with tempfile.TemporaryDirectory(prefix="evoframe-") as folder:
        try:
            copy = _unpack_zip(path, Path(folder)) if suffix == ".zip" else _unpack_stream(path, Path(folder))
        except (EOFError, RuntimeError, OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            remedy = f"If it is unpacked already, as a browser may leave it, take {suffix} off its name."
            raise UsageError(f"this cannot be unpacked: {str(error).rstrip('.')}. {remedy}") from None
        yield copy, copy.name


def _unpack_stream(path: Path, folder: Path) -> Path:
    copy, limit = folder / f"table{''.join(Path(path.stem).suffixes)}", limits.FILE_BYTES
    with _OPENERS[path.suffix.lower()](path) as stream:
        size = copy.write_bytes(stream.read(min(_UNMEASURED, limit.most)))
        if not stream.peek(1):
            return copy
        # These formats give no size to rely on. Measuring first is faster than writing, and fills no disk.
        while size <= limit.most and (block := stream.read(_BLOCK)):
            size += len(block)
        if size > limit.most:
            raise UsageError(f"unpacked, it is over the limit of {limit.most:,} bytes. {limit.remedy}")
        stream.seek(0)
        return _copy(stream, copy)


def _unpack_zip(path: Path, folder: Path) -> Path:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files of its own.
        names = [name for name in archive.namelist() if name[-1:] != "/" and PurePosixPath(name).name[:1] != "."]
        if len(names) != 1:
            listed = f": {some(map(quoted, names))}. Unpack it, and name the table." if names else "."
            raise UsageError(f"this archive holds {counted(len(names), 'file')}{listed}")
        limits.FILE_BYTES.check(archive.getinfo(names[0]).file_size, "unpacked")
        with archive.open(names[0]) as stream:
            return _copy(stream, folder / f"table{''.join(PurePosixPath(names[0]).suffixes)}")


def _copy(stream: Any, copy: Path) -> Path:
    with copy.open("wb") as plain:
        shutil.copyfileobj(stream, plain, _BLOCK)
    return copy

"""The journal on disk: finished trainings, designs and searches by content hash."""

import sqlite3
import threading
import time
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evoframe.errors import EvoframeError, UsageError
from evoframe.store.json_files import NewerFormatError

FORMAT = 1
KEY_HASHES = 2**24
_SECONDS_BETWEEN_WRITES = 1.0


def key_hash(key: str) -> int:
    """By these a worker process knows, without asking, nearly every key that the journal lacks."""
    return zlib.crc32(str(key).encode()) % KEY_HASHES  # A damaged key may not be text.


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


class SqliteJournal:
    """Entries gather in memory; the main thread writes them, about once a second, by calling `tick`."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._pending: dict[str, bytes] = {}
        self._written_at = time.monotonic()
        with self._access():
            self._database = sqlite3.connect(path, check_same_thread=False)
        try:
            self._keys = self._open()
            self.key_hashes = array("I", map(key_hash, self._keys))  # It only grows.
        except BaseException:
            self._database.close()
            raise

    def _open(self) -> set[str]:
        with self._access(), self._database:
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise NewerFormatError(self._path, version, FORMAT)
            if {name for (name,) in self._database.execute("SELECT tbl_name FROM sqlite_master")} - {"entries"}:
                raise UsageError(
                    f"{self._path} is another program's database, or is damaged. "
                    "Delete it if it is evoframe's, or choose a folder with --out."
                )
            self._database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum, value BLOB)")
            self._database.execute("SELECT key, checksum, value FROM entries LIMIT 0")  # before anything is written
            self._database.execute(f"PRAGMA user_version = {FORMAT}")
            return {key for (key,) in self._database.execute("SELECT key FROM entries")}

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, UnicodeError) as error:
            cause = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if cause.startswith(("FULL", "IOERR", "CANTOPEN", "BUSY")):
                raise EvoframeError(
                    f"cannot write {self._path}: {error}. Mend that, and the same command will resume."
                ) from error
            raise UsageError(
                f"{self._path} is damaged or read-only ({error}). Delete it, and the run will compute its work again."
            ) from error

    def get(self, key: str) -> bytes | None:
        if (value := self._pending.get(key)) is not None or key not in self._keys:
            return value
        with suppress(EvoframeError), self._access():
            found = self._database.execute("SELECT checksum, value FROM entries WHERE key = ?", [key]).fetchall()
            for checksum, value in found:
                if isinstance(value, bytes) and checksum == _checksum(key, value):
                    return value
        return None  # A damaged entry is computed again.

    def put(self, key: str, value: bytes) -> None:
        self._pending[key] = value
        self.key_hashes.append(key_hash(key))

    def tick(self) -> None:
        if time.monotonic() - self._written_at >= _SECONDS_BETWEEN_WRITES:
            self.flush()

    def flush(self) -> None:
        entries = self._pending.copy()
        with self._access(), self._database:
            rows = [(key, _checksum(key, value), value) for key, value in entries.items()]
            self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
        self._keys.update(entries)
        for key in entries:
            del self._pending[key]
        self._written_at = time.monotonic()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._database.close()

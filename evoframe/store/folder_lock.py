"""One run at a time in a folder."""

import errno
import logging
from pathlib import Path

import filelock

from evoframe.errors import UsageError

_LEASE_SECONDS = 30.0
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_log = logging.getLogger("evoframe")


def acquire(folder: Path) -> filelock.BaseFileLock:
    """The lock ends with its process, however that ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _system_lock(folder) or _lease(folder)
    except filelock.Timeout:
        raise UsageError(f"another run is using {folder}. Wait for it, or choose a folder with --out.") from None
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}. Choose a folder with --out.") from None


def _system_lock(folder: Path) -> filelock.BaseFileLock | None:
    # filelock's own fallback never frees the lock of a job that died on another machine.
    lock = filelock.FileLock(folder / ".lock", blocking=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno in _NO_LOCKS:
            return None
        raise
    return lock


def _lease(folder: Path) -> filelock.BaseFileLock:
    """A file that its holder keeps renewing, for the network file systems that have no locks."""
    lease = filelock.SoftFileLease(folder / ".evoframe-lease", lease_duration=_LEASE_SECONDS)
    try:
        lease.acquire(timeout=_LEASE_SECONDS / 30)
    except filelock.Timeout:
        _log.warning("Waiting about %.0f s to learn whether the run that holds %s is alive.", _LEASE_SECONDS, folder)
        lease.acquire(timeout=_LEASE_SECONDS * 1.2)
    return lease

"""What the searches in one process share: the cores, the journal and the order to stop."""

import os
import threading
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Protocol, Self
from weakref import WeakSet, WeakValueDictionary

import numba
import numpy as np

from evoframe.digests import digest, source_digest
from evoframe.errors import Stopped
from evoframe.networks.backprop import StopFlag
from evoframe.training.cpu_time import MeteredPool


class Journal(Protocol):
    """A cache of finished work by content hash. Any thread may use it."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


class NoJournal:
    def get(self, key: str) -> None:
        return None

    def put(self, key: str, value: bytes) -> None:
        pass


@cache
def core_digest() -> str:
    """Part of every key, so that another version's entries are recomputed."""
    return digest(source_digest(Path(__file__).parents[1]), numba.__version__, np.__version__)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Resources:
    def __init__(self, workers: int, journal: Journal) -> None:
        self.journal = journal
        self.workers, self.pool = workers, MeteredPool(workers, "evoframe-kernel")
        self.trainings: Counter[str] = Counter()  # "computed" and "reused"
        self._lock = threading.Lock()
        self._flags: WeakSet[StopFlag] = WeakSet()
        self._locks: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._stopped = False

    def __enter__(self) -> Self:
        """Also after an earlier block has ended, so that no thread outlives a step of a search."""
        if self._stopped:
            self.pool, self._stopped = MeteredPool(self.workers, "evoframe-kernel"), False
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.pool.shutdown()

    def resize(self, workers: int) -> None:
        """For later batches. The old pool's threads end when they have done what it was given."""
        with self._lock:
            if workers != self.workers and not self._stopped:
                self.workers, self.pool = workers, MeteredPool(workers, "evoframe-kernel")

    def count(self, how: str, trainings: int) -> None:
        with self._lock:
            self.trainings[how] += trainings

    def lock(self, key: str) -> threading.Semaphore:
        """Held while the journal's entry is computed, so that a search that needs it too waits for it."""
        with self._lock:
            return self._locks.setdefault(key, threading.Semaphore())

    def flag(self) -> StopFlag:
        """A new flag, which `stop` also raises."""
        with self._lock:
            self.check_stop()
            self._flags.add(flag := StopFlag())
        return flag

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for flag in self._flags:
                flag.set()

    def check_stop(self) -> None:
        if self._stopped:
            raise Stopped

"""The run's side of a worker process: starting it, and answering what it asks."""

import io
import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe, resource_tracker
from types import FunctionType
from typing import Any

from joblib.externals.loky.backend.process import LokyProcess
from joblib.externals.loky.backend.utils import kill_process_tree

from evoframe.errors import Stopped
from evoframe.executors import Emit, Work, WorkItem
from evoframe.executors.local.worker_process import Server, serve
from evoframe.registry import Registry
from evoframe.registry.user_code import UserCode
from evoframe.store.journal import SqliteJournal
from evoframe.training.resources import Resources, core_digest

# Each would start a thread for every core. And a file of the user's, such as `select.py`, must not hide a module.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


class WorkerLost(Exception):
    """It has ended, or cannot do this run's work. The message says which."""


class JobFailed(Exception):
    """In a worker process, which can take another."""


class _ImportablePickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType) and value.__module__ in ("__main__", "__mp_main__"):
            raise pickle.PicklingError("a worker process does not run the user's script or notebook")
        return NotImplemented


def can_send(value: object) -> bool:
    try:
        _ImportablePickler(io.BytesIO(), 5, buffer_callback=lambda _: None).dump(value)  # Arrays are not copied.
    except Exception:  # Pickling runs the objects' own code.
        return False
    return True


class Worker:
    """Stands for one process. The thread that waits for its job also does here what that job asks for."""

    def __init__(self, journal: SqliteJournal, resources: Resources, shown_warnings: set[object]) -> None:
        """Call it on a thread of its own, as it changes the thread's signal mask."""
        self._journal, self._resources, self._shown = journal, resources, shown_warnings
        self._sending, self._locks = threading.Lock(), dict[str, threading.Semaphore]()
        self._data: object = None  # what it holds
        self._hashes_sent, self._threads, self.is_idle = 0, 1, False
        if os.name == "posix":  # It inherits this mask, or Ctrl-C would make it print a traceback while it imports.
            resource_tracker.ensure_running()  # Starting that would clear the mask.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self._pipe, far_end = Pipe()
        with far_end:  # Unlike Python's own processes, loky's do not run the user's script again.
            self._process = LokyProcess(target=serve, args=[far_end], env=_ENVIRONMENT)
            self._process.start()

    def set_up(self, registry: Registry, code: UserCode) -> None:
        loggers = logging.root.manager.loggerDict.copy()
        levels = {name: log.level for name, log in loggers.items() if isinstance(log, logging.Logger)}
        filters = list(filter(can_send, warnings.filters))
        self._do(Server.set_up, pickle.dumps((code, (core_digest(), registry.code_digest), filters, levels)))

    def run(self, work: Work, item: WorkItem, emit: Emit) -> bytes:
        hashes, held = self._journal.key_hashes[self._hashes_sent :], self._data
        self._data = None  # A job that fails may not have got it.
        result = self._do(Server.search, work, item.task, None if item.data is held else item.data, hashes, emit=emit)
        self._data, self._hashes_sent = item.data, self._hashes_sent + len(hashes)
        return result

    def call(self, function: Callable[[Any], Any], argument: object) -> Any:
        return self._do(Server.call, function, argument)

    def resize(self, threads: int) -> None:
        if threads != self._threads:
            self._threads = threads
            self._send("resize", threads)

    def close(self) -> None:
        kill_process_tree(self._process)
        self._process.join()

    def _send(self, *message: object) -> None:
        with self._sending, suppress(OSError):  # `_receive` will find that it has ended.
            self._pipe.send(message)

    def _receive(self) -> list[tuple]:
        try:
            return list(map(pickle.loads, self._pipe.recv()))
        except (EOFError, OSError):
            raise WorkerLost("one has ended, perhaps for lack of memory") from None

    def _do(self, *job: object, emit: Emit = lambda hook, event: None) -> Any:
        self._send("job", pickle.dumps(job, 5))
        self.is_idle = False
        try:
            while True:
                for message in self._receive():
                    self.is_idle = message[0] in ("finished", "failed")
                    if message[0] == "finished":
                        return pickle.loads(message[1])
                    self._carry_out(message, emit)
        finally:
            while self._locks:
                self._locks.popitem()[1].release()

    def _carry_out(self, message: tuple, emit: Emit) -> None:
        match message:
            case "failed", why:
                raise JobFailed(why)
            case "event", hook, event:
                try:
                    emit(hook, event)
                except Stopped:
                    self._send("stop")
            case "put", key, value:
                self._journal.put(key, value)
            case "get", key:
                self._send("answer", self._journal.get(key))
            case "lock", key:
                self._locks[key] = self._resources.lock(key)
                self._locks[key].acquire()
                self._send("answer", None)
            case "unlock", key:
                self._locks.pop(key).release()
            case "count", how, trainings:
                self._resources.count(how, trainings)
            case "print", stream, text:
                with suppress(OSError, ValueError):
                    print(text, end="", file=getattr(sys, stream))
            case "warn", *warning if tuple(warning) not in self._shown:
                self._shown.add(tuple(warning))
                warnings.showwarning(*warning)

"""The run's side of its worker processes: starting them on loky's pool, and answering what they ask."""

import io
import logging
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing import Pipe, resource_tracker
from types import FunctionType
from typing import Any

from joblib.externals import loky

from evoframe.errors import Stopped
from evoframe.executors import Emit, Work, WorkItem
from evoframe.executors.local import worker_process
from evoframe.networks.backprop import load_kernel
from evoframe.registry import Registry
from evoframe.registry.user_code import UserCode
from evoframe.store.journal import SqliteJournal
from evoframe.training.resources import Resources, core_digest

# Each would start a thread for every core. And a file of the user's, such as `select.py`, must not hide a module.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


class WorkerLost(Exception):
    """It has ended, or cannot do this run's work. The message says which."""


class SearchFailed(Exception):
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


class ProcessPool:
    """Each process has a pipe of its own, since loky's queues carry nothing while a call is running."""

    def __init__(self, registry: Registry, code: UserCode, journal: SqliteJournal, resources: Resources) -> None:
        self._registry, self._code, self._journal, self._resources = registry, code, journal, resources
        self._lock, self._held, self._is_closed = threading.Lock(), ExitStack(), False

    def start(self, count: int) -> list["Worker"]:
        """Call it on a thread of its own, as it changes the thread's signal mask."""
        loggers = logging.root.manager.loggerDict.copy()
        settings = worker_process.Settings(
            user_code=self._code,
            code=(core_digest(), self._registry.code_digest),
            warning_filters=list(filter(can_send, warnings.filters)),
            log_levels={name: log.level for name, log in loggers.items() if isinstance(log, logging.Logger)},
            needs_kernels=bool(load_kernel.cache_info().currsize),
        )
        with self._lock, ExitStack() as theirs:
            if self._is_closed:
                return []
            ours, far_ends = zip(*(Pipe() for _ in range(count + 1)), strict=True)  # The last is the lifeline.
            for far_end in far_ends:
                theirs.enter_context(far_end)
            self._held.enter_context(ours[-1])
            pool = loky.ProcessPoolExecutor(
                count, initializer=worker_process.initialize, initargs=(far_ends,), env=_ENVIRONMENT
            )
            self._held.callback(pool.shutdown, kill_workers=True)
            _shield_from_ctrl_c()
            *_, last = [pool.submit(worker_process.serve, number) for number in range(count)]
            while not (last.running() or last.done()):  # loky trips over a call that is still queued when it closes.
                time.sleep(0.001)
        shown: set[object] = set()
        return [Worker(pipe, settings, self._journal, self._resources, shown) for pipe in ours[:-1]]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._held.close()


def _shield_from_ctrl_c() -> None:
    """A terminal signals the workers too, which would print tracebacks while they import. They inherit this mask."""
    if os.name == "posix":
        resource_tracker.ensure_running()  # Starting it would clear the mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


class Worker:
    """Stands for one process. The thread that waits for its search also does here what that search asks for."""

    def __init__(
        self,
        pipe: Any,
        settings: worker_process.Settings,
        journal: SqliteJournal,
        resources: Resources,
        shown: set[object],
    ) -> None:
        self._pipe, self._settings, self._journal, self._resources = pipe, settings, journal, resources
        self._shown = shown  # the warnings of all workers
        self._sending, self._locks = threading.Lock(), dict[str, threading.Semaphore]()
        self._data: object = None  # what it holds
        self._hashes_sent, self._threads = 0, 1
        self.is_idle = False

    def wait_until_ready(self) -> None:
        self._send("set_up", pickle.dumps(self._settings))
        try:
            self._serve(lambda hook, event: None)
        except SearchFailed as error:
            raise WorkerLost(str(error)) from None

    def run(self, work: Work, item: WorkItem, emit: Emit) -> bytes:
        hashes = self._journal.key_hashes[self._hashes_sent :]
        data = None if item.data is self._data else pickle.dumps(item.data, 5)
        self._send("search", pickle.dumps((work, item.task), 5), data, hashes)
        self._data, self._hashes_sent = item.data, self._hashes_sent + len(hashes)
        return self._serve(emit)

    def call(self, function: Callable[[Any], Any], argument: object) -> Any:
        self._send("call", pickle.dumps((function, argument), 5))
        return pickle.loads(self._serve(lambda hook, event: None))

    def resize(self, threads: int) -> None:
        if threads != self._threads:
            self._threads = threads
            self._send("resize", threads)

    def _send(self, *message: object) -> None:
        with self._sending, suppress(OSError):  # `_serve` will find that it has ended.
            self._pipe.send(message)

    def _serve(self, emit: Emit) -> bytes:
        self.is_idle = False
        try:
            while True:
                for message in self._receive():
                    self.is_idle = message[0] in ("finished", "failed")
                    match message:
                        case "finished", result:
                            return result
                        case "failed", why:
                            raise SearchFailed(why)
                        case _:
                            self._carry_out(message, emit)
        finally:
            while self._locks:
                self._locks.popitem()[1].release()

    def _receive(self) -> list[tuple]:
        try:
            return list(map(pickle.loads, self._pipe.recv()))
        except (EOFError, OSError):
            raise WorkerLost("one has ended, perhaps for lack of memory") from None

    def _carry_out(self, message: tuple, emit: Emit) -> None:
        match message:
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
            case "compile", module, name, signature:
                with suppress(Exception):  # The worker will try too, and fail in its own words.
                    getattr(import_module(module), name).compile(signature)
                self._send("answer", None)
            case "print", stream, text:
                with suppress(OSError, ValueError):
                    print(text, end="", file=getattr(sys, stream))
            case "warn", *warning if tuple(warning) not in self._shown:
                self._shown.add(tuple(warning))
                warnings.showwarning(*warning)

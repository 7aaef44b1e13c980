"""What runs in a worker process. The journal, the locks, the observers and the compiler stay in the run's process."""

import gc
import io
import logging
import os
import pickle
import queue
import signal
import sys
import threading
import time
import warnings
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evoframe.errors import EvoframeError
from evoframe.executors import explain
from evoframe.kernels.jit import delegate_compiling
from evoframe.networks.backprop import load_kernel
from evoframe.registry import Registry
from evoframe.registry.user_code import UserCode
from evoframe.store.journal import KEY_HASHES, key_hash
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import Resources, core_digest

_SECONDS_BETWEEN_SENDS = 0.2
_pipes: list[Any] = []  # of all workers, as the pool gives each the same arguments


class Settings(NamedTuple):
    user_code: UserCode
    code: tuple[str, str]  # the digests of evoframe's source and of the plugins'
    warning_filters: list[Any]
    log_levels: dict[str, int]
    needs_kernels: bool


def initialize(pipes: Sequence[Any]) -> None:
    """The last pipe carries nothing. It closes when the run's process ends, even by `kill -9`."""

    def end_with_the_run() -> None:
        with suppress(OSError):
            pipes[-1].poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_run, daemon=True).start()
    _pipes.extend(pipes[:-1])


def serve(number: int) -> None:
    pipe = _pipes.pop(number)
    _pipes.clear()
    with suppress(EOFError, OSError):
        _Server(_Parent(pipe)).serve()


class _Parent:
    """The run's process. What needs no answer goes in batches, since it has many workers to listen to."""

    def __init__(self, pipe: Any) -> None:
        self.pipe, self.answers = pipe, queue.SimpleQueue[Any]()
        self._outbox = queue.SimpleQueue[tuple[object, bytes]]()
        self._sending, self._asking = threading.Lock(), threading.Lock()
        threading.Thread(target=self._keep_sending, daemon=True).start()

    def tell(self, *message: object) -> None:
        self._outbox.put((message[0], pickle.dumps(message)))

    def ask(self, *question: object) -> Any:
        with self._asking:
            self.tell(*question)
            self.flush()
            return self.answers.get()

    def flush(self) -> None:
        with self._sending, suppress(OSError):
            batch, kind = [], None
            # After a search's end, the run reads no further until the next search.
            while not self._outbox.empty() and kind not in ("finished", "failed"):
                kind, message = self._outbox.get()
                batch.append(message)
            if batch:
                self.pipe.send(batch)

    def _keep_sending(self) -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_SENDS)
            self.flush()


class _Journal:
    def __init__(self, parent: _Parent) -> None:
        self._parent, self.may_hold = parent, np.zeros(KEY_HASHES, bool)

    def get(self, key: str) -> bytes | None:
        return self._parent.ask("get", key) if self.may_hold[key_hash(key)] else None

    def put(self, key: str, value: bytes) -> None:
        self.may_hold[key_hash(key)] = True
        self._parent.tell("put", key, value)


class _Resources(Resources):
    journal: _Journal

    def __init__(self, threads: int, journal: _Journal, parent: _Parent) -> None:
        super().__init__(threads, journal)
        self._parent = parent

    def count(self, how: str, trainings: int) -> None:
        self._parent.tell("count", how, trainings)

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:  # type: ignore[override]
        self._parent.ask("lock", key)
        self.journal.may_hold[key_hash(key)] = True  # Another search may just have made it.
        try:
            yield
        finally:
            self._parent.tell("unlock", key)


class _Stream(io.TextIOBase):
    def __init__(self, name: str, parent: _Parent) -> None:
        self._name, self._parent = name, parent

    def write(self, text: str) -> int:
        self._parent.tell("print", self._name, text)
        return len(text)


def _call(pickled: bytes) -> bytes:
    function, argument = pickle.loads(pickled)
    with restrain_libraries():
        return pickle.dumps(function(argument), 5)


class _Server:
    """The main thread only listens, so that it hears an order to stop or an answer at once."""

    def __init__(self, parent: _Parent) -> None:
        self._parent, self._journal, self._threads = parent, _Journal(parent), 1
        self._resources = _Resources(1, self._journal, parent)
        self._data: object = None

    def serve(self) -> None:
        while True:
            match self._parent.pipe.recv():
                case "set_up", settings:
                    self._start(partial(self._set_up, settings))
                case "search", task, data, hashes:
                    self._resources = _Resources(self._threads, self._journal, self._parent)
                    self._start(partial(self._search, task, data, hashes))
                    del data
                case "call", call:
                    self._start(partial(_call, call))
                case "resize", threads:
                    self._threads = threads
                    self._resources.resize(threads)
                case "answer", answer:
                    self._parent.answers.put(answer)
                case ("stop",):
                    self._resources.stop()

    def _start(self, job: Callable[[], bytes]) -> None:
        def report() -> None:
            try:
                self._parent.tell("finished", job())
            except BaseException as error:  # A plugin's `sys.exit` must not end the worker.
                self._parent.tell("failed", explain(error))
            self._parent.flush()

        threading.Thread(target=report, name="evoframe-search", daemon=True).start()

    def _set_up(self, pickled: bytes) -> bytes:
        gc.disable()  # Importing makes many objects, and no garbage.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # The run has shown it already.
            settings: Settings = pickle.loads(pickled)
            if (core_digest(), Registry(settings.user_code.files).code_digest) != settings.code:
                raise EvoframeError("the source of evoframe or of a plugin has changed since Python loaded it")
            if module := settings.user_code.difference():
                raise EvoframeError(f"the code or the globals of {module} are not the same when it is loaded again")
        sys.stdout, sys.stderr = _Stream("stdout", self._parent), _Stream("stderr", self._parent)
        warnings.resetwarnings()
        warnings.filters.extend(settings.warning_filters)  # type: ignore[attr-defined]
        warnings.showwarning = self._show_warning
        for name, level in settings.log_levels.items():
            logging.getLogger(name).setLevel(level)
        delegate_compiling(partial(self._parent.ask, "compile"))
        if settings.needs_kernels:
            load_kernel()
        gc.freeze()
        gc.enable()
        return b""

    def _show_warning(
        self, message: object, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        importable = next(kind for kind in category.__mro__ if "<locals>" not in kind.__qualname__)
        self._parent.tell("warn", str(message), importable, filename, lineno)

    def _search(self, pickled_task: bytes, pickled_data: bytes | None, hashes: array) -> bytes:
        self._journal.may_hold[np.asarray(hashes)] = True
        if pickled_data:
            self._data = None  # first, so that two tables are never held
            self._data = pickle.loads(pickled_data)
        work, task = pickle.loads(pickled_task)
        with restrain_libraries(), self._resources as resources:
            return work(task, self._data, resources, partial(self._parent.tell, "event"))

"""What runs in a worker process. The journal, the locks and the observers stay in the run's process."""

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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any

import numpy as np

from evoframe.errors import EvoframeError
from evoframe.executors import Work, explain
from evoframe.executors.compilers import announcing_compiler
from evoframe.registry import Registry
from evoframe.store.journal import KEY_HASHES, key_hash
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import Resources, core_digest

_SECONDS_BETWEEN_SENDS = 0.2  # of the journal's entries, since the run has many workers to listen to


def serve(pipe: Any) -> None:
    """The pipe closes when the run's process ends, even by `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        Server(pipe).listen()
    os._exit(0)


class Server:
    """It does one job at a time: `set_up`, `search` or `call`. To a search, it is the journal."""

    def __init__(self, pipe: Any) -> None:
        self._pipe, self._answers, self._outbox = pipe, queue.SimpleQueue[Any](), list[bytes]()
        self._sending, self._asking, self._sent_at = threading.Lock(), threading.Lock(), 0.0
        self.may_hold, self._data = np.zeros(KEY_HASHES, bool), None
        self._resources = _Resources(1, self)

    def listen(self) -> None:
        """This thread does nothing else, so that it hears an order to stop or an answer at once."""
        threads = 1
        while True:
            match self._pipe.recv():
                case "job", *job:
                    self._resources = _Resources(threads, self)
                    threading.Thread(target=self._do, args=[job], name="evoframe-search", daemon=True).start()
                case "resize", threads:
                    self._resources.resize(threads)
                case "answer", answer:
                    self._answers.put(answer)
                case ("stop",):
                    self._resources.stop()

    def _do(self, job: list[bytes]) -> None:
        try:
            method, *arguments = pickle.loads(job.pop())  # The bytes, which may hold a table, are freed.
            self.tell("finished", pickle.dumps(method(self, *arguments), 5))
        except BaseException as error:  # A plugin's `sys.exit` must not end the worker.
            self.tell("failed", explain(error))

    def set_up(self, settings: bytes) -> None:
        gc.disable()  # Importing makes many objects, and no garbage.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # The run has shown it already.
            user_code, digests, warning_filters, log_levels = pickle.loads(settings)
            if (core_digest(), Registry(user_code.files).code_digest) != digests:
                raise EvoframeError("the source of evoframe or of a plugin has changed since Python loaded it")
            if module := user_code.difference():
                raise EvoframeError(f"the code or the globals of {module} are not the same when it is loaded again")
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        warnings.resetwarnings()
        warnings.filters.extend(warning_filters)  # type: ignore[attr-defined]
        warnings.showwarning = self._show_warning
        for name, level in log_levels.items():
            logging.getLogger(name).setLevel(level)
        gc.freeze()
        gc.enable()

    def search(self, work: Work, task: Any, data: Any, hashes: array) -> bytes:
        """Without `data`, on that of the last search. `hashes` are those of the journal's new keys."""
        self.may_hold[np.asarray(hashes)] = True
        self._data, emit = self._data if data is None else data, partial(self.tell, "event")
        with restrain_libraries(), announcing_compiler(emit), self._resources as resources:
            return work(task, self._data, resources, emit)

    def call(self, function: Callable[[Any], Any], argument: object) -> Any:
        with restrain_libraries():
            return function(argument)

    def get(self, key: str) -> bytes | None:
        return self.ask("get", key) if self.may_hold[key_hash(key)] else None

    def put(self, key: str, value: bytes) -> None:
        self.may_hold[key_hash(key)] = True
        self.tell("put", key, value, may_wait=True)

    def tell(self, *message: object, may_wait: bool = False) -> None:
        pickled = pickle.dumps(message)
        with self._sending, suppress(OSError):
            self._outbox.append(pickled)
            if not may_wait or time.monotonic() - self._sent_at > _SECONDS_BETWEEN_SENDS:
                self._pipe.send(self._outbox)
                self._outbox, self._sent_at = [], time.monotonic()

    def ask(self, *question: object) -> Any:
        with self._asking:
            self.tell(*question)
            return self._answers.get()

    def _show_warning(self, message: object, category: type, filename: str, lineno: int, *_: Any, **__: Any) -> None:
        importable = next(kind for kind in category.__mro__ if "<locals>" not in kind.__qualname__)
        self.tell("warn", str(message), importable, filename, lineno)


class _Resources(Resources):
    journal: Server

    def count(self, how: str, trainings: int) -> None:
        self.journal.tell("count", how, trainings, may_wait=True)

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:  # type: ignore[override]
        self.journal.ask("lock", key)
        self.journal.may_hold[key_hash(key)] = True  # Another search may just have made it.
        try:
            yield
        finally:
            self.journal.tell("unlock", key)


class _Stream(io.TextIOBase):
    def __init__(self, server: Server, name: str) -> None:
        self._server, self._name = server, name

    def write(self, text: str) -> int:
        self._server.tell("print", self._name, text)
        return len(text)

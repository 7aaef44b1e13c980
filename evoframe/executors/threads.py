"""Run searches in this process: a few threads breed, and all share one pool for the kernels."""

import queue
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self

from numba.core import event

from evoframe.api import Stage
from evoframe.errors import Stopped
from evoframe.executors import Event, Failed, Finished, Message, Order, Work, explain
from evoframe.training.resources import Journal, Resources

_MEMORY_FOR_SEARCHES = 500_000_000  # beyond it, searches take turns; one alone still uses every core
_TICK_SECONDS = 0.2


class _CompileWatcher(event.Listener):
    """Numba sends these events only when its cache has no answer."""

    def __init__(self, messages: queue.SimpleQueue[Message]) -> None:
        self._messages = messages

    def _tell(self, hook: str, compilation: Any) -> None:
        if compilation.data["dispatcher"].targetoptions.get("_nrt") is False:
            self._messages.put(Event(hook, Stage("compile")))

    def on_start(self, compilation: Any) -> None:
        self._tell("evoframe_stage_started", compilation)

    def on_end(self, compilation: Any) -> None:
        self._tell("evoframe_stage_finished", compilation)


class Threads:
    def __init__(self, workers: int, journal: Journal) -> None:
        self.cores, self._resources = workers, Resources(workers, journal)
        self._messages: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._open: set[int] = set()

    def __enter__(self) -> Self:
        self._held = ExitStack()
        self._held.enter_context(event.install_listener("numba:compile", _CompileWatcher(self._messages)))
        self._held.enter_context(self._resources)
        return self

    def __exit__(self, *_: object) -> None:
        self._open.clear()
        self._held.close()

    @property
    def trainings(self) -> dict[str, int]:
        return dict(self._resources.trainings)

    def cancel(self, order: int) -> None:
        self._open.discard(order)

    def perform(self, work: Work, orders: Sequence[Order]) -> Iterator[Message]:
        self._open, waiting = set(range(len(orders))), deque(enumerate(orders))
        largest = max((order.memory for order in orders), default=1)
        for _ in range(min(self.cores, len(orders), max(1, _MEMORY_FOR_SEARCHES // max(1, largest)))):
            # Daemons, so that Ctrl-C need not wait for a plugin or for the compiler.
            threading.Thread(target=self._drive, args=(work, waiting), name="evoframe-search", daemon=True).start()
        while self._open:
            try:
                message = self._messages.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                message = None
            if isinstance(message, Finished | Failed):
                if message.order not in self._open:
                    continue
                self._open.remove(message.order)
            yield message

    def _drive(self, work: Work, waiting: deque[tuple[int, Order]]) -> None:
        with suppress(IndexError):
            while True:
                number, order = waiting.popleft()
                if number in self._open:
                    self._messages.put(self._attempt(work, number, order))

    def _attempt(self, work: Work, number: int, order: Order) -> Message:
        def emit(hook: str, content: object) -> None:
            if number not in self._open:  # A cancelled search ends at its next generation or stage.
                raise Stopped
            self._messages.put(Event(hook, content))

        try:
            return Finished(number, work(order.task, order.data, self._resources, emit))
        except BaseException as error:  # whatever it is, the main thread must hear of it
            return Failed(number, explain(error))

"""Hand each search to a thread of this process or to a worker process, and share out the cores among them."""

import logging
import queue
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Self

from numba.core import event

from evoframe.errors import Stopped, printable
from evoframe.executors import Event, Failed, Finished, Message, Work, WorkItem, explain
from evoframe.executors.compilers import announcing_compiler
from evoframe.executors.local.capacity import room_for_processes
from evoframe.executors.local.forecast import Forecast
from evoframe.executors.local.processes import JobFailed, Worker, WorkerLost, can_send
from evoframe.registry import Registry
from evoframe.registry.user_code import UserCode
from evoframe.store.journal import SqliteJournal
from evoframe.training.resources import Resources

_MEMORY_FOR_SEARCHES = 500_000_000  # in this process; beyond it they take turns, and one alone still uses every core
_FIRST_THREADS = 4  # A search cannot move to a worker process, so few start before it is known whether any will.
_TICK_SECONDS = 0.1
_log = logging.getLogger("evoframe")


class LocalExecutor:
    """Whatever a worker process cannot do, for any reason, is done in this one, and only here can a search fail."""

    def __init__(self, cores: int, journal: SqliteJournal, registry: Registry, code: UserCode) -> None:
        self.cores, self._resources, self._forecast = cores, Resources(cores, journal), Forecast()
        self._journal, self._registry, self._code = journal, registry, code
        self._messages: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._open: set[int] = set()  # the items whose results are wanted
        self._lock = threading.RLock()  # for all below
        self._waiting: deque[int] = deque()
        self._waiting_here: deque[int] = deque()  # for this process only
        self._running: dict[int, Worker | None] = {}  # None is this process
        self._idle: list[Worker] = []
        self._threads = _FIRST_THREADS  # the most searches that this process takes from `_waiting` at a time
        self._may_grow, self._has_warned = cores > 1, False

    def __enter__(self) -> Self:
        self._held = ExitStack()
        self._held.enter_context(announcing_compiler(lambda *told: self._messages.put(Event(*told))))
        self._held.enter_context(event.install_listener("numba:compiler_lock", self._forecast))
        self._held.enter_context(self._resources)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:  # after which no process starts, as no item is open
            self._open.clear()
        self._held.close()

    @property
    def trainings(self) -> dict[str, int]:
        return dict(self._resources.trainings)

    def cancel(self, number: int) -> None:
        self._open.discard(number)

    def run(self, work: Work, items: Sequence[WorkItem]) -> Generator[Message, None, None]:
        self._work, self._items, self._open = work, items, set(range(len(items)))
        self._memory = max([1, *(item.memory for item in items)])
        self._waiting.extend(range(len(items)))
        try:
            self._dispatch()
            yield from self._listen()
        finally:
            self._open.clear()
            self._resources.stop()

    def map(self, function: Callable[[Any], Any], arguments: Sequence[Any]) -> list[Any]:
        """Shared with the worker processes that the searches have paid for, if there are any."""
        numbers, results = iter(range(len(arguments))), {}

        def take_part(worker: Worker) -> None:
            with suppress(Exception):
                for number in numbers:
                    results[number] = worker.call(function, arguments[number])

        threads = [_in_background(take_part, worker) for worker in self._idle[: max(0, len(arguments) - 1)]]
        for number in numbers:
            results[number] = function(arguments[number])
        for thread in threads:
            thread.join()
        return [results[number] if number in results else function(given) for number, given in enumerate(arguments)]

    def _listen(self) -> Iterator[Message]:
        while self._open:
            try:
                message = self._messages.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                message = None
            if isinstance(message, Finished | Failed):
                if message.number not in self._open:
                    continue
                self._open.remove(message.number)
            if self._may_grow and self._forecast.is_due():
                self._grow_if_it_pays()
            yield message

    def _dispatch(self) -> None:
        """Start as many searches as there is room for. Any thread that makes room calls this."""
        with self._lock:
            while len(self._running) < self.cores and (chosen := self._next()):
                number, worker = chosen
                self._running[number] = worker
                self._forecast.note_start(self._items[number].kind)
                _in_background(self._run_item, number, worker)
            self._share_cores()

    def _next(self) -> tuple[int, Worker | None] | None:
        for waiting in (self._waiting_here, self._waiting):
            while waiting and waiting[0] not in self._open:
                waiting.popleft()
        if self._waiting_here and self._has_room_here(self.cores):
            return self._waiting_here.popleft(), None
        if self._waiting and self._idle:
            return self._waiting.popleft(), self._idle.pop()
        if self._waiting and self._has_room_here(self._threads):
            return self._waiting.popleft(), None
        return None

    def _has_room_here(self, most: int) -> bool:
        here = list(self._running.values()).count(None)
        return here < min(most, max(1, _MEMORY_FOR_SEARCHES // self._memory))

    def _share_cores(self) -> None:
        """As threads for the kernels, so that the last few searches still use every core."""
        shares = Counter[Worker | None]()
        for place, worker in enumerate(self._running.values()):
            shares[worker] += (self.cores + place) // len(self._running)
        for worker, threads in shares.items():
            (worker or self._resources).resize(threads)

    def _run_item(self, number: int, worker: Worker | None) -> None:
        item, emit = self._items[number], partial(self._emit, number)
        result: bytes | None = None
        try:
            if worker:
                result = worker.run(self._work, item, emit)
            else:
                result = self._work(item.task, item.data, self._resources, emit)
        except WorkerLost as error:
            self._warn(str(error))
        except BaseException as error:  # whatever it is, the main thread must hear of it
            if not worker:
                self._messages.put(Failed(number, explain(error)))
        with self._lock:
            del self._running[number]
            if result is not None:
                self._messages.put(Finished(number, result))
            elif worker:
                self._waiting_here.append(number)
            if worker and worker.is_idle:
                self._idle.append(worker)
            self._dispatch()

    def _emit(self, number: int, hook: str, content: object) -> None:
        if number not in self._open:  # A cancelled search ends at its next generation or stage.
            raise Stopped
        self._messages.put(Event(hook, content))

    def _grow_if_it_pays(self) -> None:
        with self._lock:
            running = [self._items[number].kind for number in self._running]
            waiting = Counter(self._items[number].kind for number in self._waiting if number in self._open)
        self._forecast.observe(running)
        if self._forecast.processes_pay(waiting, self.cores):
            self._may_grow = False
            _in_background(self._add_workers)

    def _add_workers(self) -> None:
        with self._lock:
            waiting = list(self._waiting)
        bound = {number for number in waiting if not can_send(self._items[number].task)}
        with self._lock:
            self._waiting_here.extend(number for number in self._waiting if number in bound)
            self._waiting = deque(number for number in self._waiting if number not in bound)
            count = min(self.cores - 1, len(self._waiting), room_for_processes(self._memory))
        shown_warnings: set[object] = set()
        for thread in [_in_background(self._add_worker, shown_warnings) for _ in range(count)]:
            thread.join()
        with self._lock:
            self._threads = self.cores
            self._dispatch()

    def _add_worker(self, shown_warnings: set[object]) -> None:
        try:
            with self._lock:
                if not self._open:
                    return
                worker = Worker(self._journal, self._resources, shown_warnings)
                self._held.callback(worker.close)
            worker.set_up(self._registry, self._code)
        except Exception as error:  # The system may refuse more processes or open files.
            self._warn(str(error) if isinstance(error, WorkerLost | JobFailed) else f"they cannot be started ({error})")
        else:
            with self._lock:
                self._idle.append(worker)
                self._dispatch()

    def _warn(self, why: str) -> None:
        with self._lock:
            if self._open and not self._has_warned:
                self._has_warned = True
                _log.warning("Going on without worker processes, which may be slower: %s.", printable(why))


def _in_background(function: Callable[..., None], *arguments: object) -> threading.Thread:
    """A daemon, so that Ctrl-C need not wait for a plugin or for the compiler."""
    (thread := threading.Thread(target=function, args=arguments, name="evoframe-search", daemon=True)).start()
    return thread

"""Run searches on a Dask cluster, one on each of its workers' threads.

Each search is pinned to a free thread. Left to itself, Dask piles searches on the worker that holds their table, and
blames them all when that worker dies.
"""

import pickle
import queue
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, NamedTuple

import cloudpickle
from distributed import KilledWorker, as_completed
from distributed.comm import CommClosedError

from evoframe.digests import digest
from evoframe.errors import EvoframeError, UsageError
from evoframe.executors import Failed, Message, Work, WorkItem
from evoframe.executors.dask.membership import Membership, Workers, lost_scheduler
from evoframe.executors.dask.worker import run_item
from evoframe.registry.user_code import UserCode

_TICK_SECONDS = 0.02
_MOST_LOSSES = 3  # The last try has its worker to itself, so that a search is not blamed for its neighbour.


class _Placed(NamedTuple):
    future: Any
    worker: str
    threads: int


class _Sent(NamedTuple):
    future: Any
    worker: str


class DaskExecutor:
    def __init__(self, client: Any, code: UserCode) -> None:
        self._client, self._plugins = client, pickle.dumps(code)
        self._topic = f"evoframe-{uuid.uuid4().hex}"
        self._events: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()
        self._ended = as_completed(loop=client.loop, with_results=True, raise_errors=False)
        self._waiting: deque[int] = deque()
        self._placed: dict[int, _Placed] = {}
        self._losses: Counter[int] = Counter()
        self._digests: dict[int, str] = {}  # of the tables, by the id of the object
        self._tables: dict[str, _Sent] = {}  # by digest
        self.trainings: Counter[str] = Counter()
        self.cores = 0

    def cancel(self, number: int) -> None:
        with suppress(ValueError):
            self._waiting.remove(number)
        if placed := self._placed.pop(number, None):
            placed.future.cancel()

    def map(self, function: Callable[[Any], Any], arguments: Sequence[Any]) -> list[Any]:
        return list(map(function, arguments))

    def run(self, work: Work, items: Sequence[WorkItem]) -> Generator[Message, None, None]:
        try:
            if items:
                yield from self._run(work, items)
        except Exception as error:  # Whichever call first meets a dead scheduler raises an error of its own kind.
            if self._client.status != "running" or isinstance(error, CommClosedError):
                raise lost_scheduler() from error
            raise

    def _run(self, work: Work, items: Sequence[WorkItem]) -> Iterator[Message]:
        self._waiting.extend(range(len(items)))
        self._client.subscribe_topic(self._topic, lambda stamped: self._events.put(stamped[1]))
        membership = Membership(self._client, self._plugins)
        try:
            while self._waiting or self._placed:
                workers = membership.workers()
                # Taken first: a search's events come before its end, so they are all in the queue by now.
                ended = self._ended.next_batch(block=False)
                yield from self._relay(wait=not ended)
                yield from self._collect(ended)
                for number, placed in list(self._placed.items()):
                    if number in self._placed and placed.worker not in workers.threads:
                        yield self._lose(number)
                self._place(work, items, workers)
        finally:
            membership.close()

    def _relay(self, wait: bool) -> Iterator[Message]:
        try:
            first = self._events.get(wait, _TICK_SECONDS)
        except queue.Empty:
            yield None
            return
        for number, event in [first, *(self._events.get() for _ in range(self._events.qsize()))]:
            if number in self._placed:
                yield pickle.loads(event)

    def _collect(self, ended: list[tuple[Any, Any]]) -> Iterator[Message]:
        for future, outcome in ended:
            number = future.key[1]
            if number not in self._placed or self._placed[number].future is not future:
                continue
            if isinstance(outcome, CancelledError):
                raise lost_scheduler()
            if future.status != "error":
                del self._placed[number]
                message, trainings = outcome
                self.trainings.update(trainings)
                yield message
            elif isinstance(error := outcome[1], KilledWorker):
                yield self._lose(number)
            else:
                raise EvoframeError(f"the cluster cannot run a search: {type(error).__name__}: {error}")

    def _lose(self, number: int) -> Failed | None:
        self.cancel(number)
        self._losses[number] += 1
        if self._losses[number] < _MOST_LOSSES:
            self._waiting.appendleft(number)
            return None
        cause = "A plugin may crash them, or they may lack the memory or the time: see their logs."
        return Failed(number, f"{_MOST_LOSSES} workers ended while they ran one search. {cause}")

    def _place(self, work: Work, items: Sequence[WorkItem], workers: Workers) -> None:
        if workers.refusals and not workers.threads:
            raise UsageError(
                f"no worker can be used. One is {workers.refusals[0]}\n"
                "Install the same packages on the workers as on the client, and restart them."
            )
        # Dask may never give a task that is tied to a dead worker to one that joins, so such a table is sent again.
        self._tables = {table: sent for table, sent in self._tables.items() if sent.worker in workers.threads}
        self.cores = max(self.cores, sum(workers.threads.values()))
        free = Counter(workers.threads)
        for placed in self._placed.values():
            free[placed.worker] -= placed.threads
        while self._waiting:
            number = self._waiting[0]
            alone = self._losses[number] == _MOST_LOSSES - 1
            needed = workers.threads if alone else dict.fromkeys(workers.threads, 1)
            worker = max((w for w in needed if free[w] >= needed[w]), key=free.__getitem__, default=None)
            if worker is None:
                return
            free[worker] -= needed[worker]
            future = self._submit(work, self._waiting.popleft(), items[number], worker)
            self._placed[number] = _Placed(future, worker, needed[worker])
            self._ended.add(future)

    def _submit(self, work: Work, number: int, item: WorkItem, worker: str) -> Any:
        arguments = self._topic, number, self._plugins, cloudpickle.dumps((work, item.task))
        key = f"search-{self._topic}", number, self._losses[number]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            data = self._table(item.data, worker)
            return self._client.submit(run_item, *arguments, data, key=key, workers=[worker])

    def _table(self, data: object, worker: str) -> Any:
        """A task and not scattered data: the scheduler keeps a task, and so can restore what died with a worker."""
        if id(data) not in self._digests:
            self._digests[id(data)] = digest(pickle.dumps(data, pickle.HIGHEST_PROTOCOL))
        if (table := self._digests[id(data)]) not in self._tables:  # Experiments on one table share it.
            content, key = pickle.dumps(data, pickle.HIGHEST_PROTOCOL), f"table-{uuid.uuid4().hex}"
            future = self._client.submit(bytes, content, key=key, workers=[worker], allow_other_workers=True)
            self._tables[table] = _Sent(future, worker)
        return self._tables[table].future

"""Keep track of the cluster's workers, and admit those that would compute what the client does."""

import logging
import threading
from typing import Any, NamedTuple

from evoframe.errors import EvoframeError, printable
from evoframe.executors.dask import worker

_SECONDS_BETWEEN_CALLS = 0.5
_log = logging.getLogger("evoframe")


class Workers(NamedTuple):
    threads: dict[str, int]  # of those admitted, by address
    refusals: list[str]


class Membership:
    """A thread does the asking, because a new worker takes seconds to answer and the others must not wait."""

    def __init__(self, client: Any, plugins: bytes) -> None:
        self._client, self._plugins = client, plugins
        self._refusals: dict[str, str | None] = {}
        self._workers = Workers({}, [])
        self._fault: Exception | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="evoframe-membership", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def workers(self) -> Workers:
        if self._fault or self._client.status != "running":
            raise lost_scheduler() from self._fault
        return self._workers

    def _watch(self) -> None:
        try:
            had_workers = True
            while not self._closed.is_set():
                present = self._client.nthreads()
                if had_workers and not present:
                    _log.warning("The scheduler has no workers. Waiting for one to join.")
                had_workers = bool(present)
                self._update(present)
                self._closed.wait(_SECONDS_BETWEEN_CALLS)
        except Exception as error:  # The main thread raises it.
            self._fault = error

    def _update(self, present: dict[str, int]) -> None:
        known = {address: why for address, why in self._refusals.items() if address in present}
        new = self._ask([address for address in present if address not in known])
        self._refusals = known | new
        threads = {address: present[address] for address, why in self._refusals.items() if why is None}
        if threads:  # Otherwise the run ends, and says the same.
            for why in filter(None, new.values()):
                _log.warning("Going on without %s", printable(why))
        self._workers = Workers(threads, list(filter(None, self._refusals.values())))

    def _ask(self, addresses: list[str]) -> dict[str, str | None]:
        """A worker that cannot be reached is left out, and so is asked again."""
        if not addresses:
            return {}
        answers = self._client.run(
            worker.refusal, worker.environment(), self._plugins, workers=addresses, on_error="return"
        )
        return {
            address: None if answer is None else f"the worker {address}, which is refused: {_in_words(answer)}."
            for address, answer in answers.items()
            if not isinstance(answer, OSError)
        }


def _in_words(answer: str | Exception) -> str:
    if isinstance(answer, str | EvoframeError):
        return str(answer)
    return f"it cannot load this version of evoframe ({type(answer).__name__}: {answer})"


def lost_scheduler() -> EvoframeError:
    return EvoframeError("the connection to the scheduler is lost. The same command will resume.")

"""Whether worker processes would finish a run sooner, judged by how its first searches go on threads."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Mapping

from numba.core import event

SECONDS_TO_START = 2.5  # for a process to import the libraries and load the kernels
_SECONDS_BETWEEN_LOOKS = 0.1


class Forecast(event.Listener):
    """It listens to Numba's compiler lock. Time spent compiling, loading or importing is no guide to later searches."""

    def __init__(self) -> None:
        self._clock, self._cpu_clock, self._modules = time.monotonic(), time.process_time(), len(sys.modules)
        self._lock_holders, self._was_loading = 0, False
        self._seconds = self._cpu_seconds = 0.0
        self._seconds_by_kind: defaultdict[str, float] = defaultdict(float)  # summed over its searches
        self._started = Counter[str]()

    def on_start(self, _: object) -> None:
        self._lock_holders += 1

    def on_end(self, _: object) -> None:
        self._lock_holders, self._was_loading = self._lock_holders - 1, True

    def is_due(self) -> bool:
        return time.monotonic() - self._clock >= _SECONDS_BETWEEN_LOOKS

    def note_start(self, kind: str) -> None:
        self._started[kind] += 1

    def observe(self, running: list[str]) -> None:
        """Book the time since the last look to the searches of these kinds."""
        clock, cpu_clock, modules = time.monotonic(), time.process_time(), len(sys.modules)
        if modules == self._modules and self._lock_holders <= 0 and not self._was_loading:
            self._seconds += clock - self._clock
            self._cpu_seconds += cpu_clock - self._cpu_clock
            for kind in running:
                self._seconds_by_kind[kind] += clock - self._clock
        self._clock, self._cpu_clock, self._modules, self._was_loading = clock, cpu_clock, modules, False

    def processes_pay(self, waiting: Mapping[str, int], cores: int) -> bool:
        """If they would be ready well before the end, and threads would idle for longer than they take to start."""
        each = {
            kind: seconds / self._started[kind] for kind, seconds in self._seconds_by_kind.items() if kind in waiting
        }
        if not each:
            return False
        at_a_time = sum(self._seconds_by_kind.values()) / self._seconds
        left = max(sum(waiting[kind] * seconds for kind, seconds in each.items()) / at_a_time, *each.values())
        idle_cores, processes = cores - self._cpu_seconds / self._seconds, min(cores - 1, sum(waiting.values()))
        return left > 1.5 * SECONDS_TO_START and left * idle_cores > processes * SECONDS_TO_START

"""When a search stops."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

MOST_WORK = 1.2e12  # connections times rows visited, in a search: one to two minutes of a recent core


@dataclass
class Spent:
    generations: int = 0
    stalled: int = 0  # generations since the best candidate was born
    candidates: int = 0
    work: float = 0.0  # connections times rows visited
    _seconds: float = 0.0
    _since: float | None = None

    @property
    def seconds(self) -> float:
        return self._seconds + (0 if self._since is None else time.monotonic() - self._since)

    @contextmanager
    def clocked(self) -> Iterator[None]:
        """Only this time counts, so a pause between two steps costs nothing."""
        self._since = time.monotonic()
        try:
            yield
        finally:
            self._seconds, self._since = self.seconds, None


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Candidates and seconds can run out within a generation, and the others only at its end."""

    generations: int | None = None  # None leaves it to the schedule
    stall: float = inf
    candidates: float = inf
    kept_back: int = 0  # of those, for the finalists' last training
    seconds: float = inf
    work: float = inf

    def room(self, spent: Spent, wanted: int) -> int:
        """For so many more candidates."""
        return int(min(wanted, self.candidates - self.kept_back - spent.candidates))

    def room_for_finalists(self, spent: Spent, wanted: int) -> int:
        return int(min(wanted, self.candidates - spent.candidates)) if spent.seconds < self.seconds else 0

    def deadline(self, spent: Spent) -> float | None:
        return None if self.seconds == inf else time.monotonic() + self.seconds - spent.seconds

    def reason_to_stop(self, spent: Spent, scheduled: int) -> str | None:
        reached = {
            "max_seconds": spent.seconds >= self.seconds,
            "max_trainings": not self.room(spent, 1),
            "generations": spent.generations >= (self.generations or scheduled),
            "effort": spent.work >= self.work,
            "stall": spent.stalled >= self.stall,
        }
        return next((limit for limit, is_reached in reached.items() if is_reached), None)

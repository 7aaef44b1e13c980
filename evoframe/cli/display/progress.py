"""The progress display: an observer like any other."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Column

from evoframe.api import GenerationEvent, Stage, hookimpl
from evoframe.cli.display.terminal import console, number
from evoframe.errors import one_line

_SECONDS_BETWEEN_LINES = 5
_COMPILING = "Compiling the kernels. This can take half a minute; later runs reuse them if Numba can save them."


def _title(stage: Stage) -> str:
    return one_line(f"{stage.experiment} / {stage.model}, search {stage.search} of {stage.searches}")


class ProgressDisplay:
    """Bars on a terminal; elsewhere a plain line every few seconds."""

    def __init__(self, bars: Progress) -> None:
        self._bars, self._whole = bars, bars.add_task("all searches", total=None, status="", visible=False)
        self._searches: dict[str, TaskID] = {}
        self._shares: dict[str, float] = {}  # how far each running search has come
        self._finished = self._total = 0
        self._started_at, self._printed_at = time.monotonic(), -float("inf")
        self._compiling_since: list[float] = []  # for each kernel under way, and those that it calls
        self._said_compiling = False

    def _say(self, text: str) -> None:
        self._bars.console.print(text, soft_wrap=True)

    def _advance(self) -> float:
        done = self._finished + sum(self._shares.values())
        self._bars.update(self._whole, completed=done, status=f"{self._finished} of {self._total}")
        return done

    @hookimpl
    def evoframe_stage_started(self, event: Stage) -> None:
        if event.name == "compile":
            self._compiling_since.append(time.monotonic())
            if not self._said_compiling:
                self._said_compiling = True
                self._say(_COMPILING)
        elif event.name == "run":
            self._total, self._started_at = event.searches or 0, time.monotonic()
            self._bars.update(self._whole, total=self._total, visible=True)

    @hookimpl
    def evoframe_stage_finished(self, event: Stage) -> None:
        if event.name == "split":
            for notice in event.notices:
                self._say(f"{event.experiment}: {notice}")
        elif event.name == "compile":
            seconds = time.monotonic() - self._compiling_since.pop()
            if not self._compiling_since:  # That time says nothing of the searches that are left.
                self._started_at += seconds
                for task in self._bars.tasks:
                    self._bars.reset(task.id, completed=round(task.completed))
        elif event.name == "search":
            self._finished += 1
            self._shares.pop(_title(event), None)
            if (bar := self._searches.pop(_title(event), None)) is not None:
                self._bars.remove_task(bar)
            self._advance()
        elif event.name == "compare" and self._bars.disable:
            self._say(f"{event.experiment}: finished")
        elif event.name == "run":
            self._bars.update(self._whole, status="saving")

    @hookimpl
    def evoframe_generation_finished(self, event: GenerationEvent) -> None:
        title, generation = _title(event.stage), event.generation
        status = f"generation {generation.number}/{generation.of}, best cost {number(generation.best_cost)}"
        if title not in self._searches:
            self._searches[title] = self._bars.add_task(title, total=generation.of, status=status)
        self._bars.update(self._searches[title], completed=generation.number, status=status)
        self._shares[title] = generation.number / generation.of
        done, now = self._advance(), time.monotonic()
        if self._bars.disable and now - self._printed_at >= _SECONDS_BETWEEN_LINES:
            self._printed_at, left = now, (now - self._started_at) * (self._total - done) / done
            self._say(f"{title}: {status}" + (f", about {left:.0f} s left in all" if self._finished else ""))


@contextmanager
def progress_display() -> Iterator[ProgressDisplay]:
    screen = console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=3)),
        BarColumn(None, table_column=Column(ratio=1)),
        TextColumn("{task.fields[status]}", markup=False),
        TimeRemainingColumn(compact=True),
    )
    bars = Progress(
        *columns, console=screen, transient=True, expand=True, refresh_per_second=4, disable=not screen.is_terminal
    )
    with bars:
        yield ProgressDisplay(bars)

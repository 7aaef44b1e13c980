"""Where searches run. An executor gives the main thread a stream of messages about them."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple, Protocol

from evoframe.api.faults import raised_at
from evoframe.errors import EvoframeError
from evoframe.training.resources import Resources

Emit = Callable[[str, object], None]  # the hook's name, and its event
Work = Callable[[Any, Any, Resources, Emit], bytes]  # task, data, ...


class WorkItem(NamedTuple):
    task: Any
    data: Any  # large, and the same object for many items
    memory: int  # roughly the bytes that the task holds while it runs
    kind: str  # tasks of one kind are expected to take about as long


class Event(NamedTuple):
    hook: str
    event: object


class Finished(NamedTuple):
    number: int  # of the item
    result: bytes


class Failed(NamedTuple):
    number: int  # of the item
    message: str


Message = Event | Finished | Failed | None  # None, a few times a second, when there is nothing to say


class Executor(Protocol):
    @property
    def trainings(self) -> Mapping[str, int]:
        """How many were "computed" and how many "reused"."""

    @property
    def cores(self) -> int:
        """The most that it had at one time."""

    def run(self, work: Work, items: Sequence[WorkItem]) -> Generator[Message, None, None]:
        """Call it once. It ends when every item has finished, failed or been cancelled."""

    def map(self, function: Callable[[Any], Any], arguments: Sequence[Any]) -> list[Any]:
        """For work on this machine's files after `run`, such as drawing."""

    def cancel(self, number: int) -> None:
        """Its result is no longer wanted."""


@cache
def library_versions() -> dict[str, str]:
    """Of the libraries whose arithmetic is in the results."""
    return {name: version(name) for name in ("numba", "numpy", "scikit-learn", "scipy")}


def explain(error: BaseException) -> str:
    if isinstance(error, EvoframeError):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory. Use fewer workers, rows or inputs."
    return f"{raised_at(error, None)}: {type(error).__name__}: {error}"

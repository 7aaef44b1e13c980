"""What observers are told. Events are immutable and arrive on the main thread."""

from dataclasses import dataclass
from typing import Literal

from evoframe.records import Generation


@dataclass(frozen=True)
class Stage:
    """A "search" is one model on one set of search rows: its "prepare", "design", and each fold's "fit" and "score"."""

    name: Literal["read", "split", "compile", "run", "search", "prepare", "design", "fit", "score", "compare", "save"]
    experiment: str | None = None
    model: str | None = None
    search: int | None = None  # its number among the model's searches, from 1
    searches: int | None = None  # how many there are: of the model or, for "run", in all
    notices: tuple[str, ...] = ()  # when it finishes


@dataclass(frozen=True)
class GenerationEvent:
    stage: Stage  # the "search"
    generation: Generation

"""What a search means by size. This is the usual measure, and `byte_budget` has the other."""

from dataclasses import dataclass
from typing import Any, Protocol

from evoframe.api import Candidate, Context, Rows, genome
from evoframe.search.blueprint import Blueprint
from evoframe.search.candidate_training import Schooling
from evoframe.search.judges import Judge


class Measure(Protocol):
    @property
    def cap(self) -> int | None:
        """The largest size that may win."""

    @property
    def top(self) -> int:
        """The ladder starts no lower."""

    @property
    def of_genomes(self) -> genome.Measure | None: ...

    def finished(
        self, winners: list[Candidate], front: list[Candidate], rows: Rows, judge: Judge, context: Context
    ) -> tuple[list[Blueprint], dict[str, Any]]:
        """The winners and then the front as the device will run them, and the facts of the winner that this changes."""

    def refitted(self, blueprint: Blueprint, rows: Rows, schooling: Schooling, context: Context) -> Blueprint:
        """The same for a finalist that the last fit has given new weights."""


@dataclass(frozen=True)
class Connections:
    cap: int | None
    of_genomes = None

    @property
    def top(self) -> int:
        return self.cap or 0

    def finished(
        self, winners: list[Candidate], front: list[Candidate], rows: Rows, judge: Judge, context: Context
    ) -> tuple[list[Blueprint], dict[str, Any]]:
        return [Blueprint.of(candidate) for candidate in (*winners, *front)], {}

    def refitted(self, blueprint: Blueprint, rows: Rows, schooling: Schooling, context: Context) -> Blueprint:
        return blueprint

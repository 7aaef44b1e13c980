"""The kinds of genetic operator. Each draws only from the `rng` that it is given."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from evoframe.api.candidate import Candidate
from evoframe.api.component import Component
from evoframe.api.genome import Genome, Space
from evoframe.networks import Training


class Initializer(Component):
    @abstractmethod
    def create(self, space: Space, rng: np.random.Generator) -> Genome:
        """One genome of the first generation."""


class Selection(Component):
    """Implement `select` if the costs are enough, and otherwise `choose`."""

    def select(self, costs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """The indices of `count` parents, with repetition. A lower cost is better; it may be infinite."""
        raise NotImplementedError("a selection needs a method `select` or `choose`")

    def choose(self, candidates: Sequence[Candidate], count: int, rng: np.random.Generator) -> np.ndarray:
        """As `select`, from the candidates themselves."""
        return self.select(np.array([candidate.cost for candidate in candidates], float), count, rng)


class Crossover(Component):
    @abstractmethod
    def cross(self, a: Genome, b: Genome, rng: np.random.Generator) -> Genome:
        """One child of two parents."""


class Mutation(Component):
    @abstractmethod
    def mutate(self, genome: Genome, rng: np.random.Generator) -> Genome:
        """A changed copy, or the genome itself."""


class Survival(Component):
    @abstractmethod
    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate], count: int) -> list[Candidate]:
        """At most `count` of them, to be the next parents."""

    def standing(self, population: Sequence[Candidate]) -> np.ndarray:
        """What the selection sees as their costs."""
        return np.array([candidate.cost for candidate in population])


class Fitness(Component):
    # Whether a teacher's estimate of the error on new rows may stand for `validation_error`. Otherwise real rows do.
    trusts_teacher: ClassVar[bool] = False
    # Whether it reads `validation_error`. If not, no rows are held out, unless training stops early on them.
    validates: ClassVar[bool] = True
    penalty: float = Field(0.04, ge=0, le=10)
    """The cost is the error times the number of connections to this power."""

    @abstractmethod
    def error(self, trainings: Sequence[Training]) -> float:
        """The error of one genome, from its trainings, of which none diverged."""

    def suited(self, constant_error: float, teacher_error: float | None) -> Self:
        """For one search, given the errors of the best constant and of the teacher, if there is one."""
        return self

    def cost(self, error: float, connections: int) -> float:
        # Dividing a negative error makes it worse too.
        return error * connections ** (self.penalty if error >= 0 else -self.penalty)

"""Crossovers make a child of two parents."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from evoframe.api import Crossover, Genome, Space, hookimpl


class _Masked(Crossover):
    rate: float = Field(0.5, ge=0, le=1)
    """The chance that a child is crossed; otherwise it copies its first parent."""

    @abstractmethod
    def from_second(self, space: Space, rng: np.random.Generator) -> np.ndarray:
        """Like `connections`: the cells that come from the second parent."""

    def cross(self, a: Genome, b: Genome, rng: np.random.Generator) -> Genome:
        if rng.random() >= self.rate:
            return a
        second = self.from_second(a.space, rng)
        # A unit's activation goes with its first cell.
        activations = tuple(
            y if taken else x for x, y, taken in zip(a.activations, b.activations, second[:, 0], strict=False)
        )
        strengths = None if a.strengths is None or b.strengths is None else np.where(second, b.strengths, a.strengths)
        settings = b if rng.random() < 0.5 else a
        connections = np.where(second, b.connections, a.connections)
        return settings.replace(connections=connections, activations=activations, strengths=strengths)


def _between_cuts(space: Space, cuts: int, rng: np.random.Generator) -> np.ndarray:
    """The allowed cells, unit by unit, are the string that is cut."""
    second, length = np.zeros_like(space.allowed), int(space.allowed.sum())
    points = np.sort(rng.choice(length - 1, min(cuts, length - 1), replace=False))
    second[space.allowed] = points.searchsorted(np.arange(length)) % 2
    return second


class Uniform(_Masked):
    """Each connection comes from either parent."""

    name = "uniform"

    def from_second(self, space: Space, rng: np.random.Generator) -> np.ndarray:
        return rng.random(space.allowed.shape, np.float32) < 0.5


class OnePoint(_Masked):
    """The connections before a random cut come from one parent, and the rest from the other."""

    name = "one_point"

    def from_second(self, space: Space, rng: np.random.Generator) -> np.ndarray:
        return _between_cuts(space, 1, rng)


class TwoPoint(_Masked):
    """The connections between two random cuts come from the second parent."""

    name = "two_point"

    def from_second(self, space: Space, rng: np.random.Generator) -> np.ndarray:
        return _between_cuts(space, 2, rng)


class Unit(_Masked):
    """Each unit comes from either parent, with all that it reads."""

    name = "unit"

    def from_second(self, space: Space, rng: np.random.Generator) -> np.ndarray:
        return np.broadcast_to(rng.random((len(space.allowed), 1)) < 0.5, space.allowed.shape)


class NoCrossover(Crossover):
    """The child copies its first parent."""

    name = "none"

    def cross(self, a: Genome, b: Genome, rng: np.random.Generator) -> Genome:
        return a


@hookimpl
def evoframe_crossovers() -> list[type[Crossover]]:
    return [Uniform, OnePoint, TwoPoint, Unit, NoCrossover]

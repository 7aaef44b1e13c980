"""Call the genetic operators, and check what they return."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from evoframe.api import Candidate, Crossover, Genome, Initializer, Mutation, Selection, Space, Survival
from evoframe.api.faults import bad_result, call

STEPS = ("select", "cross", "mutate")  # Each has a generator, so models that differ in one share the others' luck.


@dataclass(frozen=True)
class Operators:
    initializer: Initializer
    selection: Selection
    crossover: Crossover
    mutations: Sequence[Mutation]
    survival: Survival


def first_generation(initializer: Initializer, space: Space, size: int, rng: np.random.Generator) -> list[Genome]:
    return [_genome(space, initializer.create, [], space, rng) for _ in range(size)]


def breed(
    operators: Operators, population: Sequence[Candidate], count: int, rngs: Sequence[np.random.Generator]
) -> list[Genome]:
    selecting, crossing, mutating = rngs
    parents, children = _select(operators, population, 2 * count, selecting) if count else [], []
    for a, b in zip(parents[::2], parents[1::2], strict=True):
        child = _genome(a.space, operators.crossover.cross, [a, b], crossing)
        for mutation in operators.mutations:
            child = _genome(a.space, mutation.mutate, [child], mutating)
        children.append(child)
    return children


def survive(
    survival: Survival, parents: Sequence[Candidate], children: Sequence[Candidate], size: int
) -> list[Candidate]:
    survivors = call(survival.survive, tuple(parents), tuple(children), size)
    offered = set(map(id, [*parents, *children]))
    if not (isinstance(survivors, list | tuple) and 0 < len(survivors) <= size and offered >= set(map(id, survivors))):
        raise bad_result(survival.survive, survivors, f"a list of 1 to {size} of the candidates that it was given")
    # Best first, so that a selection that takes the first of equal costs takes the elder.
    return sorted(survivors)


def _genome(space: Space, method: Any, sources: Sequence[Genome], *arguments: Any) -> Genome:
    genome = call(method, *sources, *arguments)
    if not isinstance(genome, Genome) or genome.space != space:
        raise bad_result(method, genome, "a Genome of this search, such as `genome.replace(...)` gives")
    return genome.made_by(method.__self__.name, *sources)


def _select(
    operators: Operators, population: Sequence[Candidate], count: int, rng: np.random.Generator
) -> list[Genome]:
    costs = call(operators.survival.standing, tuple(population))
    if not (np.iterable(costs) and [isinstance(cost, Real) for cost in costs] == [True] * len(population)):
        raise bad_result(operators.survival.standing, costs, "one number for each candidate")
    standing = [replace(candidate, cost=float(cost)) for candidate, cost in zip(population, costs, strict=True)]
    return [population[index].genome for index in selected(operators.selection, standing, count, rng)]


def selected(selection: Selection, candidates: Sequence[Candidate], count: int, rng: np.random.Generator) -> list[int]:
    """By whichever of its two methods the selection has written, so that a fault names that one."""
    method: Any = selection.choose
    if type(selection).choose is Selection.choose:
        chosen = call(method := selection.select, np.array([candidate.cost for candidate in candidates]), count, rng)
    else:
        chosen = call(method, candidates, count, rng)
    indices = list(chosen) if isinstance(chosen, np.ndarray | list | tuple) and np.iterable(chosen) else []
    if len(indices) != count or not all(isinstance(i, int | np.integer) and 0 <= i < len(candidates) for i in indices):
        raise bad_result(method, chosen, f"{count} whole numbers from 0 to {len(candidates) - 1}")
    return indices

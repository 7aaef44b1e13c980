"""The contracts of the genetic operators."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

from evoframe.api import Candidate, Crossover, Fitness, Genome, Initializer, Mutation, Selection, Space, Survival
from evoframe.api.faults import call
from evoframe.contracts.cases import Case, require
from evoframe.contracts.model_cases import search_with
from evoframe.networks import Topology, Training
from evoframe.networks.topology import frozen
from evoframe.search.breeding import selected

_DRAWS = 20  # so that an operator that acts by chance does act
_PARENTS = 600
_MOST_FOR_THE_WORSE = 0.6  # a selection by pure chance gives them half


def _spaces() -> dict[str, Space]:
    usual = Space(5, 8, 3, "softmax", ("tanh", "relu"), (0, 0, 1, 2, 2), (False, True, False, False, False), 0.01, 0.03)
    least = Space(1, 1, 1, "linear", ("tanh",), (0,), (False,), 0.01, 0.0)
    return {
        "5 inputs, 8 hidden units and 3 outputs": usual,
        "one input, one hidden unit and one output": least,
        "one input, no hidden unit and one output": dataclasses.replace(least, hidden=0),
    }


def _genomes(space: Space) -> dict[str, Genome]:
    rng = np.random.default_rng(0)
    sparse = space.empty().replace(connections=space.allowed & (rng.random(space.allowed.shape) < 0.3))
    strengths = frozen((sparse.expressed() * rng.random(space.allowed.shape)).astype(np.float16))
    return {
        "a sparse genome": sparse.replace(strengths=strengths),
        "a genome with every connection": space.empty().replace(connections=space.allowed),
        "a genome with no connection": space.empty(),
    }


def _breeding(about: str, method: str, space: Space, *given: object) -> Case:
    def attempt(operator: Any, rng: np.random.Generator) -> Iterator[object]:
        for _ in range(_DRAWS):
            genome = call(getattr(operator, method), *given, rng)
            require(
                isinstance(genome, Genome) and genome.space == space,
                f"{method} must return a Genome of the same space, not {type(genome).__name__}.",
            )
            require(set(genome.activations) <= set(space.activations), "it uses an activation that the space lacks.")
            yield from (genome.connections, genome.activations, genome.key)

    return Case(about, attempt)


def initializer_cases(_: Initializer) -> Iterator[Case]:
    for size, space in _spaces().items():
        yield _breeding(f"a space of {size}", "create", space, space)


def mutation_cases(_: Mutation) -> Iterator[Case]:
    for size, space in _spaces().items():
        for about, genome in _genomes(space).items():
            yield _breeding(f"{about}, in a space of {size}", "mutate", space, genome)


def crossover_cases(_: Crossover) -> Iterator[Case]:
    for size, space in _spaces().items():
        for (first, a), (second, b) in product(_genomes(space).items(), repeat=2):
            yield _breeding(f"{first} and {second}, in a space of {size}", "cross", space, a, b)


def selection_cases(selection: Selection) -> Iterator[Case]:
    costs: dict[str, list[float]] = {
        "ordinary costs": [0.4, 0.1, 0.6, 0.3, 0.2, 0.5],
        "negative costs": [-3, -1, -4, -2],
        "a cost of zero": [1, 0],
        "equal costs": [0.5] * 4,
        "some infinite costs": [np.inf, 0.2, 0.1, np.inf],
        "only infinite costs": [np.inf] * 3,
        "a single genome": [0.5],
    }
    for about, values in costs.items():
        yield Case(about, partial(_select, [_candidate(cost, place) for place, cost in enumerate(values)]))
    if type(selection).choose is not Selection.choose:
        row_errors = {
            "a single judging row": [[0.3], [0.1], [0.2], [0.4]],
            "equal errors on every row": [[0.5] * 5] * 4,
            "no error on any row": [[0.0] * 5] * 3,
        }
        for about, errors in row_errors.items():
            candidates = [_candidate(own[0], place, np.array(own)) for place, own in enumerate(errors)]
            yield Case(about, partial(_select, candidates))
        yield Case("a short search", partial(search_with, {}, "selection"))


def _candidate(cost: float, place: int, errors: np.ndarray | None = None) -> Candidate:
    """Unless they are given, its errors on the judging rows lie around its cost."""
    space, rng = next(iter(_spaces().values())), np.random.default_rng(place)
    genome = _genomes(space)["a sparse genome"]
    row_errors = frozen(cost + rng.uniform(-0.1, 0.1, 20) if errors is None else errors)
    weights, error = rng.normal(size=genome.topology.connections).astype(np.float32), abs(cost)
    training = Training(genome.topology, weights, error, error, 1, np.full((1, 2), error))
    return Candidate(genome, cost, cost, place, trainings=[training], _row_errors=lambda: row_errors)


def _select(candidates: list[Candidate], selection: Selection, rng: np.random.Generator) -> Iterator[object]:
    costs = np.array([candidate.cost for candidate in candidates], float)
    chosen = np.array(selected(selection, list(candidates), _PARENTS, rng))
    worse = np.mean(costs[chosen] > np.sort(costs)[(len(costs) - 1) // 2])
    require(worse <= _MOST_FOR_THE_WORSE, f"{worse:.0%} of its parents are of the worse half. A lower cost is better.")
    yield chosen


def survival_cases(_: Survival) -> Iterator[Case]:
    ranked = [_candidate(0.1 + place, place) for place in range(12)]
    diverged = [_candidate(np.inf, place) for place in range(8)]
    yield Case(
        "4 parents and 8 children", partial(_survive, ranked[::3], ranked[1::3] + ranked[2::3], check_order=True)
    )
    yield Case("children that are copies of their parents", partial(_survive, ranked[:4], ranked[:2] * 2))
    yield Case("no children, as when the budget ends", partial(_survive, ranked[:4], []))
    yield Case("only infinite costs", partial(_survive, diverged[:4], diverged[4:]))
    yield Case("a population of one", partial(_survive, ranked[:1], ranked[1:2]))


def _survive(
    parents: list[Candidate], children: list[Candidate], survival: Survival, _: object, check_order: bool = False
) -> Iterator[object]:
    count = len(parents)
    survivors = call(survival.survive, tuple(parents), tuple(children), count)
    require(
        isinstance(survivors, list | tuple)
        and 0 < len(survivors) <= count
        and set(map(id, survivors)) <= set(map(id, parents + children)),
        f"survive must return a list of 1 to {count} of the candidates that it was given.",
    )
    standing = np.asarray(call(survival.standing, tuple(survivors)))
    require(
        standing.shape == (len(survivors),) and standing.dtype.kind in "iuf",
        "standing must return one number for each candidate.",
    )
    if check_order:
        require(min(survivors) < sorted(children)[-count], "it keeps only the worst. A lower cost is better.")
    yield from ([survivor.id for survivor in survivors], standing)


def _trainings(error: float, validated: bool = True) -> Sequence[Training]:
    topology = Topology.layered([2, 2, 1], "tanh", "linear")
    validation_error = 2 * error if validated else np.nan
    curve = np.outer([3, 2, 1], [error, validation_error]).astype(np.float32)
    return [Training(topology, np.ones(topology.connections, np.float32), error, validation_error, 3, curve)] * 2


def _number(method: Callable[..., Any], *arguments: object) -> float:
    number = call(method, *arguments)
    require(
        isinstance(number, Real) and np.isfinite(float(number)),
        f"{method.__name__} must return a finite number, not {number!r}.",
    )
    return float(number)


def fitness_cases(_: Fitness) -> Iterator[Case]:
    def attempt(low: float, validated: bool, fitness: Fitness, _: object) -> Iterator[object]:
        errors = [_number(fitness.error, _trainings(error, validated)) for error in (low, 0.5)]
        good, bad = (_number(fitness.cost, error, 9) for error in errors)
        require(good <= bad, "it gives better trainings the higher cost. A lower cost is better.")
        yield from (good, bad)

    yield Case("ordinary trainings", partial(attempt, 0.1, True))
    yield Case("trainings without any error", partial(attempt, 0.0, True))
    yield Case("trainings with no validation rows, whose validation error is NaN", partial(attempt, 0.1, False))

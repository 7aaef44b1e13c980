from types import SimpleNamespace

import numpy as np

from evoframe import Candidate, Space
from evoframe_plugins.strategies.speciation import Speciation, Species, _offspring
from tests.search.records import history

SPACE = Space(6, 8, 1, "linear", ("tanh",), tuple(range(6)), (False,) * 6, 0.01, 0.0)


def reading(*inputs, cost, birth):
    connections = np.zeros_like(SPACE.allowed)
    connections[-1, list(inputs)] = True
    return Candidate(SPACE.empty().replace(connections=connections), cost, cost, birth)


def told(strategy, generation, *candidates):
    strategy.tell(SimpleNamespace(generation=generation, population=10), candidates)
    return [[member.id for member in species.members] for species in strategy._species]


def test_it_grows_from_no_hidden_unit_until_it_learns_a_ring(search):
    found = search(strategy="speciation", generations=12, population=8)
    assert history(found, "connections")[0] <= 8
    assert found["searches"][0]["facts"]["winner"]["hidden"] > 0
    assert found["test"]["accuracy"]["mean"] > 0.8


def test_it_gets_as_many_generations_as_the_ladder(search):
    counts = [
        len(history(search(strategy=s, generations=None, population=1), "number")) for s in ("genetic", "speciation")
    ]
    assert counts[0] <= counts[1] <= counts[0] + 3


def test_a_worse_but_different_genome_is_sheltered_until_it_stagnates():
    strategy, alike = Speciation(stagnation=3), [reading(0, 1, 2, cost=0.1 * n, birth=n) for n in (1, 2, 3)]
    assert told(strategy, 1, *alike, reading(3, 4, 5, cost=9, birth=4)) == [[1, 2], [4]]
    assert told(strategy, 3, reading(3, 4, 5, cost=8, birth=5)) == [[1], [5]]
    assert told(strategy, 5) == [[1], [5]]
    assert told(strategy, 6) == [[1]]


def test_a_species_gains_no_children_by_being_large():
    crowd = Species([reading(0, cost=cost, birth=cost) for cost in (1, 3, 4, 5, 6)], 1)
    lone, diverged = Species([reading(1, cost=2, birth=2)], 1), Species([reading(2, cost=np.inf, birth=7)], 1)
    assert _offspring([crowd, lone, diverged], 20) == [8, 9, 3]


def test_the_same_split_takes_the_same_unit():
    strategy, genome = Speciation(), reading(0, cost=1, birth=0).genome
    first, second = (strategy._split(genome, np.random.default_rng(seed)) for seed in (0, 1))
    assert first.live.sum() == 1
    np.testing.assert_array_equal(first.connections, second.connections)

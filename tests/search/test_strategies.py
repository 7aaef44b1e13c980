from itertools import pairwise

import pytest

from evoframe.search.schedules import Ladder
from evoframe_plugins.strategies import Genetic, Pruning
from tests.search.records import facts, history

CLIMBER = """
import evoframe

class Climber(evoframe.Strategy):
    name = "climber"
    until: int = 99

    def ask(self, search, rng):
        if search.generation > self.until:
            return []
        return search.breed([search.best], 2) if search.best else search.draw(2)

@evoframe.hookimpl
def evoframe_strategies():
    return [Climber]
"""


@pytest.fixture
def with_climber(tmp_path):
    (plugin := tmp_path / "climber.py").write_text(CLIMBER)
    return {"plugins": [plugin]}


def test_an_outside_strategy_gets_training_the_cap_the_front_and_the_fit(search, with_climber):
    found = search(strategy="climber", run_with=with_climber, generations=6, hidden=12, max_connections=90)
    assert history(found, "trainings") == [2, 4, 6, 8, 10, 12]
    assert found["connections"]["mean"] <= 90
    assert found["fits"][0]["front"]
    assert found["test"]["accuracy"]["mean"] > 0.8


def test_a_strategy_ends_the_search_by_asking_for_nothing(search, with_climber):
    found = search(strategy={"use": "climber", "until": 2}, run_with=with_climber, generations=6)
    assert (facts(found)["stopped_by"], history(found, "number")) == ("strategy", [1, 2])


def test_random_search_is_the_strategy_random(search):
    assert search(use="random_search")["searches"] == search(strategy="random")["searches"]


@pytest.mark.parametrize("control", ["pruning", "random"])
def test_the_controls_get_the_same_teacher_and_work(search, control):
    options = {"generations": None, "max_connections": 20, "population": 10, "teacher": "linear", "child_steps": 20}
    genetic, other = (search("amount", strategy=s, **options) for s in ("genetic", control))
    assert facts(genetic)["teacher_error"] == facts(other)["teacher_error"]
    assert history(other, "number") == history(genetic, "number")
    assert other["trainings"] > 0.9 * genetic["trainings"]


@pytest.mark.parametrize(("strategy", "rewires"), [(Pruning, False), (Genetic, True)])
def test_only_the_genetic_strategy_adds_connections(search, monkeypatch, strategy, rewires):
    ask, new = strategy.ask, []

    def watched(self, state, rng):
        genomes = ask(self, state, rng)
        new.extend((g.expressed() & (g.weights == 0)).any() for g in genomes if g.weights is not None)
        return genomes

    monkeypatch.setattr(strategy, "ask", watched)
    search(strategy=strategy.name, generations=5)
    assert (len(new), any(new)) == (24, rewires)


@pytest.mark.parametrize("cap", [1, 7, 50, 51, 150, 1000])
def test_the_ladder_falls_and_stops_on_the_cap(cap):
    sizes = Ladder(2400, 1, cap, 5000).descent
    assert cap in sizes
    assert all(lower <= higher for higher, lower in pairwise(sizes))

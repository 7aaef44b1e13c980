import numpy as np
import pytest

from evoframe import EvolvedRegressor, Fitness, default, load
from evoframe.kernels import descent
from evoframe.registry import Registry
from evoframe.search import effort, model, recipe
from tests.samples import run_one, write_table
from tests.search.records import facts, history

FRESH = {"inherit": False, "teacher": False}
PLAIN = {
    "initializer": {"use": "random", "density": 0.5},
    "mutation": "flip",
    "crossover": "one_point",
    "selection": "roulette",
    "survival": "generational",
    "activations": "sigmoid",
    "fitness": "training_error",
    "optimizer": "sgd",
    "loss": "squared_error",
    "normalizer": "z_score",
    **dict.fromkeys(["lasso", "label_smoothing", "averaging", "weight_decay", "patience"], 0),
}
WIRING = """
import evoframe
class Wiring(evoframe.Fitness):
    name = "wiring"
    log: str
    def error(self, trainings):
        wrong = sum(bool(reads) != place % 2 for place, reads in enumerate(trainings[0].topology.mask[0]))
        print(wrong, file=open(self.log, "a"), flush=True)
        return float(wrong)
@evoframe.hookimpl
def evoframe_fitnesses(): return [Wiring]
"""
TIES = """
import evoframe
class Tie(evoframe.Fitness):
    name = "tie"
    def error(self, trainings): return 0.0
@evoframe.hookimpl
def evoframe_fitnesses(): return [Tie]
"""


@pytest.mark.parametrize(("target", "metric"), [("ring", "accuracy"), ("amount", "r2")])
def test_the_defaults_learn_what_no_line_can(tmp_path, target, metric):
    models = run_one(write_table(tmp_path, target), {"evolved": {}, "linear": {}}, metrics=[metric])["models"]
    assert models["evolved"]["test"][metric]["mean"] > max(0.8, models["linear"]["test"][metric]["mean"] + 0.2)


@pytest.mark.parametrize("switches", [FRESH, {}, {"inherit": False}, {"teacher": False}], ids=str)
def test_the_plain_algorithm_learns_too(search, switches):
    assert search(**PLAIN, **switches, learning_rate=1.0, epochs=300)["test"]["accuracy"]["mean"] > 0.8


@pytest.fixture
def seek_wiring(search, tmp_path):
    """Search for one wiring of the inputs. Returns the results, and every error in the order of birth."""

    def run(**options):
        (plugin := tmp_path / "wiring.py").write_text(WIRING)
        (log := tmp_path / "errors").write_text("")
        fitness = {"use": "wiring", "penalty": 0, "log": str(log)}
        plain = {"hidden": 0, "epochs": 1, "initializer": {"use": "minimal", "density": 0.5}, "mutation": "flip"}
        found = search(**FRESH | plain | options, fitness=fitness, run_with={"plugins": [plugin]})
        return found, np.loadtxt(log)[: history(found, "trainings")[-1]]

    return run


def test_evolution_closes_in_on_a_wiring_that_random_search_does_not_find(seek_wiring):
    (_, evolved), (_, control) = (seek_wiring(use=name, generations=40) for name in ("evolved", "random_search"))
    assert evolved[:6].tolist() == control[:6].tolist()
    assert evolved.min() < control.min() / 2


def test_the_best_of_all_wins_even_if_the_population_has_lost_it(seek_wiring):
    erratic = {"survival": {"use": "generational", "elite": 0}, "mutation": {"use": "flip", "share": 0.5}}
    found, errors = seek_wiring(**erratic, generations=12)
    assert history(found, "best_cost") == [errors[:spent].min() for spent in history(found, "trainings")]
    assert facts(found)["winner"]["cost"] == errors.min() < errors[-6:].min()


def test_without_a_teacher_the_winner_is_scored_again_on_other_rows(search):
    found = search(**FRESH)
    winner = facts(found)["winner"]
    assert winner["cost"] == history(found, "best_cost")[-1] != winner["rescored_cost"]


def test_equal_genomes_train_once_and_a_space_smaller_than_the_population_ends(search):
    only_one = {"initializer": {"use": "minimal", "density": 1}, "mutation": "add_unit", "hidden": 0}
    assert history(search(**FRESH, **only_one, population=20, trainings=2), "trainings") == [2, 2, 2]


def test_ties_give_the_same_results_whatever_the_workers(search, tmp_path):
    (plugin := tmp_path / "ties.py").write_text(TIES)
    one, four = (search(fitness="tie", run_with={"plugins": [plugin], "workers": workers}) for workers in (1, 4))
    assert one == four


def test_zero_is_a_seed_and_another_gives_another_search(search):
    zero, again, other = (history(search(run_with={"seed": seed}), "mean_cost") for seed in (0, 0, 1))
    assert zero == again != other


def test_a_higher_penalty_gives_a_smaller_network(search):
    free, dear = (search(generations=10, fitness={"use": "validation_error", "penalty": p}) for p in (0, 2))
    assert dear["connections"]["mean"] < free["connections"]["mean"] / 3


def test_smallest_within_trades_error_for_size(search):
    best, small = (search(generations=8, epochs=100, **options) for options in ({}, {"smallest_within": 0.3}))
    assert small["connections"]["mean"] < best["connections"]["mean"]


@pytest.mark.parametrize(
    ("cap", "options"),
    [
        (1, {}),
        (15, {}),
        (15, {"use": "random_search"}),
        (15, {"survival": "nsga2"}),
        (15, {"strategy": "pruning"}),
        (15, FRESH),
        (15, {"max_trainings": 1}),
        (15, {"max_seconds": 1e-6}),
        (15, {"fitness": {"use": "validation_error", "penalty": 0}, "smallest_within": 0.001}),
        (90, {"ensemble": 2}),
    ],
    ids=str,
)
def test_max_connections_is_a_hard_cap(search, cap, options):
    found = search(max_connections=cap, **options)
    assert cap / 4 < found["connections"]["mean"] <= cap
    assert max(history(found, "connections")) <= cap
    assert max(point["connections"] for point in found["fits"][0]["front"]) <= cap


def test_a_cap_is_used_up_where_that_helps(search):
    found = search("amount", max_connections=17, generations=None)
    assert found["connections"]["mean"] == found["fits"][0]["front"][-1]["connections"] == 17


def test_a_longer_capped_search_begins_like_a_shorter_one(search):
    short, long = (history(search(max_connections=15, generations=count), "mean_cost") for count in (3, 6))
    assert long[:3] == short


@pytest.mark.parametrize("most", [1, 10, 50])
def test_max_trainings_ends_the_search(search, most):
    found = search(max_trainings=most, generations=100)
    assert found["searches"][0]["trainings"] == most
    assert facts(found)["stopped_by"] == "max_trainings"


def test_long_trainings_shorten_a_search_unless_generations_is_given(search, monkeypatch):
    monkeypatch.setattr(recipe, "MOST_WORK", 1.2e8)
    usual, told = search(generations=None), search(generations=8)
    assert (facts(usual)["stopped_by"], facts(told)["stopped_by"]) == ("effort", "generations")
    assert 1 < len(history(usual, "number")) < 8


def test_a_stall_ends_the_search(search):
    costs = history(search(stall=2, generations=1000), "best_cost")
    assert costs[-1] == costs[-3]
    assert all(later < earlier for earlier, later in zip(costs[:-3], costs[2:-1], strict=True))


def test_an_ensemble_counts_every_training_of_every_genome(search):
    same_size = {"initializer": {"use": "minimal", "density": 1}, "mutation": {"use": "settings", "rate": 1}}
    one, many = (search(**FRESH, **same_size, trainings=2, ensemble=count) for count in (1, 3))
    assert many["connections"]["mean"] == 6 * one["connections"]["mean"]


@pytest.mark.parametrize("options", [{}, {"use": "random_search"}, {"survival": "nsga2"}, FRESH], ids=str)
def test_every_search_returns_a_front(search, options):
    front = search("amount", generations=6, epochs=60, **options)["fits"][0]["front"]
    sizes, errors = ([point[key] for point in front] for key in ("connections", "error"))
    assert len(front) > 1
    assert (np.diff(sizes) > 0).all()
    assert (np.diff(errors) < 0).all()


def test_a_search_in_which_everything_diverges_ends_with_a_constant(search):
    found = search("amount", optimizer="sgd", learning_rate=1e9, activations="relu", mutation="flip", **FRESH)
    assert history(found, "best_cost") == [None] * 3
    assert found["connections"]["mean"] == 1


def test_candidates_train_on_a_sample_of_a_large_table_and_the_winner_on_all_rows(search, monkeypatch):
    usual, train, sizes = effort.Effort.suiting, descent.train, set()

    def watched(graph, blocks, *others):
        sizes.update(blocks.parts[:, 0, 1].tolist())
        train(graph, blocks, *others)

    search()  # The kernel is loaded with one row.
    monkeypatch.setattr(effort.Effort, "suiting", lambda *given: usual(*given)._replace(sample=50))
    monkeypatch.setattr(descent, "train", watched)
    search()
    # The teacher's four fifths of the sample; all the rows; and the lesson, most of which is made up.
    assert sorted(sizes)[:-1] == [40, 210]


def test_a_subclass_keeps_its_own_defaults_and_gets_those_that_suit_them():
    class Untaught(model.SearchModel):
        name = "untaught"
        teacher: bool = False
        fitness: Fitness = default("training_error")

    built = Untaught.model_validate({"max_connections": 10}, context=Registry().build)
    assert (built.fitness.name, built.learning_rate) == ("training_error", 0.01)


@pytest.mark.parametrize(
    ("columns", "options", "inputs"),
    [(150, {}, 7 * 150), (151, {}, 151), (151, {"max_bytes": 999}, 151), (151, {"normalizer": "bins"}, 7 * 151)],
)
def test_a_wide_table_gets_bins_only_if_they_are_asked_for(tmp_path, columns, options, inputs):
    table = np.random.default_rng(0).normal(size=(40, columns))
    quick = {"teacher": False, "hidden": 0, "population": 1, "generations": 1, "epochs": 1}
    EvolvedRegressor(options=quick | options).fit(table, table[:, 0]).save(tmp_path / "m.json")
    assert len(load(tmp_path / "m.json").preparation.names) == inputs

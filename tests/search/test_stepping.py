"""`evoframe.Search`: the engine, stepped from Python."""

import time
import warnings
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import Search, UsageError
from evoframe.training.trainer import PoolTrainer
from tests.samples import mixed_table

TABLE = mixed_table(200)
X, AMOUNT, RING = TABLE[["x", "y", "colour"]], TABLE["amount"], TABLE["ring"]
SMALL = {"population": 4, "hidden": 6, "teacher": "linear", "made_up_rows": 500, "child_steps": 40}
FRESH = {"teacher": False, "inherit": False, "population": 6, "hidden": 4, "epochs": 5}


def predictions(model):
    return model.predict(X)["prediction"].to_numpy()


def notices(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    return [str(warning.message) for warning in caught]


@pytest.fixture(scope="module")
def finished():
    return Search(X, AMOUNT, **SMALL | {"teacher": "random_forest", "crossover": "unit"}).run()


def test_stepping_looking_and_the_estimator_all_give_one_model():
    search = Search(X, AMOUNT, **SMALL, seed=3)
    while search.step():
        search.model(search.front[0]) if search.generation == 2 else search.candidates
    estimator = evoframe.EvolvedRegressor(options=SMALL, random_state=3).fit(X, AMOUNT)
    assert (search.stopped_by, search.step()) == ("generations", False)
    np.testing.assert_array_equal(predictions(search.model()), estimator.predict(X))


def test_a_search_that_goes_on_is_the_longer_search():
    options = SMALL | {"initializer": "minimal"}
    short, long = (Search(X, RING, **options, generations=count).run() for count in (12, 15))
    assert short.generation == 12
    pd.testing.assert_frame_equal(short.run(3).candidates, long.candidates)


def test_an_interrupted_step_loses_nothing(monkeypatch):
    search, whole = (Search(X, RING, **SMALL, generations=4) for _ in range(2))
    search.step()
    monkeypatch.setattr(PoolTrainer, "train", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        search.run()
    monkeypatch.undo()
    pd.testing.assert_frame_equal(search.run().candidates, whole.run().candidates)


def test_a_pause_between_steps_does_not_count_towards_max_seconds(monkeypatch):
    search, clock = Search(X, RING, **SMALL, max_seconds=1000, generations=3), time.monotonic
    search.step()
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 5000)
    assert search.run().stopped_by == "generations"


def test_every_point_of_the_front_makes_a_model(finished):
    front = finished.front
    assert np.diff([point.error for point in front]).max() < 0 < np.diff([point.connections for point in front]).min()
    smallest, largest = finished.model(front[0]), finished.model(front[-1])
    assert [model.network.connections for model in (smallest, largest)] == [front[0].connections, front[-1].connections]
    assert np.std(predictions(largest) - AMOUNT) < 0.6 * np.std(predictions(smallest) - AMOUNT)
    assert smallest.target.names == ("amount",)


def test_every_training_is_on_record_with_its_lineage(finished):
    connections, found = finished.model().network.connections, finished.candidates.set_index("id")
    assert len(found) == finished.history["trainings"].iloc[-1]
    assert found["connections"][found["winner"]].tolist() == [connections]
    first, later = found[found["generation"] == 1], found[found["generation"] > 1]
    assert set(zip(first["parents"], first["operators"], strict=True)) == {((), ("dense",))}
    assert all(
        len(c.parents) > 0 and (found["generation"][[*c.parents]] < c.generation).all() for c in later.itertuples()
    )
    assert {("cut",), ("grow", "cut"), ("unit", "grow", "cut")} <= set(later["operators"])
    assert all("unit" in c.operators for c in later.itertuples() if len(c.parents) == 2)
    assert set(first["depth"]) <= {2, 3}


def test_a_candidate_has_its_network_and_its_errors_by_row():
    search = Search(X, AMOUNT, **FRESH, fitness="training_error", patience=0, generations=2).run()
    for candidate in search.population:
        assert candidate.network.connections == candidate.connections
        assert len(candidate.row_errors) == len(X)  # With no early stopping, every row trains and judges.
        assert candidate.row_errors.mean() == pytest.approx(candidate.error, rel=1e-3)


def test_a_generation_s_own_best_can_be_worse_than_the_best_so_far():
    survival = {"use": "generational", "elite": 0}
    search = Search(X, RING, **FRESH, survival=survival, mutation={"use": "flip", "share": 0.5}, generations=8).run()
    history, lowest = search.history, search.candidates.groupby("generation")["cost"].min()
    assert history["min_cost"].tolist() == lowest.tolist() != history["best_cost"].tolist() == lowest.cummin().tolist()


def test_diversity_is_the_share_of_connections_that_genomes_do_not_share():
    search = Search(X, RING, **FRESH | {"population": 2}, generations=1).run()
    a, b = (candidate.genome.expressed() for candidate in search.population)
    assert search.history["diversity"][0] == pytest.approx((a ^ b).sum() / (a | b).sum(), abs=1e-4)


@pytest.mark.parametrize(("y", "use"), [(AMOUNT, "evolved"), (RING, "evolved"), (RING, "linear"), (AMOUNT, "mlp")])
def test_a_model_of_other_rows_seeds_a_search_with_what_it_has_learnt(y, use):
    options = {"use": use, "normalizer": "z_score"} | {"evolved": SMALL, "mlp": {"hidden": [5]}, "linear": {}}[use]
    kind = evoframe.EvolvedRegressor if y is AMOUNT else evoframe.EvolvedClassifier
    model = kind(options=options, random_state=0).fit(X[:120], y[:120]).model_
    still = {"learning_rate": 1e-12, "generations": 1, "normalizer": "min_max", "teacher": False, "hidden": 6}
    search = Search(X, y, start=[model], **still)
    search.step()
    assert search.candidates["operators"][0] == ("start",)
    numbers = (found.predict(X).iloc[:, -1] for found in (search.model(search.population[0]), model))
    np.testing.assert_allclose(*numbers, rtol=1e-4, atol=1e-4)


def test_map_elites_keeps_the_best_of_each_cell():
    search = Search(X, AMOUNT, **SMALL, strategy="map_elites", generations=10).run()
    found = search.candidates
    best = found.groupby([np.log2(found["connections"]).astype(int), "depth"])["error"].idxmin()
    assert sorted(best) == found.index[found["kept"]].tolist() == sorted(elite.id for elite in search.kept)
    assert search.history["figure_cells"].iloc[-1] == len(best) > 3


def test_a_change_by_the_strategy_is_put_down_to_it():
    class Shake(evoframe.Strategy):
        name = "shake"

        def ask(self, search, rng):
            return [search.best.genome.replace(learning_rate=0.02)] if search.best else search.draw(1)

    found = Search(X, RING, **SMALL, strategy=Shake(), generations=2).run().candidates
    assert (found["parents"][1], found["operators"][1]) == ((0,), ("shake",))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"patience": 3}, ["`patience` has no effect under a teacher."]),
        ({"patience": 10, "mutation": "default"}, []),
        ({"restarts": 3}, ["`restarts` has no effect where the winner keeps its weights."]),
        ({"strategy": "pruning", "mutation": "flip"}, ['`mutation` has no effect under the strategy "pruning".']),
        ({"teacher": False, "made_up_rows": None}, ["`child_steps` has no effect without a teacher."]),
    ],
    ids=str,
)
def test_an_option_without_effect_gives_one_notice(options, expected):
    assert notices(lambda: Search(X, RING, **SMALL | {"epochs": 5} | options).run().model()) == expected


def test_a_fitness_of_real_rows_says_how_many_it_holds_out():
    [notice] = notices(lambda: Search(X, RING, **SMALL, fitness="validation_error"))
    assert "holds out 38% of its rows" in notice


@pytest.mark.parametrize("limit", [{"max_connections": 12}, {"ensemble": 2}], ids=str)
def test_naming_the_default_fitness_changes_nothing(limit):
    def costs(**named):
        return Search(X, RING, **SMALL, **limit, **named, generations=1).run().candidates["cost"].tolist()

    assert costs() == costs(fitness="expected_error") != costs(fitness={"use": "expected_error", "penalty": 0.03})


def test_the_estimators_front_is_made_of_fitted_estimators():
    fitted = evoframe.EvolvedClassifier(options=SMALL | {"teacher": "random_forest"}, random_state=0).fit(X, RING)
    front = fitted.front_
    assert front["connections"].tolist() == [point.model_.network.connections for point in front["estimator"]]
    assert front["estimator"].iloc[0].score(X, RING) < 0.8 < front["estimator"].iloc[-1].score(X, RING)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Search(X, RING, populaton=3), 'Did you mean "population"'),
        (lambda _: Search(X, RING, task="ranking"), "classification"),
        (lambda _: Search(X, RING, use="mlp"), "a model that searches"),
        (lambda _: Search(X, RING, start=["model.json"]), "`start` takes models"),
        (lambda done: Search(X, RING, start=done.model()), "other classes"),
        (lambda done: Search(X[["x"]], AMOUNT, start=done.model()), 'column "y"'),
        (lambda _: Search(X, RING, **SMALL).model(), "no candidate yet"),
        (lambda done: Search(X, AMOUNT, **SMALL).run(1).model(done.front[0]), "a candidate of this search"),
        (lambda done: done.run(0), "whole number from 1"),
    ],
)
def test_a_mistake_is_named(finished, call, message):
    with pytest.raises(UsageError, match=message):
        call(finished)

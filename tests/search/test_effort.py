"""Work goes only where it gains: to the teacher's helpful members, and to the rungs that can hold the winner."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from evoframe import Search
from evoframe.api import RowFacts, Rows
from evoframe.search.pace import Pace, Point
from evoframe.search.schedules import Ladder
from evoframe.search.teacher.ensemble import fit_ensemble
from evoframe.search.teacher.mixture import Fitted
from evoframe.search.teacher.trials import OnTrial
from evoframe.training.context import ModelContext
from evoframe.training.resources import NoJournal, Resources
from evoframe_plugins.splitters import KFold
from tests.samples import mixed_table


@dataclass(eq=False)
class Reader:
    """A member that answers with some of the inputs."""

    places: list
    calls: list = field(default_factory=list)

    def fit(self, rows, splits, context):
        self.calls.append(len(splits))
        return Fitted.averaging([lambda inputs: inputs[:, self.places]] * len(splits), rows, splits)


def ensemble_of(members, inputs, targets, classes=(), seconds=None):
    task, count = "classification" if classes else "regression", len(inputs)
    rows = Rows(task, inputs, targets, np.ones(count), classes, (), (), (), RowFacts(count))
    with Resources(2, NoJournal()) as resources:
        context = ModelContext("seed", KFold(), resources, print)
        ensemble = fit_ensemble(members, rows, context.splits(rows, 5), seconds, context)
        return ensemble.predict(inputs), ensemble.error


@pytest.mark.parametrize("seconds", [None, 1000])
@pytest.mark.parametrize(("count", "passes", "fails"), [(2000, [1, 4], [1]), (1000, [2, 3], [2]), (400, [5], [5])])
def test_only_a_member_that_lowers_the_error_is_fitted_on_all_splits(count, passes, fails, seconds):
    misses = np.random.default_rng(0).normal(size=(count, 2))
    sure, helpful, copy, worse = Reader([0]), Reader([1]), Reader([1]), Reader([2])
    members = [sure, *map(OnTrial, (worse, helpful, copy))]
    _, error = ensemble_of(members, np.c_[misses, 3 * misses[:, 0]], np.zeros((count, 1)), seconds=seconds)
    assert (sure.calls, helpful.calls, copy.calls, worse.calls) == ([5], passes, fails, fails)
    assert error == pytest.approx(0.5, rel=0.15)


def test_probabilities_are_joined_as_log_odds():
    inputs, labels = np.tile([0.5, 0.5, 0.1, 0.9], (1000, 1)), np.arange(1000) % 10 < 7
    answers, _ = ensemble_of([Reader([0, 1]), Reader([2, 3])], inputs, np.c_[~labels, labels] * 1.0, ("no", "yes"))
    assert answers[0] == pytest.approx([0.25, 0.75], abs=0.01)  # the odds 1 and 9, in equal shares, give 3


@pytest.mark.parametrize(
    ("errors", "genomes"),
    [([], 3), ([1], 2), ([1, 1, 1], 2), ([1, 1, 1.01], 6), ([1, 1, 1.01, 1.1], 2), ([1] * 50, 6)],
    ids=["first", "top", "level", "bend", "past the best", "rounds"],
)
def test_the_whole_population_goes_where_the_error_begins_to_rise(errors, genomes):
    ladder = Ladder(400, 1, None, 1000)
    sizes = [1000, *ladder.descent, *[100] * 50]
    leaders = [Point(size, error * size**0.04) for size, error in zip(sizes, errors, strict=False)]
    assert Pace(ladder, 6, 0.04).genomes(leaders, min(leaders, key=lambda p: p.cost, default=None)) == genomes


def test_under_a_cap_it_goes_to_the_rungs_near_the_cap():
    pace, point = Pace(Ladder(400, 1, 100, 1000), 6, 0.005), Point(100, 1.0)
    genomes = {size: pace.genomes([point] * n, point) for n, size in enumerate(pace.ladder.descent, 1) if size >= 100}
    assert genomes == {400: 2, 300: 2, 225: 6, 168: 6, 126: 6, 100: 6}


@pytest.mark.parametrize(
    ("options", "counts"), [({}, {2, 3, 6}), ({"population": 3}, {3}), ({"generations": 4}, {6})], ids=str
)
def test_a_search_hurries_only_if_its_effort_is_left_open(options, counts):
    table = mixed_table(100)
    search = Search(table[["x", "noise"]], table["y"], teacher="linear", hidden=2, child_steps=20, **options)
    assert {len(search.population) for _ in iter(search.step, False)} == counts

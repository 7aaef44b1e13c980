import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoframe.api import RowFacts, UsageError
from evoframe.config.plan import Plan
from evoframe.pipeline.run import read_and_split
from evoframe_plugins.splitters import Holdout, KFold, ThreePartition
from tests.samples import write_table

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "x": RNG.normal(size=60).round(4),
        "patient": RNG.permutation(np.arange(60) % 12),
        "day": RNG.permutation(pd.date_range("2024-01-01", periods=20).repeat(3)),
        "site": np.tile(["north", "south", "east", "west"], 15),
        "y": np.repeat(["a", "b"], [48, 12]),
    }
)


@pytest.fixture
def set_up(tmp_path):
    def arranged(splitter, table=TABLE, seed=0):
        experiment = {"data": write_table(tmp_path, "y", table), "splitter": splitter, "models": {"majority": {}}}
        return read_and_split(Plan({"seed": seed, "experiments": {"a": experiment}}))[0]

    return arranged


def folds_of(setup):
    return [fold for _, fold in setup.folds]


def inner_splits(setup):
    """Those of the last fold, as positions in the table."""
    rows = folds_of(setup)[-1].search
    splits = setup.options.splitter.inner(setup.data.facts.take(rows), 4, np.random.default_rng(0))
    assert len(splits) == 4
    return [(rows[train], rows[held]) for train, held in splits]


@given(st.lists(st.integers(1, 40), min_size=2, max_size=5), st.integers(2, 12))
def test_kfold_tests_each_row_once_and_shares_each_class_evenly(sizes, k):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    folds = KFold(k=min(k, len(labels))).split(RowFacts(len(labels), labels), np.random.default_rng(0))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(labels)))
    assert all(sorted([*fold.train, *fold.test]) == list(range(len(labels))) for fold in folds)
    counts = np.array([np.bincount(labels[fold.test], minlength=len(sizes)) for fold in folds])
    assert np.ptp(counts.sum(1)) <= 1
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize(("share", "tested"), [(0.25, [12, 3]), (0.5, [24, 6]), (0.001, [1, 0]), (0.999, [47, 12])])
def test_holdout_tests_a_share_of_each_class(share, tested):
    labels = np.repeat([0, 1], [48, 12])
    (fold,) = Holdout(test=share).split(RowFacts(60, labels), np.random.default_rng(0))
    assert np.bincount(labels[fold.test], minlength=2).tolist() == tested


def test_three_partition_rotates_three_equal_parts():
    folds = ThreePartition().split(RowFacts(100), np.random.default_rng(0))
    parts = {fold.rotation: fold.search.tolist() for fold in folds}
    assert sorted(map(len, parts.values())) == [33, 33, 34]
    assert sorted(row for part in parts.values() for row in part) == list(range(100))
    names = [fold.rotation + fold.orientation for fold in folds]
    assert names == ["AB>C", "AC>B", "BA>C", "BC>A", "CA>B", "CB>A"]
    for fold, (_, train, _, test) in zip(folds, names, strict=True):
        assert (fold.train.tolist(), fold.test.tolist()) == (parts[train], parts[test])


@pytest.mark.parametrize("splitter", ["holdout", "kfold", "three_partition", {"use": "grouped", "column": "patient"}])
def test_rows_are_shuffled_by_the_seed(set_up, splitter):
    first, again, other = (folds_of(set_up(splitter, seed=seed))[0].test.tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_groups_are_never_parted_inside_or_outside(set_up):
    setup = set_up({"use": "grouped", "column": "patient"})
    assert sorted(np.concatenate([fold.test for fold in folds_of(setup)])) == list(range(60))
    for train, held in [*((fold.train, fold.test) for fold in folds_of(setup)), *inner_splits(setup)]:
        assert not set(TABLE.patient[train]) & set(TABLE.patient[held])
    assert "patient" not in [column.name for column in setup.data.dataset.inputs]


@pytest.mark.parametrize("column", ["day", None])
def test_time_series_learns_only_from_the_past(set_up, column):
    setup, time = set_up({"use": "time_series", "k": 4, "column": column}), TABLE.day if column else TABLE.index
    assert [(len(fold.train), len(fold.test)) for fold in folds_of(setup)] == [(12, 12), (24, 12), (36, 12), (48, 12)]
    for train, held in [*((fold.train, fold.test) for fold in folds_of(setup)), *inner_splits(setup)]:
        assert time[train].max() < time[held].min()


def test_predefined_tests_each_value_once(set_up):
    folds = folds_of(set_up({"use": "predefined", "column": "site"}))
    assert [set(TABLE.site[fold.test]) for fold in folds] == [{"east"}, {"north"}, {"south"}, {"west"}]


@pytest.mark.parametrize(
    ("cells", "test"),
    [
        (["a", "b"], "b"),
        ([1, 2], 2),
        ([1, 2], "2"),
        ([0.5, 2.0], 2.0),
        ([False, True], True),
        (["2024-01-01", "2024-02-01"], "2024-02-01"),
    ],
)
def test_predefined_tests_only_the_value_named(set_up, cells, test):
    (fold,) = folds_of(set_up({"use": "predefined", "column": "part", "test": test}, TABLE.assign(part=cells * 30)))
    assert fold.test.tolist() == list(range(1, 60, 2))


@pytest.mark.parametrize(
    ("splitter", "words"),
    [
        (
            {"use": "grouped", "column": "site"},
            "5 parts cannot be cut from 4 groups of rows that must stay together. Ask for fewer folds.",
        ),
        ({"use": "grouped", "column": "gappy"}, "30 rows have a gap"),
        ({"use": "grouped", "column": "y"}, "is also the splitter's column"),
        ({"use": "time_series", "column": "site"}, "gives no order"),
        ({"use": "time_series", "column": "day", "k": 20}, "20 folds need 21 moments in time, but there are 20"),
        ({"use": "predefined", "column": "site", "test": "up"}, "are east, north, south, west"),
        ({"use": "predefined", "column": "same"}, "has one value"),
    ],
)
def test_an_impossible_split_is_refused_before_any_training(set_up, splitter, words):
    with pytest.raises(UsageError, match=words):
        set_up(splitter, TABLE.assign(gappy=["p", None] * 30, same=1))


@pytest.mark.parametrize(
    "use", [{"use": "holdout"}, {"use": "three_partition"}, {"use": "grouped", "column": "patient"}]
)
def test_copies_stay_together_inside_and_outside(set_up, use):
    twice = pd.concat([TABLE, TABLE.assign(patient=TABLE.patient + 100 * ("column" in use))], ignore_index=True)
    assert any("test rows are copies" in notice for notice in set_up(use | {"duplicates": "apart"}, twice).notices)
    setup = set_up(use, twice)
    assert not any("flatters" in notice for notice in setup.notices)
    for train, held in [*((fold.train, fold.test) for fold in folds_of(setup)), *inner_splits(setup)]:
        assert not set(train % 60) & set(held % 60)


def test_copies_stay_together_inside_predefined_folds(set_up):
    for train, held in inner_splits(set_up({"use": "predefined", "column": "site"}, pd.concat([TABLE] * 2))):
        assert not set(train % 60) & set(held % 60)


def test_together_joins_equal_inputs_whatever_their_targets(set_up):
    table = pd.concat([TABLE, TABLE.assign(y="c")])
    for fold in folds_of(set_up({"use": "kfold", "duplicates": "together"}, table)):
        assert not set(fold.train % 60) & set(fold.test % 60)

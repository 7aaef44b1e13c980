import numpy as np
import pandas as pd
import pytest

from evoframe import EvolvedClassifier, EvolvedRegressor
from evoframe.api import UsageError
from evoframe.config.plan import Plan
from evoframe.pipeline.run import read_and_split
from evoframe.training.context import ModelContext
from tests.samples import write_table

RNG = np.random.default_rng(0)
X, NOISE, EXACT = RNG.normal(size=(3, 200))
AMOUNT, COUNT = (50 + 20 * EXACT).round(2), RNG.integers(1, 100, 200)
TWO, FOUR, GAPS = RNG.random(200) < 0.3, RNG.integers(0, 4, 200), RNG.random(200) < 0.3
RESTATED = {
    "copy": (AMOUNT, AMOUNT),
    "copy with gaps": (np.where(GAPS, np.nan, AMOUNT), AMOUNT),
    "copy that is mostly gaps": (np.where(GAPS, AMOUNT, np.nan), AMOUNT),
    "rescaled": (3 - EXACT / 7, EXACT),
    "rescaled and rounded": ((1.8 * AMOUNT + 32).round(1), AMOUNT),
    "rescaled down and rounded": ((AMOUNT / 1.609).round(2), AMOUNT),
    "the target is rounded": (AMOUNT, (AMOUNT * 1.19).round(2)),
    "both are rounded": ((1.8 * EXACT + 32).round(3), EXACT.round(3)),
    "two labels": (np.where(TWO, "gone", "here"), TWO),
    "four labels": (np.array([*"dacb"])[FOUR], FOUR),
    "codes with gaps": (np.where(GAPS, np.nan, np.array([7, 2, 90, 4])[FOUR]), FOUR),
    "a class as a gap": (np.array(["", *"abc"])[FOUR], FOUR),
    "gaps in numbers": (np.where(TWO, np.nan, NOISE), TWO),
    "gaps in dates": (np.where(TWO, pd.date_range("2023", periods=200)[COUNT].astype(str), ""), TWO),
    "gaps where the amount is 0": (np.where(TWO, NOISE, np.nan), TWO * AMOUNT),
}
LAWS = {
    "noise of a billionth": (EXACT, 3 * EXACT + 1e-9 * NOISE),
    "whole numbers": (COUNT, (3 * COUNT + 0.1 * NOISE).round(2)),
    "noise near the rounding": (AMOUNT, (3 * AMOUNT + 0.005 * NOISE).round(2)),
    "steady in time": (pd.date_range("2023", periods=200)[COUNT], 500 - 2.5 * COUNT),
    "a curve": (EXACT, np.exp(EXACT)),
    "a threshold": (EXACT, EXACT > 0),
    "a rule on categories": (np.array([*"abcd"])[FOUR], FOUR > 1),
}


@pytest.fixture
def set_up(tmp_path):
    def arranged(column, target, **options):
        data = write_table(tmp_path, "y", pd.DataFrame({"x": X, "given": column, "y": target})) | options
        return read_and_split(Plan({"experiments": {"a": {"data": data, "models": {"linear": {}}}}}))[0]

    return arranged


@pytest.mark.parametrize("pair", RESTATED.values(), ids=RESTATED)
def test_a_column_that_restates_the_target_stops_a_run(set_up, pair):
    with pytest.raises(UsageError, match=r'(?s)column "given".*drop = \["given"\].*keep = \["given"\]'):
        set_up(*pair)


@pytest.mark.parametrize(("option", "inputs"), [("drop", ["x"]), ("keep", ["x", "given"])])
def test_the_user_settles_it_by_name(set_up, option, inputs):
    setup = set_up(*RESTATED["two labels"], **{option: "given"})
    assert [column.name for column in setup.data.dataset.inputs] == inputs
    assert not any("given away" in notice for notice in setup.notices)
    with pytest.raises(UsageError, match='Did you mean "given"'):
        set_up(*RESTATED["two labels"], **{option: "givn"})


@pytest.mark.parametrize("pair", LAWS.values(), ids=LAWS)
def test_a_law_only_earns_a_warning(set_up, pair):
    assert any('given away by column "given"' in notice for notice in set_up(*pair).notices)


def test_a_line_through_the_only_input_is_a_law(set_up):
    assert any("given away" in notice for notice in set_up(*RESTATED["rescaled"], drop="x").notices)


@pytest.mark.parametrize(
    ("estimator", "leak"), [(EvolvedClassifier, "gaps in numbers"), (EvolvedRegressor, "copy that is mostly gaps")]
)
def test_estimators_warn(estimator, leak):
    column, target = RESTATED[leak]
    with pytest.warns(UserWarning, match='given away by column "given"'):
        estimator(options={"use": "linear"}).fit(pd.DataFrame({"x": X, "given": column}), target)


@pytest.mark.parametrize(("estimator", "target"), [(EvolvedClassifier, TWO), (EvolvedRegressor, AMOUNT)])
def test_estimators_keep_groups_and_copies_together(monkeypatch, estimator, target):
    made, splits = [], ModelContext.splits
    monkeypatch.setattr(ModelContext, "splits", lambda *given: made.extend(found := splits(*given)) or found)
    rows = np.r_[:200, :50]
    groups, weights = np.r_[:200, 200:250] // 5, np.arange(250) != 60
    model = estimator(options={"use": "mlp", "epochs": 2, "patience": 1})
    model.fit(X[rows, None], target[rows], weights, [f"g{group}" for group in groups])
    assert made
    for train, held in made:
        assert not any(set(labels[weights][train]) & set(labels[weights][held]) for labels in (rows, groups))
    for wrong, words in ((groups[1:], "each of 250 rows"), (np.where(rows == 99, None, groups), "gap in 1 of")):
        with pytest.raises(UsageError, match=words):
            model.fit(X[rows, None], target[rows], groups=wrong)

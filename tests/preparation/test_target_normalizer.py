"""Regression targets can be scaled to [0, 1], wherever a model is built."""

import numpy as np
import pytest

import evoframe
from evoframe.frames import dataset_of, quantity_targets
from evoframe.preparation.target import Target
from tests.samples import mixed_table, write_table

TABLE = mixed_table(60)


@pytest.mark.parametrize("link", [None, "identity", "log"])
@pytest.mark.parametrize("values", [[0, 1, 2, 3, 400], [0, 1e-300, 4e-300], [0, 1e300, 4e300]])
def test_the_targets_span_zero_to_one_and_come_back(values, link):
    actual = np.array(values, float)[:, None]
    dataset = dataset_of(TABLE[["x"]][: len(values)], "regression", quantity_targets(actual)[0], None)
    target = Target.fit(dataset, np.arange(len(values)), None, link, "min_max")
    desired = target.encode(actual)
    assert desired == pytest.approx(actual / actual.max())
    outputs = np.log(desired[1:]) if link == "log" else desired[1:]
    assert target.decode(outputs)[0] == pytest.approx(actual[1:], rel=1e-5, abs=0)


def ends(model):
    return model.target.scales[0].apply(TABLE.amount.agg(["min", "max"]).to_numpy())


def test_a_model_overrides_its_experiment_and_the_journal_tells_them_apart(tmp_path, no_report):
    models = {"linear": {}, "own": {"use": "linear", "target_normalizer": "z_score"}}
    data = write_table(tmp_path, "amount", TABLE[["x", "y", "amount"]])
    experiment = {"data": data, "splitter": "holdout", "models": models}
    evoframe.run({"experiments": {"one": experiment}}, out=tmp_path / "run")
    run = evoframe.run({"experiments": {"one": experiment | {"target_normalizer": "min_max"}}}, out=tmp_path / "run")
    scaled, own = run.model("one", "linear"), run.model("one", "own")
    assert ends(scaled) == pytest.approx([0, 1])
    assert ends(own)[0] < -1
    assert scaled.predict(TABLE).prediction.tolist() == pytest.approx(own.predict(TABLE).prediction.tolist(), rel=1e-5)


def test_estimators_and_searches_take_it():
    X, y = TABLE[["x", "y"]], TABLE.amount
    options = {"target_normalizer": "min_max", "hidden": 2, "epochs": 2}
    small = {"teacher": False, "population": 2, "generations": 1}
    assert ends(evoframe.EvolvedRegressor(options=options, **small).fit(X, y).model_) == pytest.approx([0, 1])
    assert ends(evoframe.Search(X, y, **options, **small).run().model()) == pytest.approx([0, 1])
    with pytest.raises(evoframe.UsageError, match=r"(?s)target_normalizer.*min_max"):
        evoframe.Search(X, y, target_normalizer="robust")

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedClassifier
from tests.samples import mixed_table, write_table


def test_the_probabilities_of_a_rare_class_add_up_to_its_count():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(9000, 2)), columns=["a", "b"])
    chances = 1 / (1 + np.exp(4 - 2 * X.a))
    y = rng.random(len(X)) < chances
    fitted = EvolvedClassifier(population=3, generations=2, options={"hidden": 4}, random_state=0).fit(
        X[:1500], y[:1500]
    )
    found = fitted.predict_proba(X[1500:])[:, 1]
    assert found.sum() == pytest.approx(y[1500:].sum(), rel=0.15)
    assert np.abs(found - chances[1500:]).mean() < 0.02


@pytest.mark.filterwarnings("ignore:.*`class_weight` bends")
@pytest.mark.parametrize(("class_weight", "is_bent"), [("balanced", True), ({"yes": 3}, True), ({"yes": 1}, False)])
def test_a_run_and_its_model_say_when_class_weights_bend_them(class_weight, is_bent, command, tmp_path):
    experiment = {"data": write_table(tmp_path), "models": {"linear": {"class_weight": class_weight}}}
    results = evoframe.run({"experiments": {"one": experiment | {"splitter": "holdout"}}})
    assert ("bends" in str(results.to_dict()["experiments"]["one"]["models"]["linear"]["notices"])) == is_bent
    assert ("bends" in command("predict", results.folder / "models/one/linear.json", "table.csv").err) == is_bent


def test_python_warns_whoever_gets_bent_probabilities(tmp_path):
    table = mixed_table()
    fitted = EvolvedClassifier(class_weight="balanced", options={"use": "linear"}).fit(table[["x"]], table.ring)
    fitted.save(tmp_path / "m.json")
    for predict in (fitted.predict_proba, evoframe.load(tmp_path / "m.json").predict):
        with pytest.warns(UserWarning, match="`class_weight` bends the probabilities"):
            predict(table[["x"]])

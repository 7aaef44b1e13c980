import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import evoframe
from evoframe import EvolvedClassifier, EvolvedRegressor, UsageError
from tests.samples import mixed_table

TABLE = mixed_table()
X = TABLE[["x", "y", "noise", "colour"]]


def quick(kind, **parameters):
    """The built-in teacher would take three quarters of the time, so it is asked for only where it matters."""
    small = {"population": 4, "generations": 1, "trainings": 2, "options": {"epochs": 100, "hidden": 8}}
    return kind(**small | {"teacher": "linear", "random_state": 0} | parameters)


def unequal_by_chance(_):
    return {
        f"check_sample_weight_equivalence_on_{form}_data": "Repeated rows draw other random numbers than weights do."
        for form in ("dense", "sparse")
    }


@parametrize_with_checks([quick(EvolvedClassifier), quick(EvolvedRegressor)], expected_failed_checks=unequal_by_chance)
def test_scikit_learns_checks(estimator, check):
    has_odd_rows = any(word in check.func.__name__ for word in ("1sample", "1feature", "one_label"))
    check(clone(estimator).set_params(teacher=True) if has_odd_rows else estimator)


@pytest.mark.parametrize("kind", [EvolvedClassifier, EvolvedRegressor])
def test_columns_must_keep_their_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, quick(kind))


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_nominal_columns_are_learnt(dtype):
    rows, red = X.astype({"colour": dtype}), np.where(X["colour"] == "red", "red", "other")
    assert cross_val_score(quick(EvolvedClassifier), rows, red, cv=2, error_score="raise").min() > 0.9


def test_in_a_pipeline_under_a_grid_search():
    scale = make_column_transformer((StandardScaler(), ["x"]), remainder="passthrough").set_output(transform="pandas")
    grid = {"evolvedregressor__max_connections": [1, 200]}
    search = GridSearchCV(make_pipeline(scale, quick(EvolvedRegressor)), grid, cv=2, error_score="raise")
    search.fit(X, 3 * X["x"] + 5 * (X["colour"] == "red"))
    assert search.best_params_ == {"evolvedregressor__max_connections": 200}
    assert search.best_score_ > 0.7


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1, 7], ["007", "NA"]])
def test_labels_keep_their_type(labels):
    y = np.array(labels)[(X["x"] > 0).astype(int)]
    predicted = quick(EvolvedClassifier).fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert set(predicted) == set(labels)


def test_the_seed_decides_and_the_threads_do_not():
    def probabilities(**parameters):
        return quick(EvolvedClassifier, teacher=True, **parameters).fit(X, TABLE["ring"]).predict_proba(X)

    assert np.array_equal(probabilities(), probabilities(n_jobs=2))
    assert not np.array_equal(probabilities(), probabilities(random_state=1))


def test_class_weights_raise_a_class():
    def found(class_weight):
        estimator = quick(EvolvedClassifier, teacher=True, class_weight=class_weight)
        return estimator.fit(X[["noise"]], X["x"] > 1).predict(X[["noise"]])

    assert found({True: 50, False: 1}).mean() > 0.5 > found(None).mean()


@pytest.mark.parametrize("teacher", [True, False])
def test_a_class_of_no_weight_is_never_predicted(teacher):
    y = (X["x"] > 0).astype(int)
    assert quick(EvolvedClassifier, class_weight={0: 0, 1: 1}, teacher=teacher).fit(X, y).predict(X).all()
    with pytest.raises(UsageError, match="0 for every class"):
        quick(EvolvedClassifier, class_weight={0: 0, 1: 0}).fit(X, y)


def test_joblibs_setting_stands_in_for_n_jobs():
    assert EvolvedRegressor()._workers() == 1
    with joblib.parallel_config(n_jobs=3):
        assert (EvolvedRegressor()._workers(), EvolvedRegressor(n_jobs=2)._workers()) == (3, 2)


def test_a_saved_estimator_predicts_the_same(tmp_path):
    rows = X.assign(day=[f"{place % 28 + 1}/03/2024" for place in range(len(X))])
    fitted = quick(EvolvedClassifier).fit(rows, TABLE["ring"])
    new = rows.head(3).assign(colour=["violet", None, "red"])  # whose dates could have the month first
    fitted.save(tmp_path / "m.json")
    loaded = evoframe.load(tmp_path / "m.json").predict(new)
    assert np.array_equal(loaded.iloc[:, 1:], fitted.predict_proba(new))
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(new), loaded.iloc[:, 1:])


def test_free_text_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match='Left out as free text or identifiers: column "name"'):
        quick(EvolvedRegressor).fit(X.assign(name=[f"row {chr(256 + n)}" for n in range(len(X))]), TABLE["amount"])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"population": 0}, "population"),
        ({"options": {"selection": "tornament"}}, 'Did you mean "tournament"'),
        ({"options": {"population": 3}}, "both as a parameter and in `options`"),
        ({"n_jobs": 0}, "`n_jobs` must be"),
    ],
)
def test_wrong_parameters_are_named(parameters, message):
    with pytest.raises(UsageError, match=message):
        quick(EvolvedRegressor, **parameters).fit(X, TABLE["amount"])


def test_several_targets():
    predicted = quick(EvolvedRegressor).fit(X, pd.DataFrame({"a": X["x"], "b": 1000 + X["y"]})).predict(X)
    assert predicted.mean(0) == pytest.approx([0, 1000], abs=0.5)

"""Targets that are never negative: the floor, exposures, and the metrics for them."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evoframe
from evoframe import EvolvedRegressor, Outcome, UsageError
from evoframe_plugins.metrics.amounts import GammaDeviance, Gini, Pinball, PoissonDeviance, TweedieDeviance
from tests.samples import write_table

LINEAR = {"use": "linear"}


def claims(rows, seed=0):
    rng = np.random.default_rng(seed)
    age, years = rng.uniform(0, 2, rows).round(2), rng.uniform(0.1, 3, rows).round(2)
    return pd.DataFrame({"age": age, "years": years, "claims": rng.poisson(years * np.exp(1 - 1.5 * age))})


def run(folder, table, models, **settings):
    data = write_table(folder, "claims", table) | {"exposure": "years"}
    experiment = {"data": data, "models": models, "splitter": "holdout", **settings}
    return evoframe.run({"experiments": {"one": experiment}}, workers=1)


@pytest.mark.parametrize(
    ("options", "least", "floored"), [({}, 0, True), ({"floor": False}, 0, False), ({}, -1, False)]
)
def test_nothing_is_predicted_below_zero_if_no_target_is(options, least, floored):
    table, far = claims(200), pd.DataFrame({"age": [1.9, 5.0]})
    model = EvolvedRegressor(interval_folds=2, options=LINEAR | options).fit(table[["age"]], table.claims + least)
    assert (model.predict(far)[1] == 0) == floored
    assert (model.predict_interval(far)[0] == 0).all() == floored


def test_the_exposure_multiplies_every_models_predictions(tmp_path):
    table, new = claims(800), claims(300, seed=1)
    models = {"mean": {}, "linear": {}, "mlp": {"loss": "poisson", "hidden": 2}}
    results = run(tmp_path, table, models, metrics=["poisson_deviance", "gini"])
    for label in models:
        model = results.model("one", label)
        predicted = model.predict(new).prediction
        assert model.predict(new.assign(years=2 * new.years)).prediction.tolist() == pytest.approx(2 * predicted)
        assert model.predict(table).prediction.sum() == pytest.approx(table.claims.sum(), rel=0.03)
    assert np.median(abs(predicted / (new.years * np.exp(1 - 1.5 * new.age)) - 1)) < 0.15
    found = results.to_dict()["experiments"]["one"]["models"]
    assert found["mean"]["test"]["gini"]["mean"] == pytest.approx(0, abs=1e-9)
    assert [found[label]["verdict"]["beats_mean"] for label in ("mean", "mlp")] == [False, True]
    assert [found[label]["verdict"]["beats_guess"] for label in ("mean", "mlp")] == [False, True]
    tested = results.predictions("one").query("model == 'mlp'")
    assert found["mlp"]["test"]["poisson_deviance"]["mean"] == pytest.approx(
        metrics.mean_poisson_deviance(tested.actual, tested.prediction), rel=1e-4
    )
    with pytest.raises(UsageError, match='the exposure "years" is missing'):
        model.predict(new.assign(years=new.years.mask(new.index == 3)))
    with pytest.raises(UsageError, match="years"):
        model.predict(new[["age"]])
    assert model.lowered().columns.keys() == {"age", "years"}


@pytest.mark.parametrize(("years", "message"), [(-1, "is negative in line 2"), (None, "is missing in line 2")])
def test_an_exposure_must_be_known(years, message, tmp_path):
    (table := claims(30)).loc[0, "years"] = years
    with pytest.raises(UsageError, match=message):
        run(tmp_path, table, {"mean": {}})


def test_rows_of_no_exposure_are_left_out(tmp_path):
    (table := claims(60)).loc[:2, "years"] = 0
    assert "Left out 3 rows of exposure 0" in str(run(tmp_path, table, {"mean": {}}, final=False).to_dict())


def test_a_loss_is_tried_on_the_targets_before_any_training(tmp_path):
    with pytest.raises(
        UsageError, match=r"models\.mlp\.loss\s+the loss .gamma. is not a finite number for a target of 0"
    ):
        run(tmp_path, claims(30), {"mlp": {"loss": "gamma"}})


def test_the_log_link_refuses_a_negative_target():
    with pytest.raises(UsageError, match="goes down to -1"):
        EvolvedRegressor(loss="poisson").fit(claims(30)[["age"]], claims(30).claims - 1)


def test_the_metrics_are_scikit_learns():
    actual, predicted, weights = np.random.default_rng(0).gamma(2, 1, (3, 50))
    for metric, reference, options in [
        (PoissonDeviance(), metrics.mean_poisson_deviance, {}),
        (GammaDeviance(), metrics.mean_gamma_deviance, {}),
        (TweedieDeviance(power=1.3), metrics.mean_tweedie_deviance, {"power": 1.3}),
        (Pinball(level=0.8), metrics.mean_pinball_loss, {"alpha": 0.8}),
    ]:
        found = metric.score(Outcome(actual[:, None], predicted[:, None], weights=weights))
        assert found == pytest.approx(reference(actual, predicted, sample_weight=weights, **options))
    # For a target of 0 and 1, the Gini index is twice the area under the ROC curve, less 1.
    hits, ranks = (actual + predicted > 4).astype(float), predicted.round()
    found = Gini().score(Outcome(hits[:, None], ranks[:, None], weights=weights))
    assert found == pytest.approx(2 * metrics.roc_auc_score(hits, ranks, sample_weight=weights) - 1)
    assert GammaDeviance().score(Outcome(hits[:, None], predicted[:, None])) is None

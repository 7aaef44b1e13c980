"""Every export follows a level's number, the steps and the parts of a date."""

import numpy as np
import pandas as pd
import pytest

from evoframe import EvolvedRegressor
from tests.exporters.runtimes import STRICT, assert_same, through_c, through_onnx, tool
from tests.exporters.test_integers import write, x_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def learnt():
    rng, times = np.random.default_rng(0), pd.date_range("2020-01-01", periods=1500, freq="11h")
    codes, load, heat = rng.integers(300, size=1500), rng.uniform(0, 4, size=1500), rng.normal(size=1500)
    table = pd.DataFrame({"at": times, "item": [f"n{code}" for code in codes], "load": load, "heat": heat})
    y = rng.normal(size=300)[codes] + load + 3 * (heat > 0.2) + heat**2
    y += 2 * (times.day_of_week >= 5) + 3 * (times.hour >= 9) + np.cos(times.day_of_year / 58.13)
    table.loc[::97, "at"] = pd.NaT
    options = {"use": "linear", "encoder": "target", "normalizer": "learnt"}
    model = EvolvedRegressor(options=options).fit(table[:1400], y[:1400]).model_
    names = model.preparation.names
    assert {"at weekday", "at hour", "at season", "item effect", "item count"} <= {*names}
    assert any(name.startswith("heat > ") for name in names)
    return model, table[1400:]


@pytest.mark.parametrize("runtime", [through_c, through_onnx])
def test_in_floats(learnt, runtime, tmp_path):
    model, rows = learnt
    assert_same(runtime(model, rows, tmp_path), model.predict(rows))


def test_in_a_formula(learnt):
    assert all(f"{part}(at)" in learnt[0].formula() for part in ("weekday", "hour", "season"))


def test_in_integers(learnt, tmp_path):
    model, rows = learnt
    network = model.in_integers()
    found, _ = model.target.decode(network.outputs(network.scores(x_of(model, network, rows))))
    assert np.quantile(np.abs(found[:, 0] - model.predict(rows).prediction), 0.98) < 0.05
    header = write(model, tmp_path).files["m.h"].decode()
    assert "#define M_X_AT_WEEKDAY 4" in header
    assert "its weekday, from 0 for Monday" in header
    tool("cc", *STRICT, "-c", "m.c", folder=tmp_path)

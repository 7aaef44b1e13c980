"""`max_bytes`: the cap holds, and what is scored is what ships."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedClassifier, EvolvedRegressor, UsageError
from evoframe.networks import Backprop, Network, Topology
from evoframe.networks.backprop import StopFlag, TrainingRows, train
from evoframe.networks.integer.quantization import Rounding
from evoframe.networks.integer.topology_meter import Meter
from evoframe.networks.integer.unit_functions import with_stand_ins
from evoframe_plugins.exporters import CInt
from tests.exporters.test_integers import x_of
from tests.models.made_up import INPUTS, MODELS, PREPARATION, graph

QUICK = {"population": 3, "generations": 4, "random_state": 0}
SMALL = {"hidden": 8, "teacher": "linear", "epochs": 1}


def table(rows=200):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.lognormal(size=rows), "c": rng.choice([*"pqr"], rows)})
    frame["y"] = 2 * frame.a + np.log(frame.b) + (frame.c == "q") + rng.normal(0, 0.2, rows)
    return frame.assign(a=frame.a.mask(rng.random(rows) < 0.05), kind=pd.qcut(frame.y, 3, ["low", "mid", "high"]))


@pytest.mark.parametrize(
    ("model", "experiment", "most"),
    [
        ("", 'metrics = ["accuracy"]\nsplitter = "holdout"', 400),
        (", teacher = false, inherit = false", 'splitter = "holdout"', 330),
        (', teacher = "linear"', 'splitter = "three_partition"\nnormalizer = "robust"', 700),
        (
            ', teacher = "linear"',
            'splitter = "holdout"\nmetrics = [{ use = "cost", decide = true, matrix = MATRIX }]',
            900,
        ),
    ],
)
def test_a_run_scores_saves_and_exports_one_integer_network(model, experiment, most, command, no_report):
    table().to_csv("t.csv", index=False)
    Path("e.toml").write_text(f"""
        [experiments.t]
        data = {{ path = "t.csv", target = "kind", drop = ["y"] }}
        {experiment.replace("MATRIX", "{ low = { high = 4 }, high = { low = 3 } }")}
        models.evolved = {{ max_bytes = {most}, population = 3, generations = 3, hidden = 4, epochs = 2{model} }}
    """)
    done = command("run", "e.toml")
    assert done.status == 0, done.err
    record = json.loads(Path("runs/e/results.json").read_text("utf-8"))["experiments"]["t"]["models"]["evolved"]
    fits = [*record["fits"], record["final"]["fit"]]
    assert all(0 < sized["bytes"] <= most for fit in fits for sized in (fit, *fit["front"]))
    assert f"takes at most {fits[-1]['bytes']} bytes of flash" in done.out
    file = "runs/e/models/t/evolved.json"
    assert "is --format c_int" in command("export", file, "--out=floats.c").err
    done = command("export", file, "--format=c_int", "--out=m.c", "--check=t.csv")
    assert f"at most {fits[-1]['bytes']} bytes" in done.out
    shipped = pd.read_csv("m_check.csv").prediction
    assert shipped.tolist() == evoframe.load(file).predict(table()).prediction.tolist()
    if "accuracy" in record["train"]:
        assert record["final"]["train"]["accuracy"] == pytest.approx((shipped == table().kind).mean())


def test_a_dry_run_refuses_a_budget_that_holds_no_network(command):
    Path("e.toml").write_text('experiments.t = { data.builtin = "wine", models.evolved.max_bytes = 100 }')
    done = command("run", "e.toml", "--dry-run")
    assert (done.status, "a network that reads nothing takes" in done.err) == (2, True)


def test_an_estimator_predicts_as_its_export(tmp_path):
    X, y = table()[["a", "b", "c"]], table().y
    estimator = EvolvedRegressor(max_bytes=300, max_connections=12, options=SMALL, **QUICK).fit(X, y)
    estimator.save(tmp_path / "m.json")
    model = evoframe.load(tmp_path / "m.json")
    network = model.in_integers()
    shipped = model.target.decode(network.outputs(network.scores(x_of(model, network, X))))[0]
    assert (estimator.predict(X) == shipped[:, 0]).all()
    assert (network.flash(model.target) <= 300, estimator.connections_ <= 12) == (True, True)
    assert estimator.score(X, y) > 0.6
    assert f"at most {network.flash(model.target)} bytes" in CInt().export(model, "m.c").summary


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_bytes": 100}, "a network that reads nothing takes"),
        ({"max_bytes": 999, "ensemble": 2}, "one network"),
        ({"max_bytes": 999, "options": {"loss": "squared_error"}}, "cross_entropy"),
    ],
)
def test_what_cannot_be_met_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        EvolvedClassifier(**options).fit(table()[["a", "b"]], table().kind)


@pytest.mark.parametrize("bits", [4, 5, 6, 7, 12])
@pytest.mark.parametrize("seed", range(3))
def test_the_meter_counts_what_the_network_takes(bits, seed):
    meter, target = Meter(PREPARATION, "softmax", 3, has_costs=False), MODELS["graph"].target
    topology = graph(INPUTS, 3, "softmax", 12, 0.3, seed).topology.pruned()
    network = with_stand_ins(Network(topology, np.ones(topology.connections)))
    rounding = Rounding(circuit := meter.circuit_of(network), bits)
    integer, links = rounding.network(), sum(len(circuit.values[place].sum.weights) for place in rounding.plans)
    dropped = links - sum(len(unit.weights) for unit in integer.units)  # as they were rounded to 0
    with_places = integer.model_copy(update={"places": tuple(integer.number_places)})
    assert 0 <= meter.footprint(topology, bits).flash - with_places.flash(target) <= 2 * dropped


def test_training_on_a_grid_beats_rounding_afterwards():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(640, 1)) + 0.3 * rng.normal(size=(640, 12))
    targets = inputs.sum(1, keepdims=True) * 0.14
    topology, rows = Topology.layered([12, 1], "relu", "linear"), np.arange(640)
    given = topology, Backprop(epochs=30, annealing=True), TrainingRows(inputs, targets, np.ones(640), [(rows, rows)])
    [free] = train(*given, [(0, 0)], StopFlag())
    grid = np.outer([0.1, 0.3], np.arange(13) > 0)
    [held] = train(*given, [(0, 0)], StopFlag(), free.weights, grid)
    np.testing.assert_allclose(held.weights[1:], held.weights[1:].round(1).clip(-0.3, 0.3), atol=1e-6)
    afterwards = Network(topology, free.weights.round(1)).predict(inputs)
    assert held.validation_error < np.mean((afterwards - targets) ** 2) / 4

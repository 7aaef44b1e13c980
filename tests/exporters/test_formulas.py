"""A formula, worked out as a reader would, gives what `predict` gives."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evoframe import Affine, Curve, Impute, Log1p, TrainedModel, UsageError
from evoframe.networks import Network, Topology
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.profile import Profile
from evoframe.preparation.target import Target
from evoframe_plugins.exporters import Formula
from tests.exporters.runtimes import LINKED, raw_columns
from tests.exporters.test_exports import AWKWARD
from tests.models.made_up import MODELS, new_rows, with_texts
from tests.networks.reference import BENT

GRAPHS = [name for name, model in MODELS.items() if isinstance(model.network, Network)]
CALCULATOR = {name: getattr(np, name) for name in ("abs", "exp", "log", "sign", "sin", "sqrt", "tanh")}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def worked_out(text, columns):
    """Each equation's values, by its left side. Beyond a calculator, it knows only what the notes say."""
    known = CALCULATOR | {"min": np.minimum, "max": np.maximum, "bent": BENT.apply, "columns": dict(columns)}
    for name, arguments, body in re.findall(r"^# (\w+)\((.*?)\) = (.*)", text, re.MULTILINE):
        known[name] = eval(f"lambda {arguments}: {body}", known)
    for name, usual in re.findall(r"^# A gap in (\w+) counts as (.*)\.", text, re.MULTILINE):
        known["columns"][name] = np.nan_to_num(columns[name], nan=float(usual))
    known |= known["columns"] | {"gaps": {name: pd.isna(v) | np.isin(v, ["", "?"]) for name, v in columns.items()}}
    for line in text.split("\n\n")[0].replace("\n    ", " ").splitlines():
        left, right = line.rsplit(" = ", 1)
        right = re.sub(r"missing\((\w+)\)", r"(1 * gaps['\1'])", right)
        known[left] = eval(re.sub(r"`(.*?)`", r'columns["""\1 """[:-1]]', right), known)
    return known


def assert_predicts(model, rows, text, tolerance=1e-4):
    found, expected, target = worked_out(text, raw_columns(model, rows)), model.predict(rows), model.target
    if target.task == "regression":
        pairs = zip(target.names, expected.T.to_numpy(), strict=True)
    else:
        classes = target.classes[1:] if len(target.classes) == 2 else target.classes
        pairs = ((f'P({target.names[0]} == "{name}")', expected[f"probability_{name}"]) for name in classes)
    for left, wanted in pairs:
        np.testing.assert_allclose(found[left] + 0 * wanted, wanted, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", sorted({*GRAPHS, *LINKED} - {"own_gaps"}))
def test_the_equations_give_the_predictions(name):
    rows = new_rows().replace(1e300, 1e30)
    model = (MODELS | LINKED)[name]
    assert_predicts(model, rows, model.formula())


def _pump():
    bins = Input(name="ramp", column="x1", source=Impute(value=0), transforms=[Curve(x=(20, 28), y=(-0.5, 0.5))])
    days = Input(name="day", column="day", source=Impute(value=0), transforms=[Affine(centre=19_000.123456, scale=50)])
    preparation = Preparation(
        columns={"x1": "numeric", "day": "date"},
        inputs=[bins, days],
        profiles={"x1": Profile(unit="kg"), "day": Profile()},
    )
    topology = Topology(np.array([[0, 1, 0], [1, 0, 1]], bool), ("sine",), "linear")
    target = Target(task="regression", names=("flow rate",), scales=(Affine(centre=100, scale=0.1),))
    return replace(
        MODELS["graph"], preparation=preparation, network=Network(topology, [0.25, 0.5, 1, -2, 3]), target=target
    )


def test_a_formula_is_in_the_tables_names_and_units():
    assert _pump().formula(digits=4).splitlines() == [
        "h1 = sin(25*(day - 19000.1235) + 0.25)",
        "`flow rate` = -20*ramp(x1, 20, 28) + 30*h1 + 120",
        "",
        "# x1 is in kg.",
        "# ramp(z, a, b) = min(max((z - a) / (b - a), 0), 1)",
        "# day is in days since 1970.",
    ]
    assert r"\textit{flow rate} &= -20\,\operatorname{ramp}(\textit{x1}, 20, 28) + 30\,h_{1} + 120" in _pump().formula(
        latex=True
    )


@pytest.mark.parametrize(
    ("steps", "weights", "bias", "centre"),
    [
        ([Affine(centre=2**30, scale=1 / 3000)], [0.7654321, 0], 0.1234567, 1_700_012_987),  # a time as the target
        ([], [1 / 3000, 0], -(2**30) / 3000, 0),  # a raw time
        ([], [1 / 3000, -1 / 3000.01], 0, 0),  # two that cancel
        ([Affine(scale=2**-10), Affine(centre=2**20, scale=1 / 3)], [0.7654321, 0], 0, 0),
        ([Log1p(), Affine(centre=20.7944154, scale=3.3333333e5)], [0.7654321, 0], 0, 0),
    ],
)
def test_large_numbers_that_cancel_keep_their_digits(steps, weights, bias, centre):
    inputs = [Input(name=name, column=name, source=Impute(value=2**30), transforms=steps) for name in "ab"]
    network = Network.linear([weights], [bias], "linear")
    target = Target(task="regression", names=("y",), scales=(Affine(centre=centre, scale=1 / 777),))
    model = TrainedModel(Preparation(columns=dict.fromkeys("ab", "numeric"), inputs=inputs), network, target)
    times = 2.0**30 + np.arange(-3000, 3000, 700)
    exact = target.scales[0].invert(network.matrix().astype(float) @ [times**0, *[inputs[0].transformed(times)] * 2])
    np.testing.assert_allclose(worked_out(model.formula(), {"a": times, "b": times})["y"], exact[0], rtol=0, atol=0.1)


def test_a_formula_says_how_to_decide():
    model = MODELS["logistic"]
    costed = replace(model, target=model.target.model_copy(update={"costs": ((0, 1), (4, 0))}))
    assert 'is "yes" where its probability is above 0.2.' in costed.formula()
    assert 'they cost 0, 1, 1 for a true "no"; 6, 0, 2 for a true "yes"' in MODELS["costs"].formula()


def test_a_symbol_never_looks_like_a_column():
    model = MODELS["regression"]
    renamed = replace(model, target=model.target.model_copy(update={"names": ("h1", "x2")}))
    assert_predicts(renamed, new_rows().replace(1e300, 1e30), text := renamed.formula())
    assert text.count("\nh1 = ") == 1


def test_users_text_stays_text():
    model, rows = with_texts((*AWKWARD, "a`b", "\x1b[31m", "two words", "tanh"))
    assert all(line.isprintable() for line in model.formula().splitlines())
    found = worked_out(model.formula(), raw_columns(model, rows))
    np.testing.assert_allclose(found['P(y == "tanh")'], model.predict(rows)["probability_tanh"], atol=1e-4)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    models = [with_texts((*filter(str.isascii, AWKWARD), "50% & $5 #1", "~^"))[0], MODELS["activations"], _pump()]
    body = "".join(model.formula(latex=True) for model in models)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("asked", "text", "latex"), [("f.txt", "f.txt", "f.tex"), ("f.TEX", "f.txt", "f.TEX")])
def test_the_exporter_writes_both_notations(asked, text, latex):
    files = Formula().export(_pump(), asked).files
    assert files == {text: _pump().formula().encode(), latex: _pump().formula(latex=True).encode()}


@pytest.mark.parametrize("name", ["ensemble", "rbf", "map"])
def test_other_networks_are_refused(name):
    with pytest.raises(UsageError, match="only a single graph network has a formula"):
        MODELS[name].formula()

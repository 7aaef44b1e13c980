"""ONNX and C give what `predict` gives."""

import json
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from evoframe import Affine, Export, Exporter, Impute, Log1p, Lookup, UsageError
from evoframe.inference.export import exported
from evoframe.networks import Network
from evoframe.operations import Function
from evoframe.preparation.inputs import Input, Preparation
from evoframe_plugins.exporters import C, Dot, Onnx, dot_graphs
from tests.exporters.runtimes import LINKED, STRICT, assert_same, through_c, through_onnx, tool, write_c
from tests.models.made_up import CLASSES, INPUTS, MODELS, QUANTITIES, TWO_CLASSES, new_rows, reading_only, with_texts

RUNTIMES = pytest.mark.parametrize("runtime", [through_onnx, through_c])
AWKWARD = (
    *('say "hi"', "back\\", "*/ int x; /*", "??/", "100%s", "{{ 7 * 7 }}", "<b>&amp;</b>", "\\N \\G", "größe", "重さ"),
    *("int", "errno", "linux", "2nd", "a b", "a-b", "a_b_2", "row", "v0", "prediction", "\u202eevil", "=1+1"),
)


@RUNTIMES
@pytest.mark.parametrize("name", MODELS)
def test_matches_predict(runtime, name, tmp_path):
    model, rows = MODELS[name], new_rows()
    assert_same(runtime(model, rows, tmp_path), model.predict(rows))


@RUNTIMES
@pytest.mark.parametrize("name", LINKED)
def test_the_link_and_the_floor_are_applied(runtime, name, tmp_path):
    model, rows = LINKED[name], new_rows()
    expected = model.predict(rows)
    assert name == "log" or 0.1 < (expected.iloc[:, 0] == model.target.floor).mean() < 0.9
    assert_same(runtime(model, rows, tmp_path), expected)


@pytest.mark.parametrize("name", ["logistic", "logistic_ensemble", "mixed_ensemble", "logistic_rbf"])
def test_exporters_get_a_softmax_pair_for_a_logistic_output(name):
    given = []

    class Outside(Exporter):
        def export(self, model, file_name):
            given.append(model)
            return Export({file_name: b""})

    exported(Outside(), MODELS[name], "m.out")
    network = given[0].network
    graphs = getattr(network, "members", None) or [getattr(network, "head", network)]
    assert {(graph.topology.output, graph.topology.outputs) for graph in graphs} == {("softmax", 2)}
    pd.testing.assert_frame_equal(given[0].predict(new_rows()), MODELS[name].predict(new_rows()), rtol=0, atol=1e-6)
    for exporter in (C(), Dot(), Onnx()):
        assert exported(exporter, MODELS[name], "m.out") == exporter.export(MODELS[name], "m.out")


@pytest.mark.parametrize("name", ["costs", "activations", "matrix", "own_gaps", "rbf"])
def test_c_in_32_bit_floats_has_no_double(name, tmp_path):
    model, rows = MODELS[name], new_rows().replace(1e300, 1e30).assign(when=lambda rows: rows.when.dt.floor("D"))
    assert_same(through_c(model, rows, tmp_path, float32=True), model.predict(rows))
    tool("cc", *STRICT, "-Wdouble-promotion", "-Wfloat-conversion", "-c", "m.c", folder=tmp_path)
    assert "double" not in (tmp_path / "m.c").read_text("utf-8") + (tmp_path / "m.h").read_text("utf-8")


def test_the_made_up_models_tell_rows_apart():
    predicted = {name: model.predict(new_rows()).iloc[:, 0] for name, model in MODELS.items()}
    assert {name for name in predicted if predicted[name].nunique() == 1} == {"constant", "constant_after_matrix"}
    assert (predicted["costs"] != predicted["graph"]).any()


@RUNTIMES
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_a_probability_at_the_threshold_is_positive(runtime, positive, tmp_path):
    even = Network.linear(np.zeros((2, INPUTS)), np.zeros(2), "softmax")
    model = replace(MODELS["graph"], network=even, target=TWO_CLASSES.with_threshold(0.5, positive))
    expected = model.predict(new_rows())
    assert set(expected["prediction"]) == {positive}
    assert_same(runtime(model, new_rows(), tmp_path), expected)


@RUNTIMES
def test_unbounded_inputs_stay_finite(runtime, tmp_path):
    item = Input(name="x", column="x", source=Impute(value=0), transforms=[Affine(scale=1e20)])
    network = Network.linear(np.array([[2], [-1e-3]]), np.ones(2), "linear")
    model = replace(
        MODELS["regression"], preparation=Preparation(columns={"x": "numeric"}, inputs=[item]), network=network
    )
    assert_same(runtime(model, new_rows(), tmp_path), model.predict(new_rows()))


@RUNTIMES
def test_users_text_stays_text(runtime, tmp_path):
    model, rows = with_texts((*AWKWARD, "long" * 1100))
    expected = model.predict(rows)
    assert set(expected["prediction"]) == set(model.target.classes)
    assert_same(runtime(model, rows, tmp_path), expected)


@RUNTIMES
@pytest.mark.parametrize(
    ("levels", "written"),
    [
        (("false", "true"), ["False", "True", "FALSE", "TRUE", "0", "1", "0.0", "1.0"]),
        (("0", "1"), ["0.0", "1.0", "False", "True"]),
        (("-3", "12"), ["-3.0", "12.0"]),
        (("No", "yes"), ["no", "Yes", "NO", "YES"]),
    ],
)
def test_levels_may_be_written_as_pandas_writes_them(runtime, levels, written, tmp_path):
    inputs = [Input(name=level, column="k", source=Lookup(values={level: 1})) for level in levels]
    network = Network.linear(np.array([[1, 2], [0, 3]]), np.ones(2), "linear")
    model = replace(
        MODELS["regression"], preparation=Preparation(columns={"k": "nominal"}, inputs=inputs), network=network
    )
    expected = model.predict(pd.DataFrame({"k": levels * (len(written) // 2)}))
    assert_same(runtime(model, pd.DataFrame({"k": written}), tmp_path), expected)


@pytest.mark.parametrize("flag", ["-Ofast", "-ffast-math", "-ffinite-math-only"])
def test_c_refuses_a_build_that_would_ignore_gaps(flag, tmp_path):
    write_c(MODELS["graph"], tmp_path)
    tool("cc", "-fsyntax-only", flag, "-fno-finite-math-only", "m.c", folder=tmp_path)
    refused = subprocess.run(["cc", "-fsyntax-only", flag, "m.c"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode != 0
    assert "Add -fno-finite-math-only" in refused.stderr


@RUNTIMES
def test_a_step_is_written_in_one_place(runtime, monkeypatch, tmp_path):
    weekday = Function("weekday", "z", "floor(within(z, 1e3)) - 7 * floor(within(z, 1e3) / 7)")
    monkeypatch.setattr(Log1p, "apply", lambda _, values: np.floor(values.clip(-1e3, 1e3)) % 7)
    monkeypatch.setattr(Log1p, "lowered", lambda _, value: weekday(value))
    model = MODELS["regression"]
    assert_same(runtime(model, new_rows(), tmp_path), model.predict(new_rows()))
    assert "# weekday(z) = floor(z) - 7 * floor(z / 7)" in model.formula()


def test_no_exporter_meets_an_activation_unawares():
    class Silent(Exporter):
        name = "mine"

        def export(self, model, file_name):
            return Export({file_name: b""})

    class Limited(Silent):
        known_activations = ("tanh", "sigmoid", "relu", "identity", "gaussian", "square", "abs")

    with pytest.warns(UserWarning, match="has abs, bent, gaussian, identity, sine, square"):
        exported(Silent(), MODELS["activations"], "m")
    with pytest.warns(UserWarning, match="leaves out the floor. Raise its results to 995"):
        exported(Limited(), LINKED["floor"], "m")
    with pytest.raises(UsageError, match="cannot write this model's log link"):
        exported(Limited(), LINKED["log"], "m")
    with pytest.raises(UsageError, match=r"cannot write this model's activations: bent, sine\."):
        exported(Limited(), MODELS["activations"], "m")


def test_c_leaves_out_what_is_unused(tmp_path):
    export = write_c(replace(MODELS["graph"], network=reading_only(4)), tmp_path)
    assert re.findall(r"(\w+); /\* \"(?!.*does not read)", export.files["m.h"].decode()) == ["mass"]
    assert not re.search(rb"region|curve|soft_clip", export.files["m.c"])
    assert "reads 1 of 4 columns" in export.summary


@pytest.mark.parametrize("name", ["ensemble", "matrix", "rbf", "map"])
def test_c_reports_its_tables_size_and_has_no_other_memory(name, tmp_path):
    export = write_c(MODELS[name], tmp_path)
    source = export.files["m.c"].decode()
    assert not re.search(r"alloc|^static (?!const)[^(]*$", source, re.MULTILINE)
    adding = [
        f"for (size_t i = 0; i < sizeof {table} / sizeof(char *); i++) bytes += 4 + strlen({table}[i]) + 1;"
        if "*" in kind
        else f"bytes += sizeof {table};"
        for kind, table in re.findall(r"^static const (.+) (\w+)\[", source, re.MULTILINE)
    ]
    main = '#include "m.c"\n#include <stdio.h>\nint main(void) {\nsize_t bytes = 0;\n%s\nprintf("%%zu", bytes);\n}\n'
    (tmp_path / "main.c").write_text(main % "\n".join(adding))
    tool("cc", *STRICT, "main.c", "-lm", "-o", "size.exe", folder=tmp_path)
    assert f"{int(tool(str(tmp_path / 'size.exe'))):,} bytes of constant tables" in export.summary


def test_two_c_models_share_a_program(tmp_path):
    write_c(MODELS["graph"], tmp_path, "2nd try.c")
    write_c(MODELS["regression"], tmp_path, "b.h", prefix="Pump_")
    (tmp_path / "main.c").write_text(
        '#include "2nd try.h"\n#include "b.h"\n'
        "int main(void) { model_2nd_try_row a = {0}; model_2nd_try_result b; Pump_row c = {0}; Pump_result d;\n"
        "model_2nd_try_predict(&a, &b); Pump_predict(&c, &d); return PUMP_TARGETS - 2; }\n"
    )
    tool("cc", *STRICT, "main.c", "2nd try.c", "b.c", "-lm", "-o", "both.exe", folder=tmp_path)
    tool(str(tmp_path / "both.exe"))


def _drawn(model, form):
    return tool("dot", f"-T{form}", given=Dot().export(model, "m.dot").files["m.dot"])


@pytest.mark.parametrize("name", MODELS)
def test_graphviz_draws_every_weight(name):
    model = dot_graphs.trimmed(MODELS[name])
    drawing = json.loads(_drawn(MODELS[name], "json0"))
    weights = [
        weight
        for graph in dot_graphs.graphs_of(model)
        for unit in dot_graphs.units_of(graph)
        for weight in unit.weights
    ]
    drawn = [float(edge["tooltip"]) for edge in drawing.get("edges", ()) if edge.get("tooltip")]
    assert sorted(drawn) == pytest.approx(sorted(weights), rel=1e-3)
    labels = {node.get("label") for node in drawing["objects"]}
    if model.target in (CLASSES, QUANTITIES):
        assert labels >= {*model.preparation.names, *(model.target.classes or model.target.names)}
    if name.startswith("logistic"):
        assert labels & {"no", "yes"} == {"yes"}
    if name == "map":
        assert "unit 3\\ncluster 2\\na" in labels


def test_users_text_stays_text_in_a_drawing():
    texts = [text for text in AWKWARD if text.isprintable()]
    drawing = ElementTree.fromstring(_drawn(with_texts((*texts, "long" * 5000))[0], "svg"))
    assert {text.text for text in drawing.findall(".//{*}text")} == {*texts, "long" * 20 + "..."}

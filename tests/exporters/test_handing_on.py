"""From Python, a model exports, transforms, becomes SymPy's and draws itself."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from evoframe import Export, Exporter, UsageError
from evoframe.store.models import model_bytes
from tests.exporters.runtimes import LINKED, raw_columns
from tests.exporters.test_exports import AWKWARD
from tests.exporters.test_integers import usual_rows, with_range_of_x
from tests.models.made_up import MODELS, with_texts

MODEL = MODELS["regression"]


def test_export_writes_what_the_command_writes(command):
    Path("m.json").write_bytes(model_bytes(MODEL))
    usual_rows().to_csv("rows.csv", index=False)
    done = command("export", "m.json", "--out=a/m.c", "--format=c_int", "--check=rows.csv", "--scaling=mass=100,5")
    for check in ("rows.csv", usual_rows()):  # The second replaces the first.
        export = MODEL.export("b/m.c", "c_int", check=check, scaling={"mass": (100, 5)})
        written = [{path.name: path.read_bytes() for path in Path(folder).iterdir()} for folder in "ab"]
        assert written == [export.files] * 2
        assert (len(export.files), export.summary in done.out) == (3, True)
    assert MODEL.export("m.dot").files["m.dot"].startswith(b"digraph")


@pytest.mark.parametrize("is_edited", [False, True])
def test_export_keeps_a_users_file(is_edited, command):
    if is_edited:
        MODEL.export("m.c")
        Path("m.c").unlink()
    Path("m.h").write_text("mine")
    with pytest.raises(UsageError, match=r"m\.h is in the way"):
        MODEL.export("m.c")
    assert (Path("m.h").read_text(), Path("m.c").exists()) == ("mine", False)


def test_export_warns_and_takes_an_exporter(command):
    class Mine(Exporter):
        name = "mine"

        def export(self, model, file_name):
            return Export({file_name: b"mine"})

    with pytest.warns(UserWarning, match="fixed scaling"):
        with_range_of_x(-2, 4).export("m.c", "c_int", scaling={"x": (1e4, 0)})
    bent = replace(MODELS["graph"], target=MODELS["graph"].target.model_copy(update={"class_weighted": True}))
    with pytest.warns(UserWarning, match="bends the probabilities") as warned:
        bent.export("m.out", Mine())
    assert (Path("m.out").read_text(), warned[0].filename) == ("mine", __file__)


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("m.xyz", {}, "names no format. Give format: arduino, c, c_int"),
        ("m.c", {"format": "onx"}, 'Did you mean "onnx"'),
        ("m.c", {"format": Exporter}, "an instance of an Exporter"),
        ("m.c", {"prefix": "2"}, "^prefix: a prefix is a letter"),
        ("m.dot", {"float32": True}, "has no float32"),
        (".", {}, "is a folder"),
    ],
)
def test_a_wrong_export_is_refused(path, options, message, command):
    with pytest.raises(UsageError, match=message):
        MODEL.export(path, **options)


@pytest.mark.parametrize("name", ["logistic", "matrix"])
def test_transform_gives_what_the_network_reads(name):
    model, rows = MODELS[name], usual_rows().iloc[::-2]
    inputs = model.transform(rows)
    assert (tuple(inputs), list(inputs.index)) == (model.preparation.names, list(rows.index))
    np.testing.assert_allclose(model.network.predict(inputs.to_numpy()), model.predict(rows).iloc[:, 1:], atol=1e-6)


@pytest.mark.parametrize("name", ["logistic", "sparse", "constant", "rbf", "logistic_ensemble", "both"])
def test_the_sympy_expressions_give_the_predictions(name):
    sympy = pytest.importorskip("sympy")
    model, rows = (MODELS | LINKED)[name], usual_rows(40).dropna(subset=["x", "when"])
    given, expected = raw_columns(model, rows), model.predict(rows)
    regions = given.pop("region")
    given |= {f"region={level}": regions == level for level in model.levels["region"]}
    given |= {"x is missing": 0, "when is missing": 0, "region is missing": np.isin(regions, ["", "?"])}
    expressions = model.to_sympy()
    assert list(expressions) == list(expected.select_dtypes(float))
    for column, expression in expressions.items():
        function = sympy.lambdify(list(map(sympy.Symbol, given)), expression, "numpy", cse=True, docstring_limit=0)
        found = function(*(1.0 * values for values in given.values()))
        np.testing.assert_allclose(found + 0 * expected[column], expected[column], rtol=1e-4, atol=1e-5)


def texts_in(model):
    return [text.text for text in ElementTree.fromstring(model._repr_svg_()).findall(".//{*}text")]


@pytest.mark.parametrize("name", ["constant", "ensemble", "map", "kmeans"])
def test_a_model_draws_itself(name):
    assert f"model of {MODELS[name].network.connections} connections" in " ".join(texts_in(MODELS[name]))


def test_users_text_stays_text_in_a_notebook():
    texts = [*filter(str.isprintable, AWKWARD), "</text><script>x()</script>", r"$\frac{$"]
    assert set(texts_in(with_texts((*texts, "\x00\x1b"))[0])) >= set(texts)

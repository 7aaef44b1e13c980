"""Model files open as they were saved, for ever, and damaged ones are refused."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evoframe
from evoframe import UsageError
from evoframe.store.models import model_bytes
from evoframe_plugins.exporters import C, Dot, Onnx
from tests.models.made_up import MODELS, new_rows

HERE = Path(__file__).parent
KEPT = [f"format_1/{name}" for name in ("graph", "ensemble", "rbf", "map", "kmeans")]
KEPT += ["format_2/graph", "format_2/ensemble"]
JUNK = [None, True, -1, 0, 2, 10**6, 10**400, 1e308, -1e308, 3e38, 1e-320, float("nan"), "", "x", "\ud800", "\0"]
JUNK += [[], {}, [[]], [0], ["x"], "softmax", "date", "nominal", "regression", "clustering", {"step": "is_missing"}]
JUNK += ["logistic"]


@pytest.mark.parametrize("name", MODELS)
def test_save_load_predict_gives_the_same_numbers(name, saved):
    model, rows = MODELS[name], new_rows()
    loaded = evoframe.load(saved(model))
    pd.testing.assert_frame_equal(loaded.predict(rows), model.predict(rows), check_exact=True)
    assert model_bytes(loaded) == model_bytes(model)
    assert json.loads(model_bytes(model))["format"] == 3


@pytest.mark.parametrize("name", KEPT)
def test_every_format_opens_for_ever(name, command):
    """These files stand for those that users keep. Never write them again."""
    file = HERE / f"{name}.json"
    assert command("predict", file, file.with_name("rows.csv"), "--out", "new.csv").status == 0
    pd.testing.assert_frame_equal(pd.read_csv("new.csv"), pd.read_csv(file.with_suffix(".csv")), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 4, "anything": 1}', "has format 4, but this evoframe reads up to 3. Upgrade"),
        (b'{"format": 1, "experiments": {}}', "is not an evoframe model: target: Field required"),
        (b"", "damaged"),
        (b"[]", "damaged"),
        (b"\x80\x04pickle", "damaged"),
        (b"[" * 100_000, "damaged"),
    ],
    ids=["newer", "results", "empty", "list", "binary", "deep"],
)
def test_other_files_are_refused(content, message, command):
    Path("m.json").write_bytes(content)
    for done in (command("predict", "m.json", "rows.csv"), command("export", "m.json", "--out", "m.c")):
        assert done.status == 2
        assert message in done.err
    assert not Path("m.c").exists()


def test_a_folder_is_answered_with_its_models(command):
    Path("run/models/one").mkdir(parents=True)
    Path("run/models/one/evolved.json").touch()
    done = command("predict", "run", "rows.csv")
    assert done.status == 2
    assert str(Path("run/models/one/evolved.json")) in done.err


def test_a_short_file_cannot_ask_for_a_huge_network(saved):
    content = json.loads((path := saved(MODELS["ensemble"])).read_bytes())
    unit = {"bias": 0, "sources": [], "weights": []}
    member = {"inputs": 20_000, "activations": ["relu"] * 997, "output": "softmax", "units": [unit] * 1000}
    content["network"]["members"] = [member] * 30
    path.write_text(json.dumps(content))
    with pytest.raises(UsageError, match="over the limit"):
        evoframe.load(path)


def _change_a_weight(content):
    content["network"]["units"][-1]["bias"] = 0.125


def _swap_the_classes(content):
    content["target"]["classes"].reverse()


def _reorder_the_columns(content):
    content["preparation"]["columns"] = dict(reversed(content["preparation"]["columns"].items()))


@pytest.mark.parametrize("edit", [_change_a_weight, _swap_the_classes, _reorder_the_columns])
def test_an_edit_is_refused_until_the_checksum_is_deleted(edit, saved):
    content = json.loads((path := saved(MODELS["graph"])).read_bytes())
    edit(content)
    path.write_text(text := json.dumps(content, indent=1))
    with pytest.raises(UsageError, match=r'was edited.*delete its "checksum" line'):
        evoframe.load(path)
    path.write_text("\n".join(line for line in text.splitlines() if "checksum" not in line))
    assert json.loads(model_bytes(evoframe.load(path))) | {"checksum": None} == content | {"checksum": None}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_another_layout_is_no_edit(encoding, saved):
    """As a JavaScript tool on Windows would write it, with 1 for 1.0."""
    original = (path := saved(MODELS["regression"])).read_bytes()
    content = json.loads(original, parse_float=lambda text: int(float(text)) if text.endswith(".0") else float(text))
    text = json.dumps(dict(reversed(content.items())), indent="\t", ensure_ascii=False)
    path.write_text(text, encoding, newline="\r\n")
    assert model_bytes(evoframe.load(path)) == original


@pytest.mark.parametrize("name", [name for name in KEPT if "map" not in name and "kmeans" not in name])
def test_outputs_of_the_wrong_kind_are_refused_without_a_checksum(name, tmp_path):
    text = (HERE / f"{name}.json").read_text("utf-8")
    wrong = "linear" if '"classification"' in text else "softmax"
    (path := tmp_path / "m.json").write_text(
        re.sub('"output": "[a-z]+"', f'"output": "{wrong}"', text, count=1), "utf-8"
    )
    with pytest.raises(UsageError, match="outputs"):
        evoframe.load(path)


def _refused_or_usable(path):
    try:
        model = evoframe.load(path)
        for exporter in (C(), Dot(), Onnx()):
            assert exporter.export(model, "m.out").files
        predictions = model.predict(new_rows(10))
    except UsageError as error:
        message = str(error)
    else:
        assert np.isfinite(predictions.select_dtypes("number")).all(axis=None)
        return
    assert str(path) in message or "the data frame" in message


@settings(max_examples=150)
@given(st.sampled_from(KEPT), st.randoms(use_true_random=True))
def test_any_part_may_be_damaged(tmp_path_factory, name, random):
    content = json.loads((HERE / f"{name}.json").read_bytes())
    holder, key = content, random.choice(list(content))
    while holder[key] and isinstance(holder[key], dict | list) and random.random() < 0.9:
        holder = holder[key]
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    if (chance := random.random()) < 0.15:
        del holder[key]
    elif chance < 0.3 and isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[key] = random.choice(JUNK)
    (path := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(content))
    _refused_or_usable(path)


@given(st.sampled_from(KEPT), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3))
def test_any_bytes_may_be_damaged(tmp_path_factory, name, where, lost, junk):
    content = (HERE / f"{name}.json").read_bytes()
    place, path = int(where * (len(content) - 2)), tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(content[:place] + junk + content[place + lost :])
    _refused_or_usable(path)
    path.write_bytes(content[:place])
    with pytest.raises(UsageError, match="damaged"):
        evoframe.load(path)

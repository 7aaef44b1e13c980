"""Whatever is done to an experiment file, it is accepted or gets a message that names it."""

import datetime
from functools import partial

import pytest
import tomli
from hypothesis import given, settings
from hypothesis import strategies as st

from evoframe.config.plan import Plan
from evoframe.errors import UsageError
from evoframe.pipeline.run import read_and_split
from evoframe.pipeline.table_loader import load_dataset
from tests.samples import mixed_table

STUDY = b"""
seed = 0
plugins = []
[defaults]
normalizer = { use = "min_max", low = -1 }
models.mlp = { hidden = [8], class_weight = { yes = 2 }, grid = { epochs = [1, 2] } }
[experiments.a]
data = { path = "table.csv", target = "ring", drop = ["y"], missing = ["?"] }
splitter = { use = "time_series", k = 2, column = "amount" }
metrics = ["accuracy", { use = "cost", matrix = { yes = { no = 5 } } }]
repeats = 1
baseline = "mlp-epochs=1"
reducer = { use = "pca", components = 2 }
columns.colour = { encoder = { use = "mapping", values = { red = 0 }, other = 1 } }
models.mlp = { activation = "relu" }
models.evolved = { population = 4, mutation = ["flip", { use = "add_unit", rate = 0.2 }], encoder = "binary" }
[experiments.b]
data = { path = "table.csv", task = "clustering" }
models.mlp = { use = "kohonen", shape = [2, 2] }
"""
WORDS = st.sampled_from(["use", "grid", "models", "data", "mlp", "none", "kfold", "x", "ring", "", "\0", "a" * 5000])
ATOMS = st.sampled_from([True, 0, -1, 3, 2**63 - 1, 10**400, 0.5, 1e308, float("nan"), datetime.date(2020, 1, 1)])
VALUES = st.recursive(
    WORDS | ATOMS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2), max_leaves=4
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    mixed_table(30).to_csv(folder / "table.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evoframe.pipeline.run.load_dataset", partial(load_once, {}))
        yield folder


def load_once(datasets, options, readers, folder, *key):
    """Most damage leaves `data` as it is, and reading the table is most of a check's time."""
    if (asked := repr((options, folder, key))) not in datasets:
        datasets[asked] = load_dataset(options, readers, folder, *key)
    return datasets[asked]


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def complaint_about(source):
    try:
        for experiment in read_and_split(Plan(source)):
            experiment.settings()
    except UsageError as error:
        return str(error)
    return None


def test_the_undamaged_file_is_accepted(folder):
    (folder / "study.toml").write_bytes(STUDY)
    assert complaint_about(folder / "study.toml") is None


@settings(max_examples=80)
@given(st.randoms(use_true_random=False), VALUES, WORDS, st.sampled_from(["replace", "replace", "rename", "remove"]))
def test_damaged_values(folder, random, value, word, damage):
    document = tomli.loads(STUDY.decode().replace("table.csv", (folder / "table.csv").as_posix()))
    holder, key = random.choice(list(slots(document)))
    if damage == "replace":
        holder[key] = value
    elif damage == "rename" and isinstance(holder, dict):
        holder[word] = holder.pop(key)
    else:
        del holder[key]
    complaint = complaint_about(document)
    assert complaint is None or complaint.startswith("the settings: ")
    assert " raised " not in (complaint or "")


@given(st.integers(0, len(STUDY)), st.integers(0, 60), st.binary(max_size=4))
def test_damaged_bytes(folder, start, length, inserted):
    (file := folder / "study.toml").write_bytes(STUDY[:start] + inserted + STUDY[start + length :])
    complaint = complaint_about(file)
    assert complaint is None or complaint.startswith(str(file))


@pytest.mark.parametrize("depth", [300, 900, 5000])
@pytest.mark.parametrize("form", ["seed = {open}{close}", "defaults.{keys} = 1\nexperiments.a.{keys} = 1"])
def test_endless_nesting(folder, form, depth):
    (file := folder / "deep.toml").write_text(form.format(open="[" * depth, close="]" * depth, keys="a." * depth + "a"))
    assert complaint_about(file).startswith(str(file))

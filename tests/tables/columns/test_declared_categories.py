"""Categories that are declared distinct stay so, even if they are equal as numbers."""

import pandas as pd
import pytest

from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.assignment import assign_roles
from evoframe_plugins.encoders import Mapping

CODES = ("250", "250.0", "250.1", "250.10")
ROWS = "".join(f"{code},{code}\n" for code in CODES * 2)


@pytest.fixture(params=["nominal", "arff", "categorical"])
def dataset(request, read):
    options = DataOptions(path="", target="y")
    if request.param == "nominal":
        table = read("x,y\n" + ROWS, target="y", nominal=["x", "y"])
    elif request.param == "arff":
        levels = "{" + ",".join(CODES) + "}"
        table = read(f"@relation r\n@attribute x {levels}\n@attribute y {levels}\n@data\n{ROWS}", "t.arff", target="y")
    else:
        table = table_from_frame(pd.DataFrame({"x": CODES * 2, "y": CODES * 2}, dtype="category"), options)
    return assign_roles(table, options)


def test_inputs_and_classes_keep_their_spellings(dataset):
    assert dataset.inputs[0].cells().tolist() == dataset.targets[0].cells().tolist() == list(CODES * 2)


def test_a_mapping_tells_them_apart(dataset):
    numbers = {code: place for place, code in enumerate(CODES)}
    assert Mapping(values=numbers).encode(dataset.inputs[0])[""].values == numbers


def test_either_can_be_the_positive_class(load):
    for positive in ("3.1", "3.10"):
        assert load("x,y\n1,3.1\n5,3.10\n2,3.1\n", target="y", nominal="y", positive=positive).positive == positive


def test_a_listed_column_says_that_equal_numbers_are_two_labels(read):
    assert '"1" and "1.0" are two labels' in read("x,y\n1,a\n0,b\n1.0,b\n", nominal="x").notices[0]


def test_undeclared_classes_merge_with_a_notice_that_names_the_remedy(load):
    dataset = load("x,y\n1,3.1\n5,3.10\n2,3.1\n4,4\n", target="y")
    assert dataset.classes == ("3.1", "4")
    assert '"3.1" and "3.10", are one label. To keep them apart, list it in `nominal`.' in dataset.notices[0]

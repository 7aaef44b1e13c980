"""Predicting in slices, from only the inputs that are read, gives what all inputs of all rows give."""

import numpy as np
import pytest

from evoframe.api import slices
from evoframe.api.trained_model import inputs_of, read_new_rows
from evoframe.errors import UsageError
from evoframe.networks import Ensemble, Network
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.steps import Affine, Curve, Impute, SoftClip
from evoframe.tables.table import Column, Table
from tests.models.made_up import MODELS, new_rows


@pytest.fixture(autouse=True)
def _tiny_slices(monkeypatch):
    monkeypatch.setattr(slices, "_CELLS_AT_ONCE", 1)
    monkeypatch.setattr(slices, "_FEWEST_ROWS", 7)


@pytest.mark.parametrize("name", MODELS)
def test_slices_change_nothing(name, monkeypatch):
    sliced = MODELS[name].predict(new_rows())
    monkeypatch.setattr(slices, "_FEWEST_ROWS", 10**6)
    assert len(sliced) > 7
    assert sliced.equals(MODELS[name].predict(new_rows()))


@pytest.mark.parametrize("read", [[[]], [[1]], [[0], [2, 3]]])
def test_only_the_inputs_that_are_read_are_computed(read, monkeypatch):
    def reading(places):
        weights = np.zeros((2, len(preparation.inputs)))
        weights[:, places] = [[1], [-2]]
        return Network.linear(weights, np.array([0.5, 1]), "softmax")

    preparation = MODELS["graph"].preparation
    network = Ensemble(tuple(map(reading, read))) if len(read) > 1 else reading(*read)
    table = read_new_rows(new_rows(), preparation, MODELS["graph"].reading, 1)
    expected, computed, transformed = network.predict(inputs_of(table, preparation)), set(), Input.transformed
    monkeypatch.setattr(Input, "transformed", lambda item, x: computed.add(item.name) or transformed(item, x))
    assert (slices.outputs_of(network, table, preparation) == expected).all()
    assert computed == {preparation.names[place] for places in read for place in places}


def outputs_both_ways(values, *transforms):
    """Of a network that gives its input back: from the kernels' layout, and from the prepared matrix."""
    item = Input(name="x", column="x", source=Impute(value=0.3), transforms=transforms)
    preparation = Preparation(columns={"x": "numeric"}, inputs=(item,))
    table = Table("rows", (Column("x", "numeric", values),), np.arange(len(values)))
    network = Network.linear(np.ones((1, 1)), np.zeros(1), "linear")
    with np.errstate(all="ignore"):
        return slices.outputs_of(network, table, preparation), network.predict(inputs_of(table, preparation))


@pytest.mark.parametrize(
    "transforms",
    [
        (),
        (Curve(x=(-0.7, 1.9), y=(0.3, -1.1)),),
        (Curve(x=(0, 1e-300), y=(0, 1e300)),),
        (Affine(centre=0.1, scale=3), Curve(x=(0, 7), y=(0, 1))),
        (Curve(x=(0, 1), y=(0, 1)), SoftClip(limit=3)),
        (Curve(x=(0, 1, 3), y=(0, 1, 0)),),
    ],
)
def test_the_kernels_layout_changes_no_bit(transforms, monkeypatch):
    monkeypatch.setattr(slices, "_FEWEST_ROWS", 300)
    values = np.append(np.random.default_rng(0).normal(size=700), [np.nan, 0, -0.0, 1e-20, 1e35, -1e308])
    direct, by_matrix = outputs_both_ways(values, *transforms)
    assert direct.tobytes() == by_matrix.tobytes()


def test_an_overflow_names_its_row_in_a_later_slice():
    with pytest.raises(UsageError, match="overflow for row 18"):
        outputs_both_ways(np.append(np.zeros(17), [1e308, 0]), Affine(scale=10), Affine(scale=0))

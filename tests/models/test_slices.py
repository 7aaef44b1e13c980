"""Predicting in slices, from only the inputs that are read, gives what all inputs of all rows give."""

import numpy as np
import pytest

from evoframe.api import slices
from evoframe.api.trained_model import inputs_of, read_new_rows
from evoframe.networks import Ensemble, Network
from evoframe.preparation.inputs import Input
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

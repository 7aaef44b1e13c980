import numpy as np
import pytest

from evoframe.networks import Codebook, Lattice, RadialLayer, train_map
from tests.networks import reference
from tests.samples import run_one, write_table


@pytest.mark.parametrize(("rows", "units"), [(1, 2), (65, 3), (200, 130), (17_000, 2)])
def test_nearest_units_equal_the_reference(rows, units):
    rng = np.random.default_rng(0)
    inputs, vectors = rng.normal(size=(rows, 4)), rng.normal(size=(units, 4))
    found, squares = Codebook(vectors, np.arange(units)).nearest(inputs), reference.squared_distances(inputs, vectors)
    np.testing.assert_array_equal(np.column_stack([found.unit, found.second]), squares.argsort(1)[:, :2])
    np.testing.assert_allclose(found.distance, np.sqrt(squares.min(1)), rtol=1e-5)


def test_radial_units_equal_the_reference():
    rng = np.random.default_rng(0)
    inputs, centres, widths = rng.normal(size=(100, 3)), rng.normal(size=(7, 3)), np.geomspace(0.01, 10, 7)
    expected = np.exp(-reference.squared_distances(inputs, centres) / (2 * widths**2))
    np.testing.assert_allclose(RadialLayer(centres, widths).activate(inputs), expected, atol=1e-5)


@pytest.mark.parametrize("learning_rate", [(0.5, 0.1), None], ids=["online", "batch"])
@pytest.mark.parametrize("lattice", [Lattice((11, 7), "hexagonal"), Lattice((2, 3), "rectangular")], ids=str)
def test_maps_equal_the_reference(lattice, learning_rate):
    inputs = np.random.default_rng(0).normal(size=(90, 3)).astype(np.float32)
    plan = {"epochs": 2, "radius": (2.0, 1.0), "learning_rate": learning_rate}
    *_, found = train_map(inputs, lattice, np.random.default_rng(1), **plan)
    expected = reference.kohonen(inputs, lattice.places(), np.random.default_rng(1), **plan)
    np.testing.assert_allclose(found.vectors, expected, atol=1e-4)


@pytest.mark.parametrize(("kind", "neighbours"), [("hexagonal", 6), ("rectangular", 8)])
def test_inner_units_have_the_lattices_number_of_neighbours(kind, neighbours):
    lattice = Lattice((11, 7), kind)
    touching = (reference.squared_distances(lattice.places(), lattice.places()) < lattice.reach**2).sum(1) - 1
    assert (touching.reshape(11, 7)[1:-1, 1:-1] == neighbours).all()


@pytest.mark.parametrize(("target", "metric"), [("ring", "accuracy"), ("amount", "r2")])
def test_rbf_networks_and_perceptrons_learn_what_no_line_can(tmp_path, target, metric):
    models = {"rbf": {"centres": 40}, "mlp": {"hidden": [16, 8], "restarts": 3}, "linear": {}}
    data = {**write_table(tmp_path, target), "drop": ["noise", "colour"]}
    scores = {name: m["test"][metric]["mean"] for name, m in run_one(data, models, metrics=[metric])["models"].items()}
    assert min(scores["rbf"], scores["mlp"]) > scores["linear"] + 0.2

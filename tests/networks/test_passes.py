import numpy as np
import pytest

from evoframe.networks import Backprop, Network, Topology, graphs
from evoframe.networks.activations import COMPILED
from tests.networks import reference

OUTPUTS = ["linear", "sigmoid", "softmax"]


def some_topology(rng, output, shape):
    if shape == "layers":  # whole tiles, left-over units, and a tile among the outputs
        return Topology.layered([5, 9, 4, 6], rng.choice(["tanh", "sigmoid", "relu"]), output)
    if shape == "mended layers":  # tiles that begin anywhere, beside units with wiring of their own
        mask = Topology.layered([5, 14, 11, 5], "tanh", output).mask.copy()
        mask.flat[rng.choice(np.flatnonzero(mask), 3)] = False
        return Topology(mask, tuple(rng.choice(["tanh", "sigmoid", "relu"], 25)), output)
    if shape == "every activation":
        mask = Topology.layered([5, 9, 2, 3], "tanh", output).mask
        return Topology(mask, (*rng.permutation(reference.HIDDEN), "sine", "bent"), output, (reference.BENT,))
    return reference.random_topology(rng, output, density=rng.uniform(0.1, 1))


@pytest.fixture(params=["layers", "every activation", "graph", "mended layers"])
def shape(request):
    return request.param


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("rows", [1, 63, 64, 65, 200])
def test_predictions_equal_the_reference(shape, output, rows):
    rng = np.random.default_rng(rows)
    topology = some_topology(rng, output, shape)
    network, inputs = Network(topology, rng.normal(size=topology.connections)), rng.normal(size=(rows, 5))
    expected = reference.predict(topology, network.matrix(), inputs)
    np.testing.assert_allclose(network.predict(inputs), expected, atol=2e-5, rtol=2e-5)


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("seed", range(3))
def test_gradients_equal_finite_differences(shape, output, seed):
    rng = np.random.default_rng(seed)
    topology = some_topology(rng, output, shape)
    rows = reference.random_rows(rng, topology, 70)
    one_step = Backprop(optimizer="sgd", learning_rate=1, batch_size=70, epochs=1)
    before = reference.first_matrix(topology, one_step, rows)
    found = before - reference.kernel_training(topology, one_step, rows).network.matrix()
    expected = np.zeros_like(before)
    for cell in map(tuple, np.argwhere(topology.with_biases())):
        nudge = np.zeros_like(before)
        nudge[cell] = 1e-7
        expected[cell] = (
            reference.loss(topology, before + nudge, *rows) - reference.loss(topology, before - nudge, *rows)
        ) / 2e-7
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_neighbours_with_the_same_wiring_form_tiles():
    seats = graphs.graph_of(Topology.layered([5, 9, 4, 6], "tanh", "linear")).seat
    assert "".join(map(str, seats[:19])) == "123412340" + "1234" + "123400"


@pytest.mark.parametrize("activation", reference.HIDDEN)
def test_activations_are_accurate_from_subnormal_to_huge_values(activation):
    sizes = np.geomspace(1e-42, 1e30, 500)
    inputs = np.concatenate([sizes, -sizes, np.linspace(-20, 20, 999)])[:, None].astype(np.float32)
    topology = Topology.layered([1, 1, 1], reference.BENT if activation == "bent" else activation, "linear")
    expected = reference.ACTIVATE[activation](inputs.astype(float))
    np.testing.assert_allclose(Network(topology, [0, 1, 0, 1]).predict(inputs), expected, atol=3e-6, rtol=1e-6)
    function = COMPILED.get(activation, reference.BENT)
    np.testing.assert_allclose(function.apply(inputs), expected, atol=3e-6, rtol=1e-6)


@pytest.mark.parametrize("name", ["swish", "linear", "softmax", "curve"])
def test_an_activation_with_neither_a_kernel_nor_a_curve_is_refused(name):
    with pytest.raises(ValueError, match=f"activations must be among .* not {{'{name}'}}"):
        Topology.layered([1, 1, 1], name, "linear")


def test_tanh_stays_within_one_so_that_its_slope_keeps_its_sign():
    network = Network(Topology.layered([1, 1, 1], "tanh", "linear"), [0, 1, 0, 1])
    assert np.abs(network.predict(np.linspace(-9, 9, 100_001)[:, None])).max() < 1

import numpy as np
import pytest

from evoframe.api import TrainedModel
from evoframe.networks import Codebook, Ensemble, Lattice, Network, RadialLayer, RbfNetwork, Topology
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.steps import Impute
from evoframe.preparation.target import Target
from evoframe.report.figures import canvas, clusters
from evoframe.report.figures.network_diagram import network
from evoframe.report.figures.network_outline import MOST_LINES, MOST_NAMES, wiring_of


@pytest.fixture(autouse=True)
def styled():
    with canvas.styled():
        yield


def trained(predictor, columns, each=1, classes=("no", "yes")):
    names = [f"c{column}" for column in range(columns)]
    inputs = [
        Input(name=f"{name} bin {part}" if part else name, column=name, source=Impute(value=0))
        for name in names
        for part in range(each)
    ]
    preparation = Preparation(columns=dict.fromkeys(names, "numeric"), inputs=inputs)
    return TrainedModel(preparation, predictor, Target(task="classification", names=("y",), classes=classes))


def layered(*sizes):
    topology = Topology.layered(sizes, "relu", "softmax")
    return Network(topology, np.random.default_rng(0).normal(size=topology.connections))


def test_the_lines_are_the_weights_and_an_unused_input_is_left_out():
    mask = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], bool)
    drawing = network(trained(Network(Topology(mask, ("tanh",), "softmax"), [9, 1, 9, -2, 9, 3]), 3))
    assert drawing.numbers.values.tolist() == [["c0", "tanh 1", 1], ["c2", "no", -2], ["tanh 1", "yes", 3]]
    assert {text.get_text() for text in drawing.figure.axes[0].texts} == {"c0", "c2", "no", "yes"}
    assert "without 1 of its 3 inputs" in drawing.caption


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: Ensemble((one, layered(2, 2)))], ids=["one", "ensemble"])
def test_a_logistic_output_is_named_after_the_second_class(wrap):
    mask = np.array([[1, 0, 0], [0, 1, 1]], bool)
    drawing = network(trained(wrap(Network(Topology(mask, ("tanh",), "logistic"), [9, 1, 9, -2, 3])), 2))
    assert drawing.numbers.values.tolist() == [["c0", "tanh 1", 1], ["c1", "yes", -2], ["tanh 1", "yes", 3]]
    assert {text.get_text() for text in drawing.figure.axes[0].texts} == {"c0", "c1", "yes"}


def test_a_network_of_biases_alone_is_drawn():
    drawing = network(trained(Network.linear(np.zeros((2, 3)), np.ones(2), "softmax"), 3))
    assert drawing.numbers.empty
    assert b">yes<" in canvas.to_svg(drawing.figure)[0]


def test_a_unit_without_sources_stands_in_the_first_layer():
    mask = np.array([[0, 0, 0], [1, 1, 0], [0, 0, 1], [1, 0, 0]], bool)
    wiring = wiring_of(trained(Network(Topology(mask, ("tanh", "relu"), "softmax"), np.ones(8)), 1))
    assert wiring.depths().tolist() == [0, 1, 2, 3, 3]


def test_the_inputs_of_a_column_are_joined_by_their_strongest_weight():
    weights = np.tile([1, -5, 2], (2, 20))
    wiring = wiring_of(trained(Network.linear(weights, np.zeros(2), "softmax"), 20, each=3))
    assert wiring.inputs == [f"c{column}" for column in range(20)]
    assert (wiring.weights == -5).all()


def test_a_wide_network_stays_small_and_loses_no_unit():
    drawing = network(trained(layered(500, 100, 60), 500, classes=tuple(map(str, range(60)))))
    sources, targets = set(drawing.numbers["source"]), set(drawing.numbers["target"])
    assert (len(drawing.numbers), len(sources), len(targets)) == (MOST_LINES, MOST_NAMES + 100, 160)
    assert f"({500 - MOST_NAMES + 1} weaker)" in sources
    assert len(canvas.to_svg(drawing.figure)[0]) < 120_000


def test_an_ensemble_shows_one_member_and_counts_them_all():
    drawing = network(trained(Ensemble((layered(2, 3, 2),) * 4), 2))
    assert len(drawing.numbers) == 12
    assert "has 68 connections. This is the first of the 4 members" in drawing.caption


def test_an_rbf_network_shows_its_centres():
    rbf = RbfNetwork(
        RadialLayer(np.array([[2.0, 3.0]]), np.ones(1)), Network.linear([[4], [5]], np.zeros(2), "softmax")
    )
    assert network(trained(rbf, 2)).numbers.values.tolist() == [
        ["c0", "radial 1", 2],
        ["c1", "radial 1", 3],
        ["radial 1", "no", 4],
        ["radial 1", "yes", 5],
    ]


@pytest.mark.parametrize(("shape", "kind"), [((1, 1), "hexagonal"), ((1, 5), "rectangular"), ((40, 30), "hexagonal")])
def test_maps_of_any_shape_make_small_files(shape, kind):
    lattice = Lattice(shape, kind)
    vectors = np.column_stack([lattice.places()[:, 0], np.zeros(lattice.units)])
    codebook = Codebook(vectors, np.arange(lattice.units), lattice)
    chart = clusters.Map(trained(codebook, 2), codebook, lattice)
    for drawing in (chart.u_matrix(), chart.hits([1] * lattice.units), chart.planes()):
        assert drawing.numbers["unit"].nunique() == lattice.units
        assert len(canvas.to_svg(drawing.figure)[0]) < 200_000


def test_a_border_runs_between_two_clusters():
    lattice = Lattice((2, 2), "rectangular")
    codebook = Codebook(np.eye(4), np.array([0, 1, 0, 1]), lattice)
    (axes, _) = clusters.Map(trained(codebook, 4), codebook, lattice).u_matrix().figure.axes
    ends = np.concatenate(axes.collections[-1].get_segments()) / axes.get_xlim()[1]
    assert ends[:, 0] == pytest.approx(0.5)
    assert sorted(ends[:, 1]) == pytest.approx([0, 0.5, 0.5, 1])

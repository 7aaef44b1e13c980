import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from evoframe.networks import Backprop, Network, Topology
from evoframe.networks.topology import live_units, weight_cells, working_units
from tests.networks import reference


def wired(*rows, output="linear", outputs=1):
    mask = np.array([[cell == "x" for cell in row] for row in rows])
    return Topology(mask, ("tanh",) * (len(rows) - outputs), output)


def test_no_connection_gives_a_finite_model_of_biases():
    topology = wired("....", "....", "....", "....", output="softmax", outputs=2).pruned()
    rows = np.ones((100, 2)), np.eye(2)[np.arange(100) // 80], np.ones(100)
    network = reference.kernel_training(topology, Backprop(batch_size=100, epochs=400), rows).network
    assert network.connections == 2
    np.testing.assert_allclose(network.predict(np.zeros((1, 2))), [[0.8, 0.2]], atol=0.01)


def test_a_unit_with_no_path_to_an_output_changes_neither_size_nor_identity():
    with_dead_end, without = wired("x...", "x.x.", ".x..", "x...", outputs=2), wired(".x", "x.", outputs=2)
    assert with_dead_end.pruned().connections == without.connections == 4
    assert with_dead_end.pruned().digest == without.digest


def test_a_unit_with_no_input_does_not_silence_those_after_it():
    topology = wired("...", "xx.", "..x").pruned()
    network = Network(topology, [0.5, 0, 1, 1, 0, 1])
    np.testing.assert_allclose(network.predict([[0], [1]]), np.tanh([[np.tanh(0.5)], [1 + np.tanh(0.5)]]), atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_pruning_keeps_exactly_the_units_with_a_path_and_every_prediction(seed):
    rng = np.random.default_rng(seed)
    topology = reference.random_topology(rng, "linear", hidden=12, density=0.15)
    reads = np.pad(topology.mask[:, 5:], [(0, 0), (0, 3)])
    live = np.isfinite(shortest_path(reads, indices=[12, 13, 14])[:, :12]).any(0)
    np.testing.assert_array_equal(live_units(topology.mask, 12), live)
    is_fed = np.isfinite(shortest_path(reads)[:12, :12]) @ topology.mask[:12, :5].any(1)
    working, weights = working_units(topology.mask, 12)
    np.testing.assert_array_equal(working, live & is_fed)
    cells = topology.with_biases() & np.outer(np.r_[working, [True] * 3], np.r_[[True] * 6, working])
    np.testing.assert_array_equal(weight_cells(topology.mask, working), cells)
    assert weights == cells.sum()
    whole, pruned = Network(topology, rng.normal(size=topology.connections)), topology.pruned()
    kept = whole.matrix()[np.r_[live, [True] * 3]][:, np.r_[[True] * 6, live]]
    inputs = rng.normal(size=(5, 5))
    np.testing.assert_array_equal(Network(pruned, kept[pruned.with_biases()]).predict(inputs), whole.predict(inputs))


@pytest.mark.parametrize("rows", [(".x.", "...", "..x"), ("..x", ".x.", "..x")], ids=["itself", "a cycle"])
def test_a_unit_reads_only_earlier_ones(rows):
    with pytest.raises(ValueError, match="feed-forward"):
        wired(*rows)


def test_a_softmax_needs_two_outputs():
    with pytest.raises(ValueError, match="learns nothing"):
        wired("x", output="softmax")

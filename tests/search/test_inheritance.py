"""Weights pass from parent to child, and sensitivities say what to cut and what to add."""

import numpy as np
import pytest

from evoframe.api import Backprop, Job, RowFacts, Rows, Space, Training
from evoframe.networks import Network, Topology
from evoframe.networks.sensitivity import Sample, Sensitivity
from evoframe.search.cuts import cut
from evoframe.search.inheritance import first_weights, trained
from evoframe.training.resources import Resources
from evoframe.training.trainer import PoolTrainer
from evoframe_plugins.mutations import Grow, Prune

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(400, 4)).astype(np.float32)
INPUTS[:, 3] = INPUTS[:, 0]
SPACE = Space(4, 3, 1, "linear", ("tanh",), (0, 1, 2, 3), (False,) * 4, 0.01, 0.0)


def parent(matrix, targets=None, inputs=INPUTS):
    """A genome that has been trained to matrix[hidden + output, bias + inputs + hidden]."""
    matrix = np.array(matrix, np.float32)
    genome = SPACE.empty().replace(connections=matrix[:, 1:] != 0)
    cells = np.column_stack([[*genome.live, True], genome.connections])
    training = Training(genome.topology, matrix[cells], 0.0, 0.0, 1, np.zeros((1, 2)))
    targets = training.network.predict(inputs) if targets is None else targets
    return trained(genome, training, Sample.of(inputs, targets, np.ones(len(inputs)), RNG), inherit=True)


def linear(*weights, **rows):
    return parent([[0] * 8] * 3 + [[0.5, *weights, 0, 0, 0]], **rows)


def switched(genome, *cells):
    connections = genome.connections.copy()
    for cell in cells:
        connections[cell] ^= True
    return genome.replace(connections=connections)


def outputs(genome):
    return Network(genome.topology, first_weights(genome)).predict(INPUTS)


def test_replace_keeps_the_weights_that_survive_and_new_ones_start_at_zero():
    child = switched(linear(1, 2, 0, 0), (3, 0), (3, 2))
    assert child.weights[3].tolist() == [0, 2, 0, 0, 0, 0, 0]
    assert child.biases[3] == 0.5
    assert switched(child, (3, 0)).weights[3, 0] == 0


def test_a_unit_that_wakes_is_drawn_afresh_and_does_not_disturb_its_reader():
    weights = first_weights(switched(linear(1, 2, 0, 0), (0, 1), (3, 4)))
    np.testing.assert_array_equal(weights, [np.nan, np.nan, 0.5, 1, 2, 0])


def test_a_copy_of_an_input_takes_over_from_it():
    genome = linear(1, 2, 0, 3)
    np.testing.assert_allclose(outputs(switched(genome, (3, 3))), outputs(genome), atol=0.02)


def test_only_one_of_two_copies_is_harmless_to_cut():
    assert cut(linear(3, 0.5, 0, 3), 3, RNG).connections[3, :4].tolist() in ([1, 1, 0, 0], [0, 1, 0, 1])


def test_a_unit_with_no_input_passes_into_its_readers_bias():
    genome = parent([[1, 1e-4, 0, 0, 0, 0, 0, 0], [0] * 8, [0] * 8, [0.5, 0, 2, 0, 0, 3, 0, 0]])
    child = switched(genome, (0, 0))
    assert (genome.topology.connections, child.topology.connections) == (5, 2)
    np.testing.assert_allclose(first_weights(child), [0.5 + 3 * np.tanh(1), 2], atol=1e-3)


def test_cuts_go_by_harm_and_not_by_size():
    genome = linear(0.1, 5, 0, 0, inputs=INPUTS * np.float32([10, 0.001, 1, 1]))
    assert Prune(rate=1, share=0).mutate(genome, RNG).connections[3, :2].tolist() == [True, False]


def test_growth_follows_the_gradient():
    genome = linear(1, 0, 0, 0, targets=INPUTS[:, [0]] + INPUTS[:, [2]] + 0.5)
    assert Grow(share=0).mutate(genome, RNG).connections[3, :4].tolist() == [True, False, True, False]
    assert genome.gains[3, 2] == pytest.approx(INPUTS[:, 2].var() / 2, rel=0.02)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu"])
@pytest.mark.parametrize(("output", "count"), [("linear", 2), ("sigmoid", 2), ("softmax", 3), ("logistic", 1)])
def test_a_harm_is_the_rise_in_the_loss(activation, output, count):
    rng, topology = np.random.default_rng(1), Topology.layered([3, 2, count], activation, output)
    inputs, weights = rng.normal(size=(20_000, 3)).astype(np.float32), rng.uniform(0.5, 1, topology.connections)
    weights[1], weights[-1] = 0.05, -1  # A parabola holds only for a small change.
    network = Network(topology, weights)
    wanted = network.predict(inputs).astype(float)
    sample = Sample.of(inputs, wanted.astype("f"), np.ones(len(inputs)), rng)
    sensitivity = Sensitivity(network, sample, topology.with_biases())
    cells = topology.with_biases()
    cells[0, 1] = False
    matrix = (network.matrix() + sensitivity.compensation(cells)) * cells
    got = Network(topology, matrix[topology.with_biases()]).predict(inputs).astype(float)
    # Cross-entropy rises by the chi-squared distance, to second order.
    rise = ((got - wanted) ** 2 / (wanted if output in ("softmax", "logistic") else 1)).sum(1).mean() / 2
    assert sensitivity.harms[0, 0] == pytest.approx(rise, rel=0.15)


def test_training_starts_from_the_given_weights_and_the_journal_tells_them_apart():
    class Journal(dict):
        put = dict.__setitem__

    rows = Rows("regression", INPUTS, INPUTS[:, :1], np.ones(400), (), (), (), (), RowFacts(400))
    topology, still = Topology.layered([4, 1], "tanh", "linear"), Backprop(learning_rate=1e-9, epochs=1)
    starts = [np.full(5, 1, np.float32), np.full(5, 2, np.float32), np.float32([np.nan, 3, 3, 3, 3])]
    with Resources(1, Journal()) as resources:
        trainer = PoolTrainer(rows, [], "seed", resources)
        done = [trainer.train([Job(topology, still, weights=start)])[0][0].weights for start in starts * 2]
    np.testing.assert_allclose([weights[1:] for weights in done], [start[1:] for start in starts * 2], atol=1e-6)
    assert 0 < abs(done[2][0]) < 1
    assert resources.trainings == {"computed": 3, "reused": 3}


@pytest.mark.parametrize("changes", [{"weights": np.zeros(3)}, {"biases": None}, {"biases": np.full(4, np.inf)}])
def test_weights_of_the_wrong_form_are_refused(changes):
    with pytest.raises(ValueError, match="weights"):
        linear(1, 2, 0, 0).replace(**changes)

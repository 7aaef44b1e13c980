import numpy as np
import pytest

from evoframe.networks import Backprop, Topology
from evoframe.networks.backprop import StopFlag, TrainingRows, train
from tests.networks import reference

LINE = Topology.layered([2, 1], "tanh", "linear")


def made_up(output="softmax", rows=150):
    rng = np.random.default_rng(1)
    topology = reference.random_topology(rng, output)
    return topology, reference.random_rows(rng, topology, rows)


@pytest.mark.parametrize("output", ["linear", "sigmoid", "softmax"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimizer": "sgd", "learning_rate": 0.05},
        {"optimizer": "sgd", "momentum": 0.0, "batch_size": 1, "epochs": 1},
        {"batch_size": 7},
        {"batch_size": 100},
        {"batch_size": 10**9},
        {"weight_decay": 0.5},
        {"lasso": 0.5},
        {"label_smoothing": 0.2},
        {"averaging": 0.3},
        {"steps": 2},
        {"steps": 14, "annealing": True},
    ],
    ids=str,
)
def test_training_equals_the_reference(output, settings):
    (topology, rows), plan = made_up(output), Backprop(**{"epochs": 3, **settings})
    *_, expected = reference.descend(topology, reference.first_matrix(topology, plan, rows), plan, *rows)
    training = reference.kernel_training(topology, plan, rows)
    np.testing.assert_allclose(training.network.matrix(), expected, atol=1e-4)
    assert training.training_error == pytest.approx(reference.squared_error(topology, expected, *rows), rel=1e-4)


def test_a_logistic_output_learns_as_a_softmax_whose_first_unit_stays_at_zero():
    rng, plan = np.random.default_rng(0), Backprop(optimizer="sgd", momentum=0, epochs=1, batch_size=150)
    topology = reference.random_topology(rng, "logistic", outputs=1)
    pair = Topology(np.insert(topology.mask, -1, False, 0), topology.activations, "softmax")
    inputs, targets, weights = rows = reference.random_rows(rng, pair, 150)
    first = np.insert(reference.first_matrix(topology, plan, rows), -1, 0, 0)
    expected = first - plan.learning_rate * reference.gradient(pair, first, inputs, targets, weights / weights.sum())
    expected[-2] = 0
    training = reference.kernel_training(topology, plan, rows)
    np.testing.assert_allclose(np.insert(training.network.matrix(), -1, 0, 0), expected, atol=1e-6)
    np.testing.assert_allclose(training.network.predict(inputs), reference.predict(pair, expected, inputs), atol=1e-5)
    assert training.training_error == pytest.approx(reference.squared_error(pair, expected, *rows), rel=1e-4)


def test_early_stopping_keeps_the_epoch_with_the_lowest_validation_error():
    (topology, rows), plan = made_up("linear"), Backprop(learning_rate=0.05, epochs=500, patience=4)
    rows[1][:] += np.random.default_rng(0).normal(size=rows[1].shape)
    learnt, held = [part[:30] for part in rows], [part[30:] for part in rows]
    training = reference.kernel_training(topology, plan, rows, (np.arange(30), np.arange(30, 150)))
    epochs = reference.descend(topology, reference.first_matrix(topology, plan, rows), plan, *learnt)
    errors = [reference.squared_error(topology, next(epochs), *held) for _ in training.curve]
    np.testing.assert_allclose(training.curve[:, 1], errors, rtol=1e-4)
    assert training.epoch == np.argmin(errors) + 1 == len(errors) - 4
    assert training.validation_error == pytest.approx(
        reference.squared_error(topology, training.network.matrix(), *held)
    )


def test_a_row_without_weight_teaches_nothing():
    topology, (inputs, targets, weights) = made_up()
    weights[::3], other = 0, targets.copy()
    other[::3] = other[::3, ::-1]
    a, b = (reference.kernel_training(topology, Backprop(epochs=3), (inputs, t, weights)) for t in (targets, other))
    np.testing.assert_array_equal(a.weights, b.weights)


def test_a_replicate_does_not_depend_on_those_before_it():
    topology, rows = made_up()
    blocks = TrainingRows(*rows, [(np.arange(100), np.arange(100, 150)), (np.arange(20, 150), np.arange(20))])
    starts, plan = [(0, 2**63), (1, 7**20), (1, 3**30)], Backprop(epochs=5, averaging=0.1)
    together = [training.weights for training in train(topology, plan, blocks, starts, StopFlag())]
    np.testing.assert_array_equal(together, [train(topology, plan, blocks, [s], StopFlag())[0].weights for s in starts])
    assert not np.allclose(together[1], together[2], atol=0.1)


def test_first_weights_give_each_unit_a_variance_near_1():
    topology = Topology.layered([399, 50, 2], "tanh", "linear")
    rows = reference.random_rows(np.random.default_rng(0), topology, 2)
    first_layer = reference.first_matrix(topology, Backprop(), rows)[:50, :400]
    assert (first_layer**2).sum(1).mean() == pytest.approx(1, abs=0.03)
    assert first_layer.mean() == pytest.approx(0, abs=0.002)


@pytest.mark.parametrize(
    ("scale", "plan"), [(1, Backprop(optimizer="sgd", learning_rate=1e6)), (1e21, Backprop()), (1e12, Backprop())]
)
def test_divergence_gives_infinite_errors_even_if_only_adams_moment_overflows(scale, plan):
    inputs, targets, weights = reference.random_rows(np.random.default_rng(0), LINE, 100)
    training = reference.kernel_training(LINE, plan, (inputs * scale, targets, weights))
    assert training.diverged
    assert training.validation_error == np.inf


def test_weights_of_dead_units_never_become_subnormal():
    topology = Topology.layered([2, 30, 1], "relu", "linear")
    rows = np.full((64, 2), 1e-41), np.zeros((64, 1)), np.ones(64)
    weights = reference.kernel_training(topology, Backprop(weight_decay=30, epochs=260, averaging=0.01), rows).weights
    assert (weights == 0).any()
    assert np.abs(weights[weights != 0]).min() > 1e-20


def test_a_raised_flag_stops_the_training():
    (stop := StopFlag()).set()
    rows = TrainingRows(np.ones((9, 2)), np.ones((9, 1)), np.ones(9), [(np.arange(9), reference.NO_ROWS)])
    assert train(LINE, Backprop(epochs=10**6), rows, [(0, 1)], stop) is None


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"inputs": np.ones((9, 3))}, "the rows have 3"),
        ({"inputs": np.ones(9)}, "shape"),
        ({"inputs": np.full((9, 2), np.nan)}, "finite"),
        ({"targets": np.ones((8, 1))}, "every row needs"),
        ({"weights": -np.ones(9)}, "not negative"),
        ({"weights": np.zeros(9)}, "some weight"),
        ({"training": [0, 9]}, "from 0 to 8"),
        ({"training": [-1]}, "from 0 to 8"),
        ({"training": [0.5]}, "whole numbers"),
        ({"training": []}, "a training row"),
        ({"split": 1}, "from 0 to 0"),
    ],
)
def test_the_front_checks_what_the_kernel_does_not(change, complaint):
    def attempt(inputs, targets, weights, training=range(9), split=0):
        train(LINE, Backprop(), TrainingRows(inputs, targets, weights, [(training, [])]), [(split, 1)], StopFlag())

    with pytest.raises(ValueError, match=complaint):
        attempt(**{"inputs": np.ones((9, 2)), "targets": np.ones((9, 1)), "weights": np.ones(9), **change})


@pytest.mark.parametrize("setting", [{"batch_size": 0}, {"epochs": 0}, {"lasso": np.nan}, {"optimizer": "newton"}])
def test_settings_out_of_range_are_refused(setting):
    with pytest.raises(ValueError, match=r"out of range|must be an Optimizer"):
        Backprop(**setting)

"""Slow and obvious versions of the kernels, in float64. A network is a matrix with zeros for missing connections."""

import dataclasses
import itertools

import numpy as np

from evoframe.networks import ActivationCurve, Topology
from evoframe.networks.backprop import StopFlag, TrainingRows, train

NO_ROWS = np.arange(0)
ACTIVATE = {
    "tanh": np.tanh,
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "relu": lambda x: np.maximum(x, 0),
    "linear": lambda x: x,
    "identity": lambda x: x,
    "sine": lambda x: np.sin(np.clip(x, -1e4, 1e4)),
    "gaussian": lambda x: np.exp(-x * x),
    "square": lambda x: np.minimum(x * x, 1e8),
    "abs": np.abs,
    "bent": lambda x: np.interp(x, [-1e4, -0.5, 1, 1e4], [-0.25 * (1e4 - 0.5) - 0.5, -0.5, 1, 1 - 0.5 * (1e4 - 1)]),
}
BENT = ActivationCurve("bent", 2, tuple(ACTIVATE["bent"](np.linspace(-2, 2, 513))))
HIDDEN = [name for name in ACTIVATE if name != "linear"]


def slope(name, sums):
    return (ACTIVATE[name](sums + 1e-7) - ACTIVATE[name](sums - 1e-7)) / 2e-7


def random_topology(rng, output, inputs=5, hidden=7, outputs=3, density=0.5):
    allowed = np.tri(hidden + outputs, inputs + hidden, inputs - 1, dtype=bool)
    activations = rng.choice(["tanh", "sigmoid", "relu"], hidden)
    return Topology(allowed & (rng.random(allowed.shape) < density), tuple(activations), output)


def random_rows(rng, topology, rows):
    inputs = rng.normal(size=(rows, topology.inputs))
    targets = np.tanh(inputs @ rng.normal(size=(topology.inputs, topology.outputs)))
    if topology.output != "linear":
        targets = np.eye(topology.outputs)[targets.argmax(1)]
    return inputs.astype(np.float32), targets.astype(np.float32), rng.uniform(0.2, 3, rows)


def kernel_training(topology, backprop, rows, split=None, seed=12345678901234567):
    split = split or (np.arange(len(rows[0])), NO_ROWS)
    return train(topology, backprop, TrainingRows(*rows, [split]), [(0, seed)], StopFlag())[0]


def first_matrix(topology, backprop, rows):
    """The weights that `kernel_training` starts from."""
    still = dataclasses.replace(backprop, learning_rate=0, epochs=1)
    return kernel_training(topology, still, rows).network.matrix().astype(float)


def _activations(topology):
    return [*topology.activations, *[topology.output.replace("softmax", "linear")] * topology.outputs]


def forward(topology, matrix, inputs):
    """[row, bias + inputs + hidden + outputs]"""
    values = np.column_stack([np.ones(len(inputs)), inputs, np.zeros((len(inputs), len(matrix)))])
    for unit, name in enumerate(_activations(topology)):
        values[:, 1 + topology.inputs + unit] = ACTIVATE[name](values[:, : matrix.shape[1]] @ matrix[unit])
    if topology.output == "softmax":
        outputs = values[:, -topology.outputs :]
        outputs[:] = np.exp(outputs - np.logaddexp.reduce(outputs, 1, keepdims=True))
    return values


def predict(topology, matrix, inputs):
    return forward(topology, matrix, inputs)[:, -topology.outputs :]


def squared_error(topology, matrix, inputs, targets, weights):
    return np.average(((predict(topology, matrix, inputs) - targets) ** 2).sum(1), weights=weights)


def loss(topology, matrix, inputs, targets, weights):
    if topology.output != "softmax":
        return squared_error(topology, matrix, inputs, targets, weights) / 2
    return np.average(-(targets * np.log(predict(topology, matrix, inputs))).sum(1), weights=weights)


def gradient(topology, matrix, inputs, targets, weights):
    """Of the loss summed over the rows."""
    values = forward(topology, matrix, inputs)
    slopes, result = np.zeros_like(values), np.zeros_like(matrix)
    slopes[:, -topology.outputs :] = (values[:, -topology.outputs :] - targets) * weights[:, None]
    for unit, name in reversed(list(enumerate(_activations(topology)))):
        delta = slopes[:, 1 + topology.inputs + unit] * slope(name, values[:, : matrix.shape[1]] @ matrix[unit])
        result[unit] = delta @ values[:, : matrix.shape[1]]
        slopes[:, : matrix.shape[1]] += np.outer(delta, matrix[unit])
    return result * topology.with_biases()


def batch_orders(batches, skipped, state=12345678901234567):
    """The kernel's generator is Knuth's MMIX; its first numbers are spent on the weights."""

    def draw():
        nonlocal state
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        return state >> 32

    for _ in range(skipped):
        draw()
    while True:
        order = list(range(batches))
        for last in range(batches):
            other = draw() * (last + 1) >> 32
            order[last], order[other] = order[other], order[last]
        yield order


def descend(topology, matrix, plan, inputs, targets, weights):
    """Yield the matrix after each epoch."""
    size, weights = min(plan.batch_size, len(inputs)), weights / weights.mean()
    if topology.output != "linear":
        targets = (1 - plan.label_smoothing) * targets + plan.label_smoothing / topology.outputs
    is_weight = topology.with_biases() & (np.arange(matrix.shape[1]) > 0)
    mean = square = average = np.zeros_like(matrix)
    count, step = -(-len(inputs) // size), 0
    batches, length = itertools.chain.from_iterable(batch_orders(count, topology.connections)), plan.steps or count
    for _ in range(plan.epochs):
        for batch in itertools.islice(batches, length):
            rows, step = slice(batch * size, (batch + 1) * size), step + 1
            slope = gradient(topology, matrix, inputs[rows], targets[rows], weights[rows]) / size
            slope += plan.lasso / len(inputs) * np.sign(matrix) * is_weight
            if plan.optimizer == "adam":
                mean, square = plan.momentum * mean + (1 - plan.momentum) * slope, 0.99 * square + 0.01 * slope**2
                move = mean / (1 - plan.momentum**step) / np.sqrt(square / (1 - 0.99**step) + 1e-16)
            else:
                move = mean = plan.momentum * mean + slope
            share = min(step / 30, 1 - (step - 1) / (length * plan.epochs)) if plan.annealing else 1
            matrix = matrix - share * plan.learning_rate * (move + plan.weight_decay * matrix * is_weight)
            average = average + (matrix - average) / (1 + (step - 1) * plan.averaging)
        yield average


def squared_distances(rows, vectors):
    return ((rows[:, None].astype(float) - vectors) ** 2).sum(2)


def kohonen(inputs, places, rng, epochs, radius, learning_rate):
    vectors = inputs[rng.choice(len(inputs), len(places), replace=False)].astype(float)
    apart = squared_distances(places, places)
    for epoch in range(epochs):
        if learning_rate:
            for turn, row in enumerate(inputs[rng.permutation(len(inputs))], 1):
                elapsed = (epoch + turn / len(inputs)) / epochs
                reach, rate = (first * (last / first) ** elapsed for first, last in (radius, learning_rate))
                pull = np.exp(-apart[squared_distances(row[None], vectors).argmin()] / (2 * reach**2))
                vectors += rate * pull[:, None] * (row - vectors)
        else:
            reach = radius[0] * (radius[1] / radius[0]) ** ((epoch + 1) / epochs)
            pull = np.exp(-apart[squared_distances(inputs, vectors).argmin(1)] / (2 * reach**2))
            vectors = pull.T @ inputs / pull.sum(0)[:, None]
    return vectors

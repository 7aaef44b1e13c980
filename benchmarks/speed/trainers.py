"""Other tools' fastest ways to train many small networks. Each gives functions that return the trained layers."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from joblib import Parallel, delayed
from sklearn.neural_network import MLPClassifier

from benchmarks.speed.workloads import BATCH, RATE, THREADS

Layers = list[tuple[np.ndarray, np.ndarray]]  # weights[network, source, unit] and biases[network, unit]


def with_jax(layers: Layers, inputs: np.ndarray, targets: np.ndarray, epochs: int) -> Iterator[Callable]:
    """Four formulations: which one wins depends on the workload. A weight of zero is a missing connection."""
    import jax

    masks = None if all(weights.all() for weights, _ in layers) else [np.float32(w[0] != 0) for w, _ in layers]
    shares = [jax.tree.map(lambda a, i=i: jax.numpy.array(a[i::THREADS]), layers) for i in range(THREADS)]
    whole, pool = jax.tree.map(jax.numpy.array, layers), ThreadPoolExecutor(THREADS)
    for rows_last in (False, True):
        fit = _jax_fit(inputs, targets, epochs, masks, rows_last)
        batched, in_turn = jax.jit(jax.vmap(fit)), jax.jit(lambda share, fit=fit: jax.lax.map(fit, share))
        yield lambda f=batched: jax.block_until_ready(f(whole))
        yield lambda f=in_turn: [*pool.map(lambda share: jax.block_until_ready(f(share)), shares)][0]  # noqa: RUF015


def _jax_fit(inputs: np.ndarray, targets: np.ndarray, epochs: int, masks: list | None, rows_last: bool) -> Callable:
    import jax
    import jax.numpy as jnp

    batches = [part.reshape(-1, BATCH, part.shape[1]) for part in (inputs, targets)]
    batches = [jnp.array(part.transpose(0, 2, 1) if rows_last else part) for part in batches]

    def loss(layers, value, target):
        for depth, (weights, bias) in enumerate(layers):
            value, weights = jnp.tanh(value) if depth else value, weights * masks[depth] if masks else weights
            value = weights.T @ value + bias[:, None] if rows_last else value @ weights + bias
        return -(jax.nn.log_softmax(value, axis=0 if rows_last else 1) * target).sum()

    def step(state, batch):
        layers, mean, square, mean_mass, square_mass = state
        gradient, mean_mass, square_mass = jax.grad(loss)(layers, *batch), 0.9 * mean_mass + 1, 0.99 * square_mass + 1
        mean = jax.tree.map(lambda m, g: 0.9 * m + g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.99 * v + g * g, square, gradient)
        stride = RATE * jnp.sqrt(square_mass) / mean_mass
        layers = jax.tree.map(lambda w, m, v: w - stride * m / (jnp.sqrt(v) + 1e-7), layers, mean, square)
        return (layers, mean, square, mean_mass, square_mass), None

    def fit(layers):
        zeros = jax.tree.map(jnp.zeros_like, layers)
        start = layers, zeros, zeros, 0.0, 0.0
        return jax.lax.fori_loop(0, epochs, lambda _, state: jax.lax.scan(step, state, batches)[0], start)[0]

    return fit


def with_pytorch(layers: Layers, inputs: np.ndarray, targets: np.ndarray, epochs: int) -> Iterator[Callable]:
    """All networks in each matrix product, and fused Adam."""
    import torch

    torch.set_num_threads(THREADS)
    batches = list(zip(*(torch.tensor(part).split(BATCH) for part in (inputs, targets)), strict=True))

    def fit():
        own = [[torch.tensor(part, requires_grad=True) for part in layer] for layer in layers]
        adam = torch.optim.Adam([part for layer in own for part in layer], RATE, (0.9, 0.99), fused=True)
        for value, target in batches * epochs:
            value = value.expand(len(own[0][0]), -1, -1)
            for depth, (weights, bias) in enumerate(own):
                value = torch.baddbmm(bias[:, None], value.tanh() if depth else value, weights)
            adam.zero_grad()
            (-(value.log_softmax(2) * target).sum()).backward()
            adam.step()
        return [[part.detach().numpy() for part in layer] for layer in own]

    yield fit


def with_scikit_learn(layers: Layers, inputs: np.ndarray, targets: np.ndarray, epochs: int) -> Iterator[Callable]:
    """One process for each core. With two classes it has one output, and so a little less to do."""
    starts = [[(weights[n], biases[n]) for weights, biases in layers] for n in range(len(layers[0][0]))]
    yield lambda: Parallel(THREADS)(delayed(_sklearn_fit)(s, inputs, targets.argmax(1), epochs) for s in starts)[0]


def _sklearn_fit(start: list, inputs: np.ndarray, classes: np.ndarray, epochs: int) -> Layers:
    class FromGivenWeights(MLPClassifier):
        def _init_coef(self, fan_in, fan_out, dtype):
            weights, biases = next(layers)
            return weights[:, :fan_out].copy(), biases[:fan_out].copy()

    layers, hidden = iter(start), [len(biases) for _, biases in start[:-1]]
    settings = {"batch_size": BATCH, "learning_rate_init": RATE, "alpha": 0, "beta_2": 0.99, "epsilon": 1e-10}
    with warnings.catch_warnings(action="ignore"):  # It warns that a fixed number of epochs is no convergence.
        network = FromGivenWeights(hidden, "tanh", max_iter=epochs, n_iter_no_change=epochs, shuffle=False, **settings)
        network.fit(inputs, classes)
    return [(weights[None], biases[None]) for weights, biases in zip(network.coefs_, network.intercepts_, strict=True)]

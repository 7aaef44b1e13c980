"""A network's loss and gradient, for an optimizer that runs in Python."""

from collections.abc import Callable

import numpy as np

from evoframe.kernels import descent, passes
from evoframe.kernels.blocks import aligned_zeros, block_count, unpack
from evoframe.kernels.lanes import WIDTH
from evoframe.networks.backprop import Backprop, StopFlag, plan_of, scratch_for
from evoframe.networks.graphs import graph_of
from evoframe.networks.topology import Topology


class Objective:
    """`objective(weights)` gives the mean loss over the training rows, with the lasso, and its gradient.

    `settings` holds the model's `learning_rate`, `momentum`, `weight_decay` and `epochs`, for an optimizer that has a
    use for them. `is_bias` marks the biases among the weights.
    """

    def __init__(
        self,
        topology: Topology,
        settings: Backprop,
        blocks: descent.Blocks,
        span: tuple[int, int],  # the first block, and the rows
        seen: Callable[[np.ndarray], np.ndarray],  # checks the weights, and gives those that the passes see
        lasso: float,  # for each row
        signs: np.ndarray | int = 0,  # [connection] those that `seen` gives the weights
    ) -> None:
        self.settings, self.is_bias = settings, np.nonzero(topology.with_biases())[1] == 0
        self._graph, self._output, self._span, self._seen = graph_of(topology), topology.output, span, seen
        self._blocks, self._lasso = blocks._replace(parts=np.zeros((1, 2, 2), np.int64)), lasso
        self._signs = signs
        self._scratch, self._never = scratch_for(self._graph, 1), StopFlag().cell
        # One step of no length leaves the gradient as the velocity, so no other kernel needs compiling.
        standing = Backprop(optimizer="sgd", learning_rate=0, epochs=1, label_smoothing=settings.label_smoothing)
        self._plan = plan_of(standing, topology, 1, rounds=False)._replace(batch_size=2**62, steps=1)

    def __call__(self, weights: np.ndarray, batch: range | None = None) -> tuple[float, np.ndarray]:
        given, weights, (first, rows) = weights, self._seen(weights), self._span
        if batch is not None:
            if not (isinstance(batch, range) and 0 <= batch.start < batch.stop <= rows and batch.start % WIDTH == 0):
                raise ValueError("a batch must be one of objective.batches(rng)")
            first, rows = first + batch.start // WIDTH, batch.stop - batch.start
        loss, gradient = self.error(weights, first, rows) / 2, np.empty(len(weights))
        gradient[self._graph.order] = self._scratch.mean[: len(weights)]
        if self._output in ("softmax", "logistic") and loss < np.inf:
            loss = self._cross_entropy(weights, first, rows)
        # Past 0 the loss is level, but a weight that should come back still learns so.
        gradient[(np.multiply(given, self._signs) < 0) & (gradient * self._signs > 0)] = 0
        pull = self._lasso * np.sign(weights) * ~self.is_bias
        return loss + float(pull @ weights), gradient + pull

    def batches(self, rng: np.random.Generator) -> list[range]:
        """The rows in batches of `batch_size`, rounded up to a multiple of 64, and in a new order."""
        rows, size = self._span[1], block_count(self.settings.batch_size) * WIDTH
        return [range(start, min(start + size, rows)) for start in rng.permutation(range(0, rows, size)).tolist()]

    def error(self, weights: np.ndarray, first: int, rows: int) -> float:
        """As a `Training` has it, for the rows from a block on."""
        self._blocks.parts[0, 0] = first, rows
        runs = descent.Replicates(
            splits=np.zeros(1, np.int64),
            seeds=np.zeros(1, np.uint64),
            weights=np.array([weights], np.float32),
            curves=np.full((1, 1, 2), np.nan, np.float32),
            errors=np.full((1, 2), np.inf),
            epochs=np.zeros((1, 2), np.int64),
        )
        descent.train(self._graph, self._blocks, self._plan, self._scratch, runs, self._never)
        return float(runs.curves[0, 0, 0]) if runs.errors[0, 0] < np.inf else np.inf

    def _cross_entropy(self, weights: np.ndarray, first: int, rows: int) -> float:
        graph, stride, count = self._graph, self._blocks.stride, block_count(rows)
        cells, results = (
            self._blocks.cells[first * stride :][: count * stride],
            aligned_zeros(count * WIDTH * graph.outputs),
        )
        ordered = weights[graph.order].astype(np.float32)
        passes.predict(graph, ordered, cells, self._scratch.values, self._scratch.slopes, results)
        shares = unpack(results, rows, graph.outputs).astype(float)
        shares = np.hstack([1 - shares, shares]) if self._output == "logistic" else shares
        classes, smoothing = shares.shape[1], self.settings.label_smoothing
        last = unpack(cells.reshape(count, -1)[:, -(classes + 1) * WIDTH :], rows, classes + 1)
        desired = last[:, :-1] * (1 - smoothing) + smoothing / classes
        return float(-(desired * np.log(shares.clip(1e-30))).sum(1) @ last[:, -1] / rows)

"""The wiring of a feed-forward network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import Literal, get_args

import numpy as np

from evoframe import limits
from evoframe.digests import digest
from evoframe.kernels.wiring import mark_live, mark_weights
from evoframe.networks.activations import ActivationCurve, curves_for

Output = Literal["linear", "sigmoid", "softmax", "logistic"]


@lru_cache(maxsize=256)
def feed_forward_cells(inputs: int, hidden: int, outputs: int) -> np.ndarray:
    """bool[hidden + outputs, inputs + hidden]: a unit may read the inputs and the hidden units before it."""
    return frozen(np.tri(hidden + outputs, inputs + hidden, inputs - 1, dtype=bool))


def frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def checked_mask(mask: np.ndarray, hidden: int) -> np.ndarray:
    """A read-only copy of a connection matrix, once it is known to be feed-forward."""
    mask = np.array(mask, order="C")
    if mask.dtype != bool or mask.ndim != 2 or mask.shape[0] <= hidden or mask.shape[1] < hidden:
        raise ValueError(
            f"connections must be bool[hidden + outputs, inputs + hidden] for {hidden} hidden units, "
            f"not {mask.dtype}{list(mask.shape)}"
        )
    square = slice(hidden), slice(mask.shape[1] - hidden, None)
    if (backward := mask[square] > feed_forward_cells(0, hidden, 0)).any():
        unit, source = np.argwhere(backward)[0]
        raise ValueError(f"connections must be feed-forward, but hidden unit {unit} reads hidden unit {source}")
    return frozen(mask)


def live_units(mask: np.ndarray, hidden: int) -> np.ndarray:
    """bool[hidden]: the units with a path to an output."""
    mark_live(mask, live := np.zeros(hidden, bool), False)
    return live


def working_units(mask: np.ndarray, hidden: int) -> tuple[np.ndarray, int]:
    """bool[hidden]: the units on a path from an input to an output. And the weights of those and of the outputs."""
    return (live := np.zeros(hidden, bool)), mark_live(mask, live, True)


def weight_cells(mask: np.ndarray, live: np.ndarray) -> np.ndarray:
    """bool[hidden + outputs, bias + inputs + hidden]: the weights of the live units and the outputs."""
    mark_weights(mask, live, cells := np.zeros((len(mask), 1 + mask.shape[1]), bool))
    return frozen(cells)


@dataclass(frozen=True, eq=False)
class Topology:
    """`mask[hidden + outputs, inputs + hidden]` marks what each unit reads. Every unit also has a bias."""

    mask: np.ndarray
    activations: tuple[str, ...]  # [hidden]
    output: Output  # "softmax" and "logistic" train by cross-entropy, the others by squared error
    curves: tuple[ActivationCurve, ...] = ()  # for the activations that are not compiled

    def __post_init__(self) -> None:
        limits.HIDDEN_UNITS.check(len(self.activations))
        object.__setattr__(self, "activations", tuple(map(str, self.activations)))
        object.__setattr__(self, "mask", checked_mask(self.mask, self.hidden))
        object.__setattr__(self, "curves", curves_for(self.activations, self.curves))
        if self.output not in get_args(Output):
            raise ValueError(f"output must be one of {get_args(Output)}, not {self.output!r}")
        if self.output == "softmax" and self.outputs < 2:
            raise ValueError("a softmax over one output learns nothing: give each class an output")
        if self.output == "logistic" and self.outputs != 1:
            raise ValueError("a logistic output stands alone: it is the probability of the second of two classes")

    @classmethod
    def layered(cls, sizes: Sequence[int], activation: str | ActivationCurve, output: Output) -> "Topology":
        """Fully connected layers; `sizes` runs from the inputs to the outputs."""
        limits.HIDDEN_UNITS.check(sum(sizes[1:-1]))
        layer = np.repeat(np.arange(len(sizes)), sizes)
        mask = layer[sizes[0] :, None] == layer[: -sizes[-1]] + 1
        name, curves = (activation, ()) if isinstance(activation, str) else (activation.name, (activation,))
        return cls(mask, (name,) * sum(sizes[1:-1]), output, curves)

    @property
    def hidden(self) -> int:
        return len(self.activations)

    @property
    def inputs(self) -> int:
        return self.mask.shape[1] - self.hidden

    @property
    def outputs(self) -> int:
        return self.mask.shape[0] - self.hidden

    @property
    def targets(self) -> int:
        """The columns that it predicts. One logistic output serves two classes."""
        return 2 if self.output == "logistic" else self.outputs

    @cached_property
    def connections(self) -> int:
        """The number of weights, biases included."""
        return int(np.count_nonzero(self.mask)) + len(self.mask)

    @property
    def depth(self) -> int:
        """The number of connections on the longest path from an input to an output."""
        depth, reached = 0, np.count_nonzero(self.mask[:, : self.inputs], axis=1) > 0
        while reached.any():
            depth, reached = depth + 1, self.mask[:, self.inputs :] @ reached[: self.hidden]
        return depth

    @cached_property
    def digest(self) -> str:
        curves = (curve.digest for curve in self.curves)
        return digest(np.packbits(self.mask).tobytes(), self.mask.shape, self.activations, self.output, *curves)

    def pruned(self) -> "Topology":
        """Without the hidden units that reach no output."""
        live = live_units(self.mask, self.hidden)
        return self if live.all() else of_live_units(self.mask, self.activations, self.output, self.curves, live)

    def with_biases(self) -> np.ndarray:
        """bool[hidden + outputs, bias + inputs + hidden]. Weights are listed in the order of its true cells."""
        return np.concatenate([np.ones((len(self.mask), 1), bool), self.mask], axis=1)


def of_live_units(
    mask: np.ndarray, activations: Sequence[str], output: Output, curves: tuple[ActivationCurve, ...], live: np.ndarray
) -> Topology:
    kept = np.ones(mask.shape[1] - len(live) + len(mask), bool)  # [inputs + hidden + outputs]
    kept[-len(mask) : mask.shape[1]] = live
    mask = mask[kept[-len(mask) :]].compress(kept[: mask.shape[1]], axis=1)
    return Topology(mask, tuple(compress(activations, live.tolist())), output, curves)

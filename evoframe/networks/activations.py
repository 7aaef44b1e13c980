"""The activations of hidden units: those that the kernels compile, and curves for all others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from evoframe.digests import digest
from evoframe.kernels import activations as kernels
from evoframe.operations import Function, Interpolate, Operation

Activation = Literal["tanh", "sigmoid", "relu"]  # those that every exporter knows
SEGMENTS = 512
_HIGHEST = 1e9  # A curve's last segment is continued, and must not overflow.


class Compiled(NamedTuple):
    code: int
    apply: Callable[[np.ndarray], np.ndarray]
    definition: str  # for the exports, as that of an `operations.Function` of z


def _bounded(sums: np.ndarray) -> np.ndarray:
    return np.clip(sums, -kernels.LARGEST_SUM, kernels.LARGEST_SUM)


_SUM = f"within(z, {kernels.LARGEST_SUM})"
COMPILED = {
    "tanh": Compiled(kernels.TANH, np.tanh, "tanh(z)"),
    "sigmoid": Compiled(kernels.SIGMOID, expit, "1 / (1 + exp(-within(z, 30)))"),
    "relu": Compiled(kernels.RELU, lambda x: np.maximum(x, 0), "max(z, 0)"),
    "identity": Compiled(kernels.LINEAR, np.positive, "z"),
    "sine": Compiled(kernels.SINE, lambda x: np.sin(_bounded(x)), f"sin({_SUM})"),
    "gaussian": Compiled(
        kernels.GAUSSIAN, lambda x: np.exp(-np.minimum(np.square(_bounded(x)), 30)), f"exp(-within(z, {30**0.5})**2)"
    ),
    "square": Compiled(kernels.SQUARE, lambda x: np.square(_bounded(x)), f"{_SUM}**2"),
    "abs": Compiled(kernels.ABS, np.abs, "abs(z)"),
}


@dataclass(frozen=True)
class ActivationCurve:
    """An activation as data: equal straight segments from `-reach` to `reach`. The first and the last go on."""

    name: str
    reach: float
    heights: tuple[float, ...] = field(repr=False)  # at the segments' ends

    def __post_init__(self) -> None:
        heights = np.array(self.heights, float)
        if self.name in (*COMPILED, "linear", "softmax", "logistic"):
            raise ValueError(f'a curve cannot be named "{self.name}", which is compiled')
        if not (0.01 <= self.reach <= kernels.LARGEST_SUM and heights.shape == (SEGMENTS + 1,)):
            raise ValueError(f"a curve has a reach from 0.01 to {kernels.LARGEST_SUM:g}, and {SEGMENTS + 1} heights")
        if not (np.abs(heights) <= _HIGHEST).all():
            raise ValueError(f"a curve's heights must be within {_HIGHEST:g} of 0")
        object.__setattr__(self, "reach", float(self.reach))
        object.__setattr__(self, "heights", tuple(heights.astype(np.float32).tolist()))

    @cached_property
    def digest(self) -> str:
        return digest(self.name, self.table)

    @cached_property
    def table(self) -> np.ndarray:
        """For the kernels: the segments in a unit of the sum, and then the heights."""
        return np.array([SEGMENTS / 2 / self.reach, *self.heights], np.float32)

    def apply(self, sums: np.ndarray) -> np.ndarray:
        place, heights = _bounded(sums) * self.table[0] + SEGMENTS // 2, self.table[1:]
        segment = np.nan_to_num(place).clip(0, SEGMENTS - 1).astype(np.int32)
        return heights[segment] + (place - segment) * np.diff(heights)[segment]

    @cached_property
    def points(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Up to the largest sum. Beyond its reach they lie twice as far out each time, which keeps a float's digits."""
        beyond = np.unique(np.minimum(self.reach * 2.0 ** np.arange(21), kernels.LARGEST_SUM))[1:]
        x = np.r_[-beyond[::-1], np.linspace(-self.reach, self.reach, SEGMENTS + 1), beyond]
        return tuple(x.tolist()), tuple(self.apply(x).tolist())


def lowered_activation(activation: str | ActivationCurve, total: Operation) -> Operation:
    if isinstance(activation, str):
        return Function(activation, "z", COMPILED[activation].definition)(total)
    return Interpolate(total, *activation.points, activation.name)


def curves_for(activations: Iterable[str], curves: Iterable[ActivationCurve]) -> tuple[ActivationCurve, ...]:
    """Those that the activations need. One that is neither compiled nor a curve is refused."""
    offered, needed = {curve.name: curve for curve in curves}, sorted(set(activations) - COMPILED.keys())
    if unknown := [name for name in needed if name not in offered]:
        raise ValueError(f"activations must be among {sorted([*COMPILED, *offered])}, not {set(map(str, unknown))}")
    return tuple(offered[name] for name in needed)

"""The functions that a circuit's nodes apply to their sums, and each one's shape in integers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evoframe.networks.activations import COMPILED, SEGMENTS, ActivationCurve
from evoframe.networks.network import Network

Window = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Function:
    apply: Callable[[np.ndarray], np.ndarray]
    kind: Literal["clip", "ramp", "parabolas", "table"] = "table"
    window: Window | None = None  # the sums that it tells apart; None for those that occur
    folds: bool = False  # beyond the window it is its own mirror image
    power: int = 0  # If not 0, f(a * x) = a ** power * f(x), so that one table serves sums of any size.
    segments: int = 64


def _parabolas(sums: np.ndarray) -> np.ndarray:
    """Within 0.05 of tanh, and a few instructions long."""
    sums = sums.clip(-2, 2)
    return sums * (1 - np.abs(sums) / 4)


def _waves(sums: np.ndarray) -> np.ndarray:
    return _parabolas(np.arcsin(np.sin(sums)) * 4 / np.pi)


def _curve(name: str, reach: float, function: Callable[[np.ndarray], np.ndarray]) -> ActivationCurve:
    return ActivationCurve(name, reach, tuple(function(np.linspace(-reach, reach, SEGMENTS + 1))))


_HALF_WAVE = -np.pi / 2, np.pi / 2
IDENTITY, RELU = Function(np.positive, "clip"), Function(COMPILED["relu"].apply, "clip")
SHARE = Function(lambda sums: sums.clip(0, 1), "clip", (0, 1))
RAMP = replace(SHARE, kind="ramp")
EXP = Function(np.exp, window=(-11, 0))
SOFT_CLIP = Function(lambda sums: sums / np.sqrt(1 + sums * sums), window=(-6, 6))
_TANH, _PARABOLAS = Function(np.tanh, window=(-4.5, 4.5)), Function(_parabolas, "parabolas", (-2, 2))
_STAND_INS = {
    "tanh": _curve("parabolic_tanh", 4, _parabolas),
    "sigmoid": _curve("parabolic_sigmoid", 8, lambda sums: (1 + _parabolas(sums / 2)) / 2),
    "sine": _curve("parabolic_sine", 16 * np.pi, _waves),
}
_FUNCTIONS: dict[str | ActivationCurve, Function] = {
    "identity": IDENTITY,
    "relu": RELU,
    "tanh": _TANH,
    "sigmoid": _TANH,
    "sine": Function(np.sin, window=_HALF_WAVE, folds=True),
    "gaussian": Function(COMPILED["gaussian"].apply, window=(-3, 3)),
    "square": Function(np.square, power=2),
    "abs": Function(np.abs, power=1),
    _STAND_INS["tanh"]: _PARABOLAS,
    _STAND_INS["sigmoid"]: _PARABOLAS,
    _STAND_INS["sine"]: Function(_waves, "parabolas", _HALF_WAVE, folds=True),
}


def function_of(activation: str | ActivationCurve) -> Function:
    if isinstance(activation, ActivationCurve) and activation not in _FUNCTIONS:
        return Function(activation.apply, segments=256)
    return _FUNCTIONS[activation]


def is_halved(activation: str | ActivationCurve) -> bool:
    """Whether it is (1 + f(sum / 2)) / 2, where f is its function."""
    return activation in ("sigmoid", _STAND_INS["sigmoid"])


def stand_in(activation: str | ActivationCurve) -> str | ActivationCurve:
    """One that needs no table, if there is such a one."""
    return _STAND_INS.get(activation, activation) if isinstance(activation, str) else activation


def with_stand_ins(network: Network) -> Network:
    old = network.topology
    names = [_STAND_INS[name].name if name in _STAND_INS else name for name in old.activations]
    return Network(replace(old, activations=tuple(names), curves=(*old.curves, *_STAND_INS.values())), network.weights)

"""The kind that gives hidden units a new activation."""

from abc import abstractmethod
from collections.abc import Iterable
from numbers import Real
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import ValidationInfo, WrapValidator

from evoframe.api.component import Component
from evoframe.api.faults import call, nonsense, place_of
from evoframe.errors import PluginError
from evoframe.networks.activations import COMPILED, SEGMENTS, ActivationCurve


class ActivationFunction(Component):
    """It is sampled once. The curve through the samples is what is trained, saved and exported."""

    reach: ClassVar[float] = 16.0  # The samples run from minus this to this. Beyond them the curve goes straight on.

    @abstractmethod
    def apply(self, x: float) -> float:
        """The value of a unit whose weighted sum is `x`."""


def curve_of(function: ActivationFunction) -> ActivationCurve:
    try:
        sums = np.linspace(-function.reach, function.reach, SEGMENTS + 1).tolist()
        return ActivationCurve(function.name, function.reach, tuple(_height(function, x) for x in sums))
    except (TypeError, ValueError) as error:
        raise PluginError(f'{place_of(type(function))}: the activation "{function.name}": {error}.') from None


def _height(function: ActivationFunction, x: float) -> float:
    with np.errstate(all="ignore"):
        height: Any = call(function.apply, x)
    height = height[()] if isinstance(height, np.ndarray) else height  # as `np.where` gives
    if not (isinstance(height, Real | np.bool_) and np.isfinite(float(height))):
        raise nonsense(function.apply, height, f"a finite number for x = {x}")
    return float(height)


def _compiled_by_name(given: Any, _: object, info: ValidationInfo) -> str | ActivationFunction:
    name = given.get("use") if isinstance(given, dict) and len(given) == 1 else given
    if isinstance(name, str) and name in COMPILED:
        return name
    return ActivationFunction.model_validate(given, context=info.context)


# The type of an option. A compiled activation stays a name, so it needs no plugin manager.
AnyActivation = Annotated[str | ActivationFunction, WrapValidator(_compiled_by_name)]


def resolved(activation: str | ActivationFunction) -> str | ActivationCurve:
    """As `Topology.layered` takes it."""
    return activation if isinstance(activation, str) else curve_of(activation)


def names_and_curves(
    activations: Iterable[str | ActivationFunction],
) -> tuple[tuple[str, ...], tuple[ActivationCurve, ...]]:
    found = list(map(resolved, activations))
    names = tuple(item if isinstance(item, str) else item.name for item in found)
    return names, tuple(item for item in found if not isinstance(item, str))

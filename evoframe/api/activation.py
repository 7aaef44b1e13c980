"""The kind that gives hidden units a new activation."""

from abc import abstractmethod
from numbers import Real
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import ValidationInfo, WrapValidator

from evoframe.api.component import Component, named_or_built
from evoframe.api.faults import bad_result, call, place_of
from evoframe.errors import PluginError
from evoframe.networks.activations import COMPILED, SEGMENTS, ActivationCurve
from evoframe.options import complaint


class ActivationFunction(Component):
    """It is sampled once. The curve through the samples is what is trained, saved and exported."""

    reach: ClassVar[float] = 16.0  # The samples run from minus this to this. Beyond them the curve goes straight on.

    @abstractmethod
    def apply(self, x: float) -> float:
        """The value of a unit whose weighted sum is `x`."""

    def curve(self) -> ActivationCurve:
        """As `Topology.layered` takes it."""
        try:
            sums = np.linspace(-self.reach, self.reach, SEGMENTS + 1).tolist()
            return ActivationCurve(self.name, self.reach, tuple(_height(self, x) for x in sums))
        except (TypeError, ValueError) as error:
            raise PluginError(f'{place_of(type(self))}: the activation "{self.name}": {error}.') from None


def _height(function: ActivationFunction, x: float) -> float:
    with np.errstate(all="ignore"):
        height: Any = call(function.apply, x)
    height = height[()] if isinstance(height, np.ndarray) else height  # as `np.where` gives
    if not (isinstance(height, Real | np.bool_) and np.isfinite(float(height))):
        raise bad_result(function.apply, height, f"a finite number for x = {x}")
    return float(height)


def _compiled_by_name(given: Any, _: object, info: ValidationInfo) -> str | ActivationFunction:
    function = named_or_built(ActivationFunction, given, COMPILED, info)
    if isinstance(function, ActivationFunction):
        try:
            function.curve()  # so that a fault shows before any training
        except PluginError as error:
            raise complaint(str(error)) from error
    return function


# The type of an option. A compiled activation stays a name, so it needs no plugin manager.
AnyActivation = Annotated[str | ActivationFunction, WrapValidator(_compiled_by_name)]

"""The kind that says what a regression should predict."""

import re
from abc import abstractmethod
from numbers import Real
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from pydantic import ValidationInfo, WrapValidator

from evoframe.api.component import Component, named_or_built
from evoframe.api.faults import bad_result, call, described, place_of
from evoframe.api.model import Rows
from evoframe.api.row_loss import RowLoss
from evoframe.errors import PluginError, UsageError
from evoframe.networks import Ensemble, Network, graphs_in
from evoframe.networks.backprop import COMPILED_LOSSES
from evoframe.networks.compiled_loss import CompiledLoss, compiled_loss
from evoframe.options import complaint
from evoframe.preparation.target import Link

_Graph = TypeVar("_Graph", Network, Ensemble)
# As in least squares, misses grow with the parameters for each row, but gradient descent limits how far.
_MOST_GROWTH, _PARAMETERS_FOR_HALF = 0.45, 0.12
_WHAT_COMPILES = (
    "A loss returns one number. It may use arithmetic, `if`, its options, its own helpers, "
    "and what `math` and NumPy do with single numbers."
)


class Loss(Component):
    """What a wrong prediction costs in regression. Numba compiles `value`, and its slope is found numerically."""

    link: ClassVar[Link] = "identity"  # With "log", a prediction is the exponential of the network's output.

    @abstractmethod
    def value(self, prediction: float, target: float) -> float:
        """For one row, in the target's own units."""

    def calibrated(self, network: _Graph, rows: Rows, parameters: float | None = None) -> _Graph:
        """With the output biases that suit new rows like its training rows. A loss for the mean meets their total.

        The more `parameters` were fitted freely, by default a graph's connections, the larger new rows' misses are.
        """
        fitted = network.connections / len(graphs_in(network)) if parameters is None else parameters
        growth = _MOST_GROWTH * fitted / (fitted + _PARAMETERS_FOR_HALF * len(rows))
        return network.shifted(self._on(rows).calibration(network.predict(rows.inputs), growth))

    def _on(self, rows: Rows) -> RowLoss:
        if rows._link != self.link:
            raise UsageError(
                f'the loss "{self.name}" has the {self.link} link, but the rows were prepared for the {rows._link} '
                "link. A model declares its loss in an option `loss: evoframe.AnyLoss`."
            )
        return RowLoss(self.name, self._compile(), rows)

    def _compile(self) -> CompiledLoss:
        try:
            return compiled_loss(self.value, self.link == "log")
        except Exception as error:  # Numba lets through whatever a plugin's attribute raises.
            # Where plain Python fails too, its words are the clearer.
            if not isinstance(found := call(self.value, 0.5, 1.0), Real | np.ndarray):
                raise bad_result(self.value, found, "a number") from None
            raise PluginError(_why_not_compiled(self, error)) from error


def _why_not_compiled(loss: Loss, error: Exception) -> str:
    """Numba's message names each step that failed, then the cause, and then the line."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    lines = re.findall(r'File "(.+)", line (\d+)', text)
    place = next((f"{file}, line {line}" for file, line in lines if "compiled_loss" not in file), place_of(loss.value))
    cause = described(error)
    if isinstance(error, NumbaError | UnsupportedBytecodeError):
        cause = next((line for line in text.splitlines() if line.strip() and not line.startswith("Failed in")), cause)
    return f'{place}: the loss "{loss.name}" cannot be compiled: {cause.strip(" .:")}. {_WHAT_COMPILES}'


def _as_loss(given: Any, _: object, info: ValidationInfo) -> str | Loss:
    loss = named_or_built(Loss, given, COMPILED_LOSSES, info)
    if isinstance(loss, Loss):
        if loss.link not in ("identity", "log"):
            raise complaint(f'{place_of(type(loss))}: a link is "identity" or "log", not {loss.link!r}.')
        try:
            loss._compile()  # so that a fault shows before any training
        except PluginError as error:
            raise complaint(str(error)) from error
    return loss


# The type of an option. "cross_entropy" and "squared_error" stay names, since the kernels hold them.
AnyLoss = Annotated[str | Loss, WrapValidator(_as_loss)]

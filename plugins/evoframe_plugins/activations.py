"""The activations of hidden units. The kernels compile these; any other is sampled into a curve."""

import math

from evoframe.api import ActivationFunction, hookimpl


class Tanh(ActivationFunction):
    """A smooth step from -1 to 1."""

    name = "tanh"

    def apply(self, x: float) -> float:
        return math.tanh(x)


class Sigmoid(ActivationFunction):
    """A smooth step from 0 to 1."""

    name = "sigmoid"

    def apply(self, x: float) -> float:
        return (1 + math.tanh(x / 2)) / 2


class Relu(ActivationFunction):
    """The sum where it is positive, and otherwise 0."""

    name = "relu"

    def apply(self, x: float) -> float:
        return max(x, 0.0)


class Identity(ActivationFunction):
    """The sum itself, which several units can then share."""

    name = "identity"

    def apply(self, x: float) -> float:
        return x


class Sine(ActivationFunction):
    """A wave: the sine of the sum."""

    name = "sine"

    def apply(self, x: float) -> float:
        return math.sin(x)


class Gaussian(ActivationFunction):
    """A bump: exp(-x²) of the sum x."""

    name = "gaussian"

    def apply(self, x: float) -> float:
        return math.exp(-x * x)


class Square(ActivationFunction):
    """The square of the sum. The difference of two such units is a product."""

    name = "square"

    def apply(self, x: float) -> float:
        return x * x


class Abs(ActivationFunction):
    """The sum without its sign."""

    name = "abs"

    def apply(self, x: float) -> float:
        return abs(x)


@hookimpl
def evoframe_activations() -> list[type[ActivationFunction]]:
    return [Tanh, Sigmoid, Relu, Identity, Sine, Gaussian, Square, Abs]

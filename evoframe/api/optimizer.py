"""The kind that trains one network's weights."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import ValidationInfo, WrapValidator

from evoframe.api.component import Component, named_or_built
from evoframe.networks.backprop import COMPILED_OPTIMIZERS
from evoframe.networks.objective import Objective


class Optimizer(Component):
    """It runs in Python. Each training gets its own copy."""

    @abstractmethod
    def train(self, weights: np.ndarray, objective: Objective, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield the weights after each epoch, for as long as you like: evoframe stops asking when the training ends."""


def _as_optimizer(given: Any, _: object, info: ValidationInfo) -> str | Optimizer:
    return named_or_built(Optimizer, given, COMPILED_OPTIMIZERS, info)


# The type of an option. "adam" and "sgd" stay names, since the kernels hold them.
AnyOptimizer = Annotated[str | Optimizer, WrapValidator(_as_optimizer)]

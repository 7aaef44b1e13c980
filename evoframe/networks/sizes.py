"""How much of its preparation a predictor needs, and how many fitted numbers that makes."""

from collections import defaultdict
from itertools import compress

import numpy as np

from evoframe.networks.network import Ensemble, Network
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.steps import Affine, Curve, Impute, Lookup, Source, Transform
from evoframe.preparation.target import Target


def connections_of(predictor: object) -> int | None:
    connections = getattr(predictor, "connections", None)
    return int(connections) if isinstance(connections, int | np.integer) else None


def inputs_read(preparation: Preparation, predictor: object) -> list[Input]:
    """Those with a path to an output. Any predictor but a graph network is taken to read all that it is given."""
    is_read = _are_read(preparation, predictor)
    if preparation.matrix:
        is_read = np.count_nonzero(np.array(preparation.matrix.weights)[:, is_read], axis=1) > 0
    return list(compress(preparation.inputs, is_read))


def fitted_numbers(preparation: Preparation, predictor: object, target: Target) -> int | None:
    """The connections, and the numbers in the steps that lead to them and back to the target."""
    if (count := connections_of(predictor)) is None:
        return None
    sources = defaultdict[str, list[Source]](list)  # by column, since its bins share one
    for item in inputs_read(preparation, predictor):
        count += sum(map(_numbers_in, item.transforms))
        if item.source not in (known := sources[item.column]) and (own := _numbers_in(item.source)):
            known.append(item.source)
            count += own
    if matrix := preparation.matrix:
        numbers = np.array([*matrix.weights, matrix.offsets])[:, _are_read(preparation, predictor)]
        count += int(np.isin(numbers, (0, 1), invert=True).sum())  # A selection has only these.
    return count + sum(map(_numbers_in, target.scales))


def _are_read(preparation: Preparation, predictor: object) -> np.ndarray:
    count = len(preparation.names)
    if not isinstance(predictor, Network | Ensemble):
        return np.ones(count, bool)
    members = predictor.members if isinstance(predictor, Ensemble) else [predictor]
    return np.vstack([member.topology.pruned().mask[:, :count] for member in members]).sum(0) > 0


def _numbers_in(step: Source | Transform) -> int:
    """Constants of a step's kind do not count: an indicator's 1, a ramp's heights, a soft clip's limit."""
    match step:
        case Lookup(values=values, default=default):
            return 0 if [*values.values(), default] == [1, 0] else len(values) + bool(default)
        case Impute():
            return 1
        case Affine(centre=centre, scale=scale):
            return bool(centre) + (scale != 1)
        case Curve(x=x):
            return len(x) * (1 if len(x) == 2 else 2)
    return 0

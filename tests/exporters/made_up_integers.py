"""Integer networks of random parts and sizes, and rows of x that try their extremes."""

import numpy as np

from evoframe import Affine, TrainedModel
from evoframe.networks import IntegerNetwork, Network
from evoframe.networks.integer import program
from evoframe.networks.integer.input_codes import GAP, Coding
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.integer.units import Shape, Unit
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.target import Target


def _size(rng, most):
    return int(np.exp(rng.uniform(0, np.log(most + 1))))


def _shapes(rng):
    def table(length, folds=False):
        return Shape(kind="table", folds=folds, heights=rng.integers(0, 65536, length).tolist())

    chances = {Shape(kind="clip"): 1, Shape(kind="parabolas"): 0.5, Shape(kind="ramp"): 0.6}
    chances |= {table(65): 0.2, table(65): 0.1, table(257): 0.05}
    chances |= {Shape(kind="parabolas", folds=True): 0.25, table(65, True): 0.08}
    return [shape for shape, chance in chances.items() if rng.random() < chance]


def _unit(rng, place, bits, shapes, dropped):
    sources = np.sort(rng.choice(place, min(place, _size(rng, 12)), replace=False))
    most = min(program.levels(bits), 1300)
    weights = rng.integers(-most, most + 1, len(sources)) * program.quantum(bits)
    bias = int(np.clip(-weights.sum() * 20_000 // dropped, -(2**14) * (2**15 if bits > 8 else 1), 2**14)) * dropped
    shift = int(rng.integers(4, 12))
    return Unit(shape=rng.integers(shapes), shift=shift, bias=bias, sources=sources.tolist(), weights=weights.tolist())


def _task(rng):
    """The kind of output, the number of scores, and the target."""
    output = rng.choice(["linear", "logistic", "softmax", "shares"], p=[0.3, 0.3, 0.3, 0.1])
    scores = 1 if output == "logistic" else _size(rng, 3) if output == "linear" else 1 + _size(rng, 30)
    if output == "linear":
        return output, scores, Target(task="regression", names=("y",) * scores, scales=(Affine(),) * scores)
    classes = max(2, scores)
    has_costs = output == "shares" or (output == "logistic" and rng.random() < 0.5)
    costs = rng.integers(0, 9, (classes, classes)).tolist() if has_costs else None
    return output, scores, Target(task="classification", names=("y",), classes=map(str, range(classes)), costs=costs)


def integer_model(seed):
    """Also a scaling for some of its columns."""
    rng = np.random.default_rng(seed)
    bits, numbers = int(rng.choice([4, 5, 6, 7, 12, 12])), _size(rng, 300) * (rng.random() < 0.85)
    columns = numbers + _size(rng, 100) * (rng.random() < 0.6)
    codings = [Coding(column=f"c{place}") for place in range(columns)]
    places = np.sort(rng.choice(columns, numbers, replace=False)).tolist()
    indicators = []
    if columns < 250 and rng.random() < 0.5:
        codings.append(Coding(column="kind", levels=("a", "b"), gap=2))
        indicators = [(columns, int(code)) for code in rng.integers(0, 3, _size(rng, 150))]
        if rng.random() < 0.3 and numbers:
            codings[0], indicators[0] = Coding(column="c0", gap=GAP), (0, GAP)
    (output, scores, target), shapes, first = _task(rng), _shapes(rng), numbers + len(indicators)
    dropped, units = 2 ** int(rng.integers(0, 13)), range(first, first + scores + _size(rng, 150) - 1)
    shapes = shapes[: len(units) - scores + 1]
    integer = IntegerNetwork(
        bits=bits,
        codings=codings,
        numbers=numbers,
        places=places if columns > numbers else (),
        indicators=indicators,
        shapes=shapes,
        units=[_unit(rng, place, bits, len(shapes), dropped) for place in units],
        output=output,
        scales=[(1e-3, -rng.uniform(0, 65))] * scores,
    )
    kinds = {coding.column: "nominal" if coding.levels else "numeric" for coding in codings}
    floats = Network.linear(np.zeros((target.outputs, 0)), np.ones(target.outputs), "linear")
    network = RoundedNetwork(floats.topology, floats.weights, integer)
    fixed = rng.permutation(places)[: _size(rng, 4) * (rng.random() < 0.15)]
    scaling = {f"c{place}": (rng.choice([-1, 1]) * 2 ** rng.uniform(-12, 7), rng.uniform(-3e4, 3e4)) for place in fixed}
    return TrainedModel(Preparation(columns=kinds, inputs=()), network, target), scaling


def extreme_rows(network, count=60):
    rng, shape = np.random.default_rng(0), (count, len(network.codings))
    ends = rng.choice([GAP, -32767, 32767, 0, 1, 2], shape)
    x = np.where(rng.random(shape) < np.linspace(0, 1, count)[:, None], ends, rng.integers(GAP, 32768, shape))
    return np.vstack([x, *(np.full(shape[1], end) for end in (GAP, -32767, 32767))])

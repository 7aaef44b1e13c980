"""A preparation and its networks as one list of values, each computed from earlier ones, in real numbers."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from evoframe import operations
from evoframe.networks.activations import ActivationCurve
from evoframe.networks.integer import number_inputs
from evoframe.networks.integer.input_codes import GAP, LARGEST, Coding
from evoframe.networks.integer.number_inputs import Chain
from evoframe.networks.integer.unit_functions import (
    EXP,
    IDENTITY,
    RAMP,
    RELU,
    SHARE,
    SOFT_CLIP,
    Function,
    function_of,
    is_halved,
)
from evoframe.networks.network import Network
from evoframe.preparation.inputs import Preparation

_ROWS = 2048
_MOST_CODES = 254  # in a byte, beside those of a gap


class Sum(NamedTuple):
    weights: dict[int, float]  # by the value's place
    bias: float = 0.0

    def times(self, factor: float, plus: float = 0.0) -> "Sum":
        return total([(factor, self)], plus)


def total(terms: Iterable[tuple[float, Sum]], bias: float = 0.0) -> Sum:
    weights: dict[int, float] = Counter()  # type: ignore[assignment]
    for factor, term in terms:
        bias += factor * term.bias
        for source, weight in term.weights.items():
            weights[source] += factor * weight
    return Sum(dict(weights), bias)


class Number(NamedTuple):
    """A column's x, from -1 to 1."""

    column: str


class Indicator(NamedTuple):
    column: str
    code: int


class Node(NamedTuple):
    function: Function
    sum: Sum


class Circuit:
    """`inputs` are the prepared inputs, each a multiple of one value at most. `with_networks` adds the scores."""

    def __init__(self, preparation: Preparation, classifiers: Sequence[Network] = ()) -> None:
        """The weights of `classifiers` tell how much of an unlimited column's range matters."""
        self.preparation, levels, columns = preparation, _levels(preparation), preparation.all_columns
        lowered = [item.lowered() for item in preparation.inputs]
        entries = [Chain.to(last).of_entry() for last in lowered]
        chains, dates = [chain for chain, _ in entries], dict[str, dict[str, object]]()
        readers: dict[str, dict[Chain, float]] = {name: {} for name in columns if name not in levels}
        weights = _largest_weights(preparation, classifiers)
        for item, (chain, calendar), weight in zip(preparation.inputs, entries, weights, strict=True):
            if isinstance(chain.first, operations.Number):
                readers.setdefault(chain.first.column, {})[chain] = weight
                dates |= {chain.first.column: {"column": item.column, "calendar": calendar}} if calendar else {}
        self.codings, self._usual = dict[str, Coding](), dict[str, np.ndarray]()  # in the table's order; codes
        for name in (*columns, *dates):
            if name in levels:
                coding = Coding(column=name, levels=levels[name], gap=len(levels[name]))
                usual = np.arange(coding.other)
            else:
                coding, usual = number_inputs.coding_of(name, readers[name], preparation.profiles.get(name))
            self.codings[name], self._usual[name] = coding.model_copy(update=dates.get(name)), usual
        self.values: list[Number | Indicator | Node] = [Number(name) for name in readers]
        for name in preparation.columns:
            self.values += [
                Indicator(name, code) for code in (range(len(levels[name]) + 1) if name in levels else [GAP])
            ]
        self._places = {value: place for place, value in enumerate(self.values)}
        self.networks: Sequence[Network] = ()
        self.floors: Sequence[float] = ()
        self._functions: dict[str | ActivationCurve, Function] = {}
        self.inputs = [self._single(self._prepared(chain)) for chain in chains]
        if preparation.matrix:
            old = dict(zip(lowered, self.inputs, strict=True))
            self.inputs = [
                self._single(total(zip(new.weights, map(old.__getitem__, new.sources), strict=True), new.bias))
                for new in preparation.matrix.lowered(lowered)
            ]
        self.prepared, self.scores, self.output = len(self.values), 0, "linear"

    def with_networks(
        self, networks: Sequence[Network], *, classifies: bool, has_costs: bool, floors: Sequence[float] = ()
    ) -> Self:
        """A single network's scores are its sums, unless a decision needs its probabilities. `floors` is by score."""
        new = copy.copy(self)
        new.values, new.networks, new.floors = list(self.values), networks, floors
        sums, output = [new._sums(network) for network in networks], networks[0].topology.output
        is_pair = output == "logistic" or (output == "softmax" and len(sums[0]) == 2)
        if classifies and len(networks) == 1 and (is_pair or (output != "linear" and not has_costs)):
            scores, new.output = ([_log_odds(sums[0])], "logistic") if is_pair else (sums[0], output)
        else:
            outputs = [
                new._outputs(own, n.topology.output, len(sums) > 1) for own, n in zip(sums, networks, strict=True)
            ]
            scores = [total((1 / len(same), output) for output in same) for same in zip(*outputs, strict=True)]
            new.output = "shares" if classifies else "linear"
        new.values += [Node(SHARE if new.output == "shares" else IDENTITY, score) for score in scores]
        new.scores = len(scores)
        return new

    def live(self) -> list[int]:
        """The places of the values on which a score depends."""
        live = set(range(len(self.values) - self.scores, len(self.values)))
        for place, value in reversed(list(enumerate(self.values))):
            if place in live and isinstance(value, Node):
                live |= value.sum.weights.keys()
        return sorted(live)

    def sample(self, inputs: np.ndarray | None) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
        """The live values and their sums, by place: on rows that are made up here, or on these prepared `inputs`."""
        rng, values, sums = np.random.default_rng(0), dict[int, np.ndarray](), {}
        # In the first rows all columns rise together, as real ones may.
        ranks = {name: np.r_[np.linspace(0, 0.999, 64), rng.random(_ROWS)] for name in self._usual}
        codes = {name: usual[(ranks[name] * len(usual)).astype(int)] for name, usual in self._usual.items()}
        rows = 64 + _ROWS
        for place in self.live():
            if place >= self.prepared and inputs is not None:
                for (weights, bias), given in zip(self.inputs, inputs.T, strict=True):
                    values |= {at: (given - bias) / weight for at, weight in weights.items() if at in values and weight}
                rows, inputs = len(inputs), None
            match self.values[place]:
                case Number(column):
                    values[place] = codes[column] / LARGEST
                case Indicator(column, code):
                    values[place] = 1.0 * (rng.random(rows) < 0.1 if code == GAP else codes[column] == code)
                case Node(function, (weights, bias)):
                    sums[place] = sum((w * values[at] for at, w in weights.items() if w), np.full(rows, float(bias)))
                    values[place] = function.apply(sums[place])
        return values, sums

    def _node(self, function: Function, sum_: Sum) -> Sum:
        self.values.append(Node(function, sum_))
        return Sum({len(self.values) - 1: 1.0})

    def _single(self, sum_: Sum) -> Sum:
        return sum_ if len(sum_.weights) <= 1 else self._node(IDENTITY, sum_)

    def _prepared(self, item: Chain) -> Sum:
        match item.first:
            case operations.IsGap(column):
                coding = self.codings[column]
                return self._looked_up(item, column, {GAP if coding.levels is None else coding.gap: 1}, 0)
            case operations.Level(column, given, default):
                codes = {level: code for code, level in enumerate(self.codings[column].levels or ())}
                return self._looked_up(item, column, {codes[level]: number for level, number in given.items()}, default)
            case operations.Number(column):
                return self._of_a_number(item, self.codings[column])
        return Sum({}, float(item.transformed(item.first.apply())))  # a constant

    def _of_a_number(self, item: Chain, coding: Coding) -> Sum:
        """A soft clip has a table. Any other step is followed by straight lines."""
        x, (before, step, after) = Sum({self._places[Number(coding.name)]: 1.0}), item.parts()
        if limit := number_inputs.limit_of(step):
            inner = x.times(before.scale * LARGEST / coding.scale, float(before.apply(np.array(coding.centre))))
            clipped = self._node(SOFT_CLIP, inner.times(1 / limit))
            return clipped.times(limit * after.scale, float(after.apply(np.array(0.0))))
        places, heights = number_inputs.knots_of(item, coding)
        if len(places) == 2 and np.allclose(places, [-1, 1]):
            return x.times(np.diff(heights)[0] / 2, heights.mean())
        return self._piecewise(x, places, heights)

    def _looked_up(self, item: Chain, column: str, given: dict[int, float], default: float) -> Sum:
        *heights, usual = item.transformed(np.array([*given.values(), default], float)).tolist()
        rises = {self._places[Indicator(column, code)]: h - usual for code, h in zip(given, heights, strict=True)}
        return Sum({place: rise for place, rise in rises.items() if rise}, usual)

    def _piecewise(self, value: Sum, places: np.ndarray, heights: np.ndarray) -> Sum:
        """Straight lines through these points, level beyond both ends."""
        ramps = [
            (rise, self._node(RAMP, value.times(1 / (right - left), -left / (right - left))))
            for (left, right), rise in zip(pairwise(places), np.diff(heights), strict=True)
            if rise
        ]
        return total(ramps, heights[0])

    def _activated(self, activation: str | ActivationCurve, sum_: Sum) -> Sum:
        function = self._functions.setdefault(activation, function_of(activation))
        if is_halved(activation):
            return self._node(function, sum_.times(0.5)).times(0.5, 0.5)
        return self._node(function, sum_)

    def _sums(self, network: Network) -> list[Sum]:
        """Of its outputs."""
        topology, sources, sums = network.topology, list(self.inputs), []
        curves = {curve.name: curve for curve in topology.curves}
        for unit, ((bias, *weights), reads) in enumerate(zip(network.matrix().tolist(), topology.mask, strict=True)):
            sums.append(total(((weights[source], sources[source]) for source in np.flatnonzero(reads)), bias))
            if unit < topology.hidden:
                name = topology.activations[unit]
                sources.append(self._activated(curves.get(name, name), sums[-1]))
        return sums[topology.hidden :]

    def _outputs(self, sums: list[Sum], output: str, must_add_up: bool) -> list[Sum]:
        if output in ("linear", "sigmoid"):
            return sums if output == "linear" else [self._activated("sigmoid", sum_) for sum_ in sums]
        if len(sums) <= 2:
            second = self._activated("sigmoid", _log_odds(sums))
            return [second.times(-1, 1), second]
        # A softmax with no division: exp(sum - the highest - log of the total).
        sums = [self._node(IDENTITY, sum_) for sum_ in sums]
        highest = sums[0]
        for sum_ in sums[1:]:
            lead = self._node(RELU, total([(1, sum_), (-1, highest)]))
            highest = self._single(total([(1, highest), (1, lead)]))
        powers = [self._node(EXP, total([(1, sum_), (-1, highest)])) for sum_ in sums]
        if not must_add_up:
            return powers
        places = np.geomspace(1, len(sums), 2 + int(4 * np.log(len(sums))))
        log = self._single(self._piecewise(self._single(total((1, p) for p in powers)), places, np.log(places)))
        return [self._node(EXP, total([(1, sum_), (-1, highest), (-1, log)])) for sum_ in sums]


def _largest_weights(preparation: Preparation, networks: Sequence[Network]) -> list[float]:
    """Of each input, before any matrix."""
    count = len(preparation.names)
    weights = np.abs(np.vstack([np.zeros(count), *(network.matrix()[:, 1 : 1 + count] for network in networks)])).max(0)
    if preparation.matrix:
        weights = np.abs(np.reshape(preparation.matrix.weights, (-1, count))) @ weights
    return weights.tolist()


def _levels(preparation: Preparation) -> dict[str, tuple[str, ...]]:
    """If a byte can count them, all of a column's levels have a code, so that no model's choice changes one."""
    encoded, found = preparation.encoded_levels(), {}
    for name in (name for name, kind in preparation.all_columns.items() if kind == "nominal"):
        profile, own = preparation.profiles.get(name), encoded.get(name, [])
        every = dict.fromkeys([*(profile.levels if profile else ()), *own])
        found[name] = tuple(every if len(every) <= _MOST_CODES else own)
    return found


def _log_odds(sums: list[Sum]) -> Sum:
    """Of the second of two classes."""
    return sums[0] if len(sums) == 1 else total([(-1, sums[0]), (1, sums[1])])

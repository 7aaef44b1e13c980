"""Turn a preparation and a network into equations. Every linear step is folded into the weights."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from evoframe.formulas.notations import MEANINGS, Notation
from evoframe.networks import Network
from evoframe.networks.topology import live_units
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.steps import Affine, Curve, Impute, IsMissing, Log1p, Lookup, SoftClip, Transform
from evoframe.preparation.target import Target


@dataclass(frozen=True)
class _Sum:
    constant: float = 0.0
    terms: dict[str, float] = field(default_factory=dict)  # from a quantity, as it is written, to its factor

    @classmethod
    def of(cls, constant: float, parts: Iterable[tuple[float, "_Sum"]]) -> "_Sum":
        terms: dict[str, float] = defaultdict(float)
        for weight, part in parts:
            constant += weight * part.constant
            for term, factor in part.terms.items():
                terms[term] += weight * factor
        return cls(constant, {term: factor for term, factor in terms.items() if factor})


def _alone(term: str) -> _Sum:
    return _Sum(0, {term: 1})


def formula_of(preparation: Preparation, network: Network, target: Target, notation: Notation) -> str:
    writer = _Writer(preparation, network, target, notation)
    writer.write_outputs()
    return notation.document([*writer.input_lines, *writer.lines], list(writer.notes))


class _Writer:
    """It starts from the outputs, so that only what they depend on is written."""

    def __init__(self, preparation: Preparation, network: Network, target: Target, notation: Notation) -> None:
        self._preparation, self._topology, self._target, self._write = preparation, network.topology, target, notation
        self._matrix, self._taken = network.matrix().astype(float), {*preparation.columns, *target.names}
        self._symbols = {letter: self._free_symbols(letter) for letter in "xhs"}
        self._sources: dict[int, _Sum] = {}
        self._definitions: dict[str, str] = {}
        self.input_lines: list[str] = []
        self.lines: list[str] = []
        self.notes: dict[str, None] = {}

    def write_outputs(self) -> None:
        topology, target, write = self._topology, self._target, self._write
        # In order, since a deep network would pass the limit on recursion.
        for unit in np.flatnonzero(live_units(topology.mask, topology.hidden)).tolist():
            self._source(topology.inputs + unit)
        sums = [self._unit(topology.hidden + output) for output in range(topology.outputs)]
        if target.task == "regression":
            for name, scale, total in zip(target.names, target.scales, sums, strict=True):
                unscaled = _Sum.of(scale.centre - scale.offset / scale.scale, [(1 / scale.scale, total)])
                self.lines.append(write.equation(write.column(name), self._spelled(unscaled)))
            return
        chances = [write.probability(target.names[0], name) for name in target.classes]
        if len(sums) == 1 or (len(sums) == 2 and topology.output == "softmax"):
            odds = sums[0] if len(sums) == 1 else _Sum.of(0, zip((-1, 1), sums, strict=True))
            self.lines.append(write.equation(chances[1], self._call("sigmoid", self._spelled(odds))))
        else:
            function = "exp" if topology.output == "softmax" else "sigmoid"
            scores = [self._defined("s", self._call(function, self._spelled(total)), self.lines) for total in sums]
            whole = self._defined("s", self._spelled(_Sum.of(0, [(1, _alone(s)) for s in scores])), self.lines)
            self.lines += [write.equation(p, f"{score} / {whole}") for p, score in zip(chances, scores, strict=True)]
        self._note(self._decision())

    def _decision(self) -> str:
        costs, write = self._target.costs, self._write
        names = [write.words(f'"{name}"') for name in self._target.classes]
        if costs is None:
            return "The prediction is the likeliest class."
        if len(costs) == 2 and (alarm := costs[0][1] - costs[0][0]) > 0 and (miss := costs[1][0] - costs[1][1]) > 0:
            return f"The prediction is {names[1]} where its probability is above {alarm / (alarm + miss):.6g}."
        rows = (
            f"{', '.join(f'{cost:g}' for cost in row)} for a true {name}"
            for name, row in zip(names, costs, strict=True)
        )
        return f"The prediction is the class of least expected cost. In that order they cost {'; '.join(rows)}."

    def _unit(self, unit: int) -> _Sum:
        bias, *weights = self._matrix[unit]
        return _Sum.of(bias, [(weight, self._source(place)) for place, weight in enumerate(weights) if weight])

    def _source(self, place: int) -> _Sum:
        if place not in self._sources:
            self._sources[place] = self._new_source(place)
        return self._sources[place]

    def _new_source(self, place: int) -> _Sum:
        if (unit := place - self._topology.inputs) >= 0:
            value = self._call(self._topology.activations[unit], self._spelled(self._unit(unit)))
            return _alone(self._defined("h", value, self.lines))
        if (matrix := self._preparation.matrix) is None:
            return self._input(self._preparation.inputs[place])
        weights = zip((row[place] for row in matrix.weights), self._preparation.inputs, strict=True)
        total = _Sum.of(matrix.offsets[place], [(weight, self._input(item)) for weight, item in weights if weight])
        return total if len(total.terms) < 2 else _alone(self._defined("x", self._spelled(total), self.input_lines))

    def _input(self, item: Input) -> _Sum:
        write, steps = self._write, item.transforms
        column = write.column(item.column)
        match item.source:
            case IsMissing():
                value = _alone(self._call("missing", column))
            case Lookup(values=numbers, default=other):
                value = _Sum.of(other, [(n - other, _alone(write.test(column, level))) for level, n in numbers.items()])
                self._note("A comparison is 1 if it holds, and otherwise 0.")
            case Impute(value=usual):
                self._describe(item.column, usual)
                value = _alone(column)
                if steps and isinstance(first := steps[0], Affine) and first.centre and first.scale:
                    # Folded into a constant, a large centre would use up the digits.
                    centred = write.difference(column, first.centre, 1 / abs(first.scale))
                    value, steps = _Sum(first.offset, {centred: first.scale}), steps[1:]
        for step in steps:
            value = self._transformed(value, step)
        return value

    def _transformed(self, value: _Sum, step: Transform) -> _Sum:
        write, spelled = self._write, self._spelled(value)
        match step:
            case Affine():
                return _Sum.of(step.offset - step.centre * step.scale, [(step.scale, value)])
            case Log1p():
                return _alone(self._call("signed_log", spelled))
            case SoftClip():
                clipped = self._call("soft_clip", spelled, write.number(step.limit))
                return _alone(self._defined("x", clipped, self.input_lines))
            case Curve():
                ends = [(write.number(a, b - a), write.number(b, b - a)) for a, b in pairwise(step.x)]
                ramps = (_alone(self._call("ramp", spelled, *pair)) for pair in ends)
                return _Sum.of(step.y[0], zip(np.diff(step.y).tolist(), ramps, strict=True))

    def _describe(self, column: str, usual: float) -> None:
        profile, name = self._preparation.profiles.get(column), self._write.column(column)
        if unit := "days since 1970" if self._preparation.columns[column] == "date" else profile and profile.unit:
            self._note(f"{name} is in {self._write.words(unit)}.")
        if profile is None or profile.gaps:
            self._note(f"A gap in {name} counts as {usual:.10g}.")

    def _call(self, function: str, *arguments: str) -> str:
        if function in MEANINGS:
            self._note(self._write.meaning(function))
        if any(curve.name == function for curve in self._topology.curves):
            self._note(f"{self._write.column(function)} is a plugin's activation. The model file holds it as a curve.")
            return self._write.outside_call(function, *arguments)
        return self._write.call(function, *arguments)

    def _defined(self, letter: str, value: str, lines: list[str]) -> str:
        if value not in self._definitions:
            self._definitions[value] = next(self._symbols[letter])
            lines.append(self._write.equation(self._definitions[value], value))
        return self._definitions[value]

    def _free_symbols(self, letter: str) -> Iterator[str]:
        """If a column is called x1, no symbol may look like it."""
        while any(name.rstrip("0123456789_") == letter for name in self._taken):
            letter += letter[0]
        return (self._write.symbol(letter, number) for number in count(1))

    def _spelled(self, total: _Sum) -> str:
        return self._write.sum(total.constant, total.terms)

    def _note(self, sentence: str) -> None:
        self.notes[sentence] = None

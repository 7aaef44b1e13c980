"""Turn a model's operations into equations. Every linear one is folded into the weights."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

import numpy as np

from evoframe.formulas.notations import Notation
from evoframe.operations import (
    ADD,
    AFFINE,
    DIVIDE,
    MULTIPLY,
    Call,
    Interpolate,
    IsGap,
    Level,
    Lowered,
    Number,
    Operation,
    Sum,
    in_order,
)
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.target import Target


@dataclass(frozen=True)
class _Linear:
    constant: float = 0.0
    terms: dict[str, float] = field(default_factory=dict)  # from a quantity, as it is written, to its factor
    spread: float = 1.0  # about how far its values lie apart

    @classmethod
    def of(cls, constant: float, parts: Iterable[tuple[float, "_Linear"]]) -> "_Linear":
        terms: dict[str, float] = defaultdict(float)
        for weight, part in parts:
            constant += weight * part.constant
            for term, factor in part.terms.items():
                terms[term] += weight * factor
        return cls(constant, {term: factor for term, factor in terms.items() if factor})

    @property
    def alone(self) -> str | None:
        """Its only term, if it is no more than that."""
        return next(iter(self.terms)) if not self.constant and list(self.terms.values()) == [1] else None


def formula_of(lowered: Lowered, preparation: Preparation, target: Target, notation: Notation) -> str:
    functions = {own.function.name for own in lowered.operations if isinstance(own, Call)}
    write = replace(notation, functions=frozenset(functions))
    if target.task == "regression":
        named = dict(zip(map(write.column, target.names), lowered.outputs, strict=True))
    else:  # Of two classes, the second says all.
        classes = list(zip(target.classes, lowered.outputs, strict=True))[len(target.classes) == 2 :]
        named = {write.probability(target.names[0], name): output for name, output in classes}
    writer = _Writer(lowered, preparation, {*preparation.columns, *target.names}, write)
    values = writer.values(list(named.values()))
    lines = [*writer.lines["x"], *writer.lines["h"], *writer.lines["s"], *map(write.equation, named, values)]
    return write.document(lines, [*writer.notes, *([_decision(target, write)] if target.classes else [])])


def _decision(target: Target, write: Notation) -> str:
    costs, names = target.costs, [write.words(f'"{name}"') for name in target.classes]
    if costs is None:
        return "The prediction is the likeliest class."
    if len(costs) == 2 and (alarm := costs[0][1] - costs[0][0]) > 0 and (miss := costs[1][0] - costs[1][1]) > 0:
        return f"The prediction is {names[1]} where its probability is above {alarm / (alarm + miss):.6g}."
    rows = (
        f"{', '.join(f'{cost:g}' for cost in row)} for a true {name}" for name, row in zip(names, costs, strict=True)
    )
    return f"The prediction is the class of least expected cost. In that order they cost {'; '.join(rows)}."


class _Writer:
    """Inputs are called x, hidden units h, and what the outputs share s."""

    def __init__(self, lowered: Lowered, preparation: Preparation, taken: set[str], notation: Notation) -> None:
        self._stages, self._preparation, self._write = lowered.operations, preparation, notation
        self._symbols = {letter: self._free_symbols(letter, taken) for letter in "xhs"}
        self._definitions: dict[str, str] = {}
        self._usual: dict[str, float] = {}  # each term's value in a usual row
        self.lines: dict[str, list[str]] = {letter: [] for letter in "xhs"}
        self.notes: dict[str, None] = {}

    def values(self, outputs: list[Operation]) -> list[str]:
        operations, found = list(in_order(outputs)), dict[Operation, _Linear]()
        uses = Counter(source for own in operations for source in own.sources)
        hidden = {source for own in operations if isinstance(own, Sum) for source in own.sources}
        for own in operations:
            value = self._value(own, [found[source] for source in own.sources])
            if self._stages[own] == "preparation":
                is_call = isinstance(own, Call) and own.function != AFFINE
                letter = "x" if is_call or (isinstance(own, Sum) and len(value.terms) > 1) else None
            else:
                letter = "h" if own in hidden else "s" if uses[own] > 1 else None
            found[own] = self._defined(letter, value) if letter else value
        return [self._spelled(found[output]) for output in outputs]

    def _value(self, own: Operation, sources: list[_Linear]) -> _Linear:
        write = self._write
        match own:
            case Number(column, fill):
                self._describe(column, fill)
                return self._term(write.column(column), fill)
            case IsGap(column):
                return self._term(self._call("missing", write.column(column)), 1)
            case Level(column, numbers, other):
                self.notes["A comparison is 1 if it holds, and otherwise 0."] = None
                tests = (self._term(write.test(write.column(column), level), 1) for level in numbers)
                return _Linear.of(other, zip((number - other for number in numbers.values()), tests, strict=True))
            case Sum(_, weights, bias):
                return _Linear.of(bias, zip(weights, sources, strict=True))
            case Interpolate(name="", x=x, y=y):
                spelled = self._spelled(replace(sources[0], spread=min(np.diff(x))))
                ends = [(write.number(a, b - a), write.number(b, b - a)) for a, b in pairwise(x)]
                ramps = (self._term(self._call("ramp", spelled, *pair), 1) for pair in ends)
                return _Linear.of(y[0], zip(np.diff(y).tolist(), ramps, strict=True))
            case Interpolate(name=name):
                self.notes[f"{write.column(name)} is a plugin's activation. The model file holds it as a curve."] = None
                spelled = write.outside_call(name, self._spelled(sources[0]))
                return self._term(spelled, own.apply(self._usual_value(sources[0])))
            case Call():
                return self._called(own, sources)
        raise ValueError(f"a formula cannot hold a {type(own).__name__}")

    def _called(self, call: Call, sources: list[_Linear]) -> _Linear:
        function, given = call.function, call.given(*sources)
        if function == AFFINE:
            value, centre, scale, offset = given
            if isinstance(call.sources[0], Number) and centre and scale:
                # Folded into a constant, a large centre would take many digits.
                centred = self._write.difference(value.alone, centre, 1 / abs(scale))
                value, centre = self._term(centred, self._usual_value(value) - centre), 0
            spread = abs(scale) if self._stages[call] == "output" else 1
            return replace(_Linear.of(offset - centre * scale, [(scale, value)]), spread=spread)
        values = [_Linear(own) if isinstance(own, float) else own for own in given]
        if function == ADD:
            return _Linear.of(0, [(1, value) for value in values])
        with np.errstate(all="ignore"):
            usual = call.apply(*map(self._usual_value, sources))
        if function in (MULTIPLY, DIVIDE):
            left, right = (value.alone or f"({self._spelled(value)})" for value in values)
            return self._term(self._write.times(left, right) if function == MULTIPLY else f"{left} / {right}", usual)
        if meaning := self._write.meaning(function):
            self.notes[meaning] = None
        return self._term(self._write.call(function.name, *map(self._spelled, values)), usual)

    def _describe(self, column: str, usual: float) -> None:
        profile, name = self._preparation.profiles.get(column), self._write.column(column)
        if unit := "days since 1970" if self._preparation.columns[column] == "date" else profile and profile.unit:
            self.notes[f"{name} is in {self._write.words(unit)}."] = None
        if (profile is None or profile.gaps) and not np.isnan(usual):
            self.notes[f"A gap in {name} counts as {usual:.15g}."] = None

    def _call(self, name: str, *arguments: str) -> str:
        self.notes[self._write.own_meaning(name)] = None
        return self._write.call(name, *arguments)

    def _term(self, spelled: str, usual: float) -> _Linear:
        self._usual[spelled] = float(np.nan_to_num(usual))
        return _Linear(0, {spelled: 1})

    def _usual_value(self, value: _Linear) -> float:
        return value.constant + sum(factor * self._usual[term] for term, factor in value.terms.items())

    def _defined(self, letter: str, value: _Linear) -> _Linear:
        if (spelled := self._spelled(value)) not in self._definitions:
            self._definitions[spelled] = next(self._symbols[letter])
            self.lines[letter].append(self._write.equation(self._definitions[spelled], spelled))
        return self._term(self._definitions[spelled], self._usual_value(value))

    def _free_symbols(self, letter: str, taken: set[str]) -> Iterator[str]:
        """If a column is called x1, no symbol may look like it."""
        while any(name.rstrip("0123456789_") == letter for name in taken):
            letter += letter[0]
        return (self._write.symbol(letter, number) for number in count(1))

    def _spelled(self, value: _Linear) -> str:
        return self._write.sum(value.constant, value.terms, value.spread, self._usual)

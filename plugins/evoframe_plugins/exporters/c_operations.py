"""A model's operations as C statements. Their numbers go in tables, which the template's small functions read."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from math import isnan

from evoframe.operations import Call, Distance, Function, Interpolate, IsGap, Level, Lowered, Number, Operation, Sum
from evoframe_plugins.exporters.c_text import Tables, number

_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_LIBRARY = {"abs": "fabs", "minimum": "fmin", "maximum": "fmax"}


@dataclass
class Array:
    """The values of one type that sums and distances read. Each of those has a stretch of `sources` and `numbers`."""

    places: dict[Operation, int] = field(default_factory=dict)
    sources: list[int] = field(default_factory=list)  # how many there are, and then their places
    numbers: list[float] = field(default_factory=list)  # a bias, and then the weights or the centre


class Statements:
    """A value that is used once is written where it is used, so that it takes no room on the stack."""

    def __init__(self, lowered: Lowered, members: dict[str, str], tables: Tables) -> None:
        self._columns, self._members, self._tables = lowered.columns, members, tables
        self._types = {own: "float" if stage == "network" else tables.real for own, stage in lowered.operations.items()}
        self._spelled: dict[Operation, str] = {}
        self._points: dict[tuple, str] = {}
        self.functions: dict[str, str] = {}  # definitions, by name
        self.helpers: dict[str, set[str]] = defaultdict(set)  # the types for which the template must write each
        self.arrays: dict[str, Array] = defaultdict(Array)
        self.lines = [self._reading(column) for column in lowered.columns]
        uses = Counter(lowered.outputs)
        for own, kind in self._types.items():
            if isinstance(own, Sum | Distance):
                for source in own.sources:
                    self.arrays[kind].places.setdefault(source, len(self.arrays[kind].places))
            else:
                uses.update(own.sources)
        for own in self._types:
            self._write(own, uses[own])
        self.outputs = [self._as(tables.real, own) for own in lowered.outputs]

    def _write(self, own: Operation, uses: int) -> None:
        kind = self._types[own]
        cells = {t: f"{t}s[{array.places[own]}]" for t, array in self.arrays.items() if own in array.places}
        self._spelled[own] = self._expression(own, kind)
        if kind in cells or uses + len(cells) > 1:
            name = cells.pop(kind, None)
            self.lines.append(f"{name or f'const {kind} v{len(self._spelled)}'} = {self._spelled[own]};")
            self._spelled[own] = name or f"v{len(self._spelled)}"
        self.lines += [f"{cell} = {self._as(other, own)};" for other, cell in cells.items()]

    def _as(self, kind: str, own: Operation) -> str:
        return self._spelled[own] if self._types[own] == kind else f"({kind}){self._spelled[own]}"

    def _reading(self, column: str) -> str:
        raw, member, real = self._columns[column], self._members[column], self._tables.real
        if raw.kind != "nominal":
            gaps = " || ".join(f"row->{member} == {number(gap, real)}" for gap in raw.gaps)
            return f"const {real} raw_{member} = {f'{gaps} ? ({real})NAN : ' if gaps else ''}row->{member};"
        codes = {text: code for text, code in raw.codes.items() if "\0" not in text}
        words = self._tables.words(f"words_{len(self._tables.definitions)}", list(codes))
        table = self._tables.counts(f"codes_{len(self._tables.definitions)}", [*codes.values(), raw.other])
        place = self._helper("find", "", f"row->{member}", words, len(codes))
        return f"const long raw_{member} = {self._tables.read(table, place)};"

    def _expression(self, own: Operation, kind: str) -> str:
        tables, spelled = self._tables, partial(number, kind=kind)
        match own:
            case Number(column, fill):
                value = f"raw_{self._members[column]}"
                return value if isnan(fill) else f"(isnan({value}) ? {spelled(fill)} : {value})"
            case IsGap(column):
                value, raw = f"raw_{self._members[column]}", self._columns[column]
                is_gap = f"{value} == {raw.gap}" if raw.kind == "nominal" else f"isnan({value})"
                return f"({is_gap} ? {spelled(1)} : {spelled(0)})"
            case Level(column, numbers, default):
                value, raw = f"raw_{self._members[column]}", self._columns[column]
                if len(numbers) != 1:
                    return tables.read(tables.reals(f"levels_{len(self._spelled)}", raw.by_code(own), kind), value)
                [(level, given)] = numbers.items()
                return f"({value} == {raw.codes[level]} ? {spelled(given)} : {spelled(default)})"
            case Sum(sources=(), bias=bias):
                return spelled(bias)
            case Sum() | Distance():
                array = self.arrays[kind]
                start = len(array.sources)
                array.sources += [len(own.sources), *(array.places[source] for source in own.sources)]
                array.numbers += [own.bias, *own.weights] if isinstance(own, Sum) else [0, *own.centre]
                return self._helper("sum" if isinstance(own, Sum) else "distance", kind, f"{kind}s", start)
            case Interpolate(source, x, y):
                if (key := (kind, x, y)) not in self._points:
                    self._points[key] = tables.reals(f"points_{len(self._points)}", [x, y], kind)
                return self._helper("interpolate", kind, self._as(kind, source), self._points[key], len(x))
            case Call(function, arguments):
                given_ = (spelled(a) if isinstance(a, float) else self._as(kind, a) for a in arguments)
                return f"{self._defined(function, kind)}({', '.join(given_)})"

    def _helper(self, name: str, kind: str, *arguments: object) -> str:
        self.helpers[name].add(kind)
        return f"{name}{kind and '_'}{kind}({', '.join(map(str, arguments))})"

    def _defined(self, function: Function, kind: str) -> str:
        if (name := f"{function.name}_{kind}") not in self.functions:
            body = function.expand(partial(_primitive, kind), *function.parameters)
            parameters = ", ".join(f"{kind} {letter}" for letter in function.parameters)
            body = re.sub(r"^\((.*)\)$", r"\1", body)
            self.functions[name] = f"static {kind} {name}({parameters}) {{\n    return {body};\n}}"
        return name


def _primitive(kind: str, name: str, *operands: str | float) -> str:
    spelled = [number(operand, kind) if isinstance(operand, float) else operand for operand in operands]
    if name in _SIGNS:
        return f"({spelled[0]} {_SIGNS[name]} {spelled[1]})"
    if name == "sign":
        return f"({kind})(({spelled[0]} > 0) - ({spelled[0]} < 0))"
    return f"{_LIBRARY.get(name, name)}{'f' * (kind == 'float')}({', '.join(spelled)})"

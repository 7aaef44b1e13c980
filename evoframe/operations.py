"""The few operations that any model comes down to. `TrainedModel.lowered()` lists them, and exporters print them.

An operation gives one number for each row, from the table's columns or from its `sources`, which are operations too.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

__all__ = [
    "Call",
    "Distance",
    "Function",
    "Interpolate",
    "IsGap",
    "Level",
    "Lowered",
    "Number",
    "Operation",
    "RawColumn",
    "Sum",
]

_SIGNS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_NUMPY_NAMES = {"min": "minimum", "max": "maximum"}


@dataclass(frozen=True)
class Function:
    """Defined in Python's notation, by + - * / **2, abs, exp, floor, log, max, min, sign, sin, sqrt and tanh.

    `within(z, a)` is z limited to ±a. It guards against overflow, and a formula for people leaves it out.
    """

    name: str
    parameters: str  # of one letter each
    definition: str

    def __call__(self, *arguments: "Operation | float") -> "Call":
        return Call(self, tuple(float(given) if isinstance(given, int | float) else given for given in arguments))

    @cached_property
    def tree(self) -> ast.expr:
        return ast.parse(self.definition, mode="eval").body

    def expand(self, primitive: Callable[..., Any], *arguments: Any, guarded: bool = True) -> Any:
        """Its value, as nested calls of `primitive(name, *operands)`. The names are NumPy's; a constant is a float."""
        given = dict(zip(self.parameters, arguments, strict=True))

        def apply(name: str, *operands: Any) -> Any:
            is_constant = all(isinstance(operand, float) for operand in operands)
            return float(in_numpy(name, *operands)) if is_constant else primitive(name, *operands)

        def value(node: ast.expr) -> Any:
            match node:
                case ast.Name(name):
                    return given[name]
                case ast.Constant(int() | float() as number):
                    return float(number)
                case ast.UnaryOp(ast.USub(), operand):
                    return apply("multiply", -1.0, value(operand))
                case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                    return apply("multiply", *[value(left)] * 2)
                case ast.BinOp(left, sign, right):
                    return apply(_SIGNS[type(sign)], value(left), value(right))
                case ast.Call(ast.Name("within"), [inner, limit]):
                    if not guarded:
                        return value(inner)
                    most = value(limit)
                    return apply("minimum", apply("maximum", value(inner), apply("multiply", -1.0, most)), most)
                case ast.Call(ast.Name(name), operands):
                    return apply(_NUMPY_NAMES.get(name, name), *map(value, operands))
            raise ValueError(f"a function cannot hold {ast.unparse(node)}")

        return value(self.tree)


def in_numpy(name: str, *operands: Any) -> Any:
    return getattr(np, name)(*operands)


@dataclass(frozen=True)
class Number:
    """A column's number or date, and `fill` for a gap. That is NaN where a gap leaves no prediction."""

    column: str
    fill: float
    sources: ClassVar[tuple["Operation", ...]] = ()


@dataclass(frozen=True)
class IsGap:
    """1 for a gap, else 0."""

    column: str
    sources: ClassVar[tuple["Operation", ...]] = ()


@dataclass(frozen=True, eq=False)
class Level:
    """The number for a nominal column's level; `default` for any other level and for a gap."""

    column: str
    numbers: Mapping[str, float]
    default: float
    sources: ClassVar[tuple["Operation", ...]] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Sum:
    """The bias, plus each source times its weight."""

    sources: tuple["Operation", ...]
    weights: tuple[float, ...]
    bias: float

    def apply(self, *values: Any) -> Any:
        return sum(map(np.multiply, self.weights, values), self.bias)


@dataclass(frozen=True, eq=False, repr=False)
class Distance:
    """The squared distance from the sources to a centre."""

    sources: tuple["Operation", ...]
    centre: tuple[float, ...]

    def apply(self, *values: Any) -> Any:
        return sum(np.square(value - own) for value, own in zip(values, self.centre, strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    function: Function
    arguments: tuple["Operation | float", ...]

    @property
    def sources(self) -> tuple["Operation", ...]:
        return tuple(argument for argument in self.arguments if not isinstance(argument, float))

    def given(self, *values: Any) -> list[Any]:
        """The arguments, with these values in place of the sources."""
        rest = iter(values)
        return [argument if isinstance(argument, float) else next(rest) for argument in self.arguments]

    def apply(self, *values: Any) -> Any:
        return self.function.expand(in_numpy, *self.given(*values))


@dataclass(frozen=True, eq=False, repr=False)
class Interpolate:
    """Straight lines through two or more points (x, y), level beyond both ends."""

    source: "Operation"
    x: tuple[float, ...]
    y: tuple[float, ...]
    name: str = ""  # of a plugin's activation

    @property
    def sources(self) -> tuple["Operation", ...]:
        return (self.source,)

    def apply(self, *values: Any) -> Any:
        return np.interp(values[0], self.x, self.y)


Operation = Number | IsGap | Level | Sum | Distance | Call | Interpolate


class RawColumn(NamedTuple):
    """How to read a column. A category gets a code: its place in `levels`, or else `gap` or `other`."""

    kind: Literal["numeric", "nominal", "date"]
    gaps: tuple[float, ...] = ()  # numbers that mean a gap, as NaN does
    levels: tuple[str, ...] = ()
    codes: Mapping[str, int] = {}  # for every known way to write a level or a gap

    @property
    def gap(self) -> int:
        return len(self.levels)

    @property
    def other(self) -> int:
        return len(self.levels) + 1

    def by_code(self, level: Level) -> list[float]:
        return [*(level.numbers.get(name, level.default) for name in self.levels), level.default, level.default]


@dataclass(frozen=True, eq=False, repr=False)
class Lowered:
    """Only what the outputs depend on is listed, and each operation comes after its sources."""

    columns: Mapping[str, RawColumn]
    operations: Mapping[Operation, Literal["preparation", "network", "output"]]  # A network computes in 32 bits.
    outputs: tuple[Operation, ...]  # each target's value, each class's probability, or a codebook's inputs


def in_order(outputs: Iterable[Operation]) -> Iterator[Operation]:
    """All that they depend on, each after its sources. A deep network would pass the limit on recursion."""
    seen: set[Operation] = set()
    path: list[tuple[Operation | None, Iterator[Operation]]] = [(None, iter(outputs))]
    while path:
        if (source := next((source for source in path[-1][1] if source not in seen), None)) is not None:
            seen.add(source)
            path.append((source, iter(source.sources)))
        elif (finished := path.pop()[0]) is not None:
            yield finished


WITHIN = Function("within", "za", "within(z, a)")
AFFINE = Function("affine", "zcso", "(z - c) * s + o")
ADD, DIVIDE = Function("add", "ab", "a + b"), Function("divide", "ab", "a / b")
MULTIPLY, MAXIMUM = Function("multiply", "ab", "a * b"), Function("max", "ab", "max(a, b)")
EXP = Function("exp", "z", "exp(within(z, 700))")

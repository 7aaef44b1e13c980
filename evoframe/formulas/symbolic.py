"""A model's operations as SymPy expressions."""

from functools import partial
from typing import Any

import numpy as np
import sympy

from evoframe.operations import Call, Distance, Interpolate, IsGap, Level, Lowered, Number, Operation, Sum

# SymPy would search long for a simpler form, and would take a bias out of an exponential, where it could overflow.
_UNEVALUATED = {"minimum": sympy.Min, "maximum": sympy.Max, "abs": sympy.Abs} | {
    name: getattr(sympy, name) for name in ("exp", "floor", "log", "sign", "sin", "tanh")
}
_PRIMITIVES = {
    "add": sympy.Add,
    "subtract": lambda left, right: left - right,
    "multiply": sympy.Mul,
    "divide": lambda left, right: left / right,
    **{name: partial(function, evaluate=False) for name, function in _UNEVALUATED.items()},
}


def expressions_of(lowered: Lowered) -> list[sympy.Expr]:
    found: dict[Operation, sympy.Expr] = {}
    for own in lowered.operations:
        found[own] = _expression(own, [found[source] for source in own.sources])
    return [found[output] for output in lowered.outputs]


def _expression(own: Operation, sources: list[sympy.Expr]) -> sympy.Expr:
    match own:
        case Number(column):
            return sympy.Symbol(column)
        case IsGap(column):
            return sympy.Symbol(f"{column} is missing")
        case Level(column, numbers, default):
            levels = [sympy.Symbol(f"{column}={level}") for level in numbers]
            return _sum(default, [number - default for number in numbers.values()], levels)
        case Sum(_, weights, bias):
            return _sum(bias, weights, sources)
        case Distance(_, centre):
            return sympy.Add(*((source - place) ** 2 for source, place in zip(sources, centre, strict=True)))
        case Interpolate(_, x, y):
            shares = ((sources[0] - left) / run for left, run in zip(x, np.diff(x).tolist(), strict=False))
            ramps = [_primitive("minimum", _primitive("maximum", share, 0.0), 1.0) for share in shares]
            return _sum(y[0], np.diff(y).tolist(), ramps)
        case Call(function):
            return function.expand(_primitive, *own.given(*sources), guarded=False)


def _sum(bias: float, weights: Any, terms: list[sympy.Expr]) -> sympy.Expr:
    return _primitive("add", bias, *map(partial(_primitive, "multiply"), weights, terms))


def _primitive(name: str, *operands: Any) -> sympy.Expr:
    exact = (int(own) if isinstance(own, float) and own.is_integer() else own for own in operands)
    return (_PRIMITIVES.get(name) or getattr(sympy, name))(*exact)

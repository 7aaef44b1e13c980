"""How equations are spelled: as plain text, or as LaTeX. Users' names stay text in both."""

import ast
import keyword
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10

from evoframe.formulas.latex_escapes import latex_text
from evoframe.operations import Function

_RAMP = Function("ramp", "zab", "min(max((z - a) / (b - a), 0), 1)")
_CALCULATOR = {"abs", "exp", "floor", "log", "max", "min", "sign", "sin", "sqrt", "tanh"}
_RESERVED = {*_CALCULATOR, "P", "missing", "ramp"}
_BREAK = "\0"  # between the terms of a sum, where a line may end


class _Unguarded(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self.visit(node.args[0]) if ast.unparse(node.func) == "within" else self.generic_visit(node)


@dataclass(frozen=True)
class Notation(ABC):
    digits: int
    functions: frozenset[str] = frozenset()  # that a column must not be taken for

    def number(self, value: float, spread: float | None = None) -> str:
        """A position, such as a date, keeps the digits that tell it from its neighbours within `spread`."""
        extra = max(0, floor(log10(abs(value)) - log10(min(spread, 1e308)))) if value and spread else 0
        rounded = float(f"{value:.{min(17, self.digits + extra)}g}")
        return repr(rounded + 0).removesuffix(".0")

    def sum(self, constant: float, terms: Mapping[str, float], spread: float, usual: Mapping[str, float]) -> str:
        """Parts that are large beside the sum's `spread` cancel, so they get more digits. `usual` is by term."""

        def product(factor: float, term: str) -> str:
            return term if factor == 1 else self.times(self.number(factor, spread / (abs(usual[term]) or 1)), term)

        parts = [(factor, product(abs(factor), term)) for term, factor in terms.items()]
        parts += [(constant, self.number(abs(constant), spread))] if constant or not parts else []
        signed = _BREAK.join(f"{'-' if factor < 0 else '+'} {part}" for factor, part in parts)
        return signed[2:] if signed[0] == "+" else f"-{signed[2:]}"

    def difference(self, column: str, centre: float, spread: float) -> str:
        return f"({column} {'+' if centre < 0 else '-'} {self.number(abs(centre), spread)})"

    def meaning(self, function: Function) -> str | None:
        """Its definition, unless it is written as on a calculator."""
        if function.name in (*_CALCULATOR, "identity", "sine", "square"):
            return None
        body = ast.unparse(_Unguarded().visit(ast.parse(function.definition))).replace(" ** ", "**")
        return self.inline(f"{function.name}({', '.join(function.parameters)}) = {body}")

    def own_meaning(self, name: str) -> str:
        """Of the two functions that only formulas have."""
        return (
            name == "ramp" and self.meaning(_RAMP)
        ) or f"{self.inline('missing(z)')} is 1 for a gap, and otherwise 0."

    def _wrapped(self, value: str, width: int) -> list[str]:
        lines = [""]
        for part in value.split(_BREAK):
            if lines[-1] and self.width(f"{lines[-1]} {part}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {part}".lstrip()
        return lines

    def width(self, spelled: str) -> int:
        return len(spelled)

    @abstractmethod
    def times(self, factor: str, term: str) -> str: ...
    @abstractmethod
    def column(self, name: str) -> str: ...
    @abstractmethod
    def words(self, text: str) -> str: ...
    @abstractmethod
    def symbol(self, letter: str, number: int) -> str: ...
    @abstractmethod
    def test(self, column: str, level: str) -> str: ...
    @abstractmethod
    def probability(self, target: str, label: str) -> str: ...
    @abstractmethod
    def call(self, function: str, *arguments: str) -> str: ...
    @abstractmethod
    def outside_call(self, function: str, *arguments: str) -> str: ...
    @abstractmethod
    def inline(self, python: str) -> str: ...
    @abstractmethod
    def equation(self, name: str, value: str) -> str: ...
    @abstractmethod
    def document(self, equations: Sequence[str], notes: Sequence[str]) -> str: ...


class Text(Notation):
    """The operators are Python's. A name that is not a plain word stands in backticks."""

    def times(self, factor: str, term: str) -> str:
        return f"{factor}*{term}"

    def column(self, name: str) -> str:
        is_plain = name.isidentifier() and name.isprintable() and not keyword.iskeyword(name)
        return name if is_plain and name not in _RESERVED | self.functions else f"`{self.words(name)}`"

    def words(self, text: str) -> str:
        escaped = (sign if sign.isprintable() and sign != "\\" else ascii(sign)[1:-1] for sign in text)
        return "".join(escaped).replace("`", r"\x60")

    def symbol(self, letter: str, number: int) -> str:
        return f"{letter}{number}"

    def test(self, column: str, level: str) -> str:
        return '({} == "{}")'.format(column, self.words(level).replace('"', r"\""))

    def probability(self, target: str, label: str) -> str:
        return f"P{self.test(self.column(target), label)}"

    def call(self, function: str, *arguments: str) -> str:
        form = {"identity": "{}", "sine": "sin({})", "square": "({})**2"}.get(function, function + "({})")
        return form.format(", ".join(arguments))

    def outside_call(self, function: str, *arguments: str) -> str:
        return f"{self.column(function)}({', '.join(arguments)})"

    def inline(self, python: str) -> str:
        return python

    def equation(self, name: str, value: str) -> str:
        return "\n    ".join(self._wrapped(f"{name} = {value}", 100))

    def document(self, equations: Sequence[str], notes: Sequence[str]) -> str:
        return "\n".join([*equations, *([""] if notes else []), *(f"# {note}" for note in notes), ""])


class Latex(Notation):
    """For `\\input`, with the package amsmath."""

    def number(self, value: float, spread: float | None = None) -> str:
        return re.sub(r"e\+?(-?)0?(\d+)", r" \\cdot 10^{\1\2}", super().number(value, spread))

    def width(self, spelled: str) -> int:
        return len(re.sub(r"\\[a-z]+|\\.|[{}_^]", "", spelled))

    def times(self, factor: str, term: str) -> str:
        return rf"{factor}\,{term}"

    def column(self, name: str) -> str:
        return rf"\textit{{{latex_text(name)}}}"

    def words(self, text: str) -> str:
        return latex_text(text)

    def symbol(self, letter: str, number: int) -> str:
        return f"{letter}_{{{number}}}"

    def test(self, column: str, level: str) -> str:
        return rf"[{column} = \text{{{latex_text(level)}}}]"

    def probability(self, target: str, label: str) -> str:
        return rf"P({self.column(target)} = \text{{{latex_text(label)}}})"

    def call(self, function: str, *arguments: str) -> str:
        forms = {"identity": "%s", "sine": r"\sin(%s)", "square": "(%s)^2", "abs": r"\lvert %s \rvert"}
        name = function.replace("_", r"\_")
        return forms.get(function, rf"\operatorname{{{name}}}(%s)") % ", ".join(arguments)

    def outside_call(self, function: str, *arguments: str) -> str:
        return rf"\text{{{latex_text(function)}}}({', '.join(arguments)})"

    def inline(self, python: str) -> str:
        named = re.sub(r"(\w+)\(", r"\\operatorname{\1}(", python)
        return "$" + named.replace("_", r"\_").replace("**", "^").replace(" * ", r"\,") + "$"

    def equation(self, name: str, value: str) -> str:
        return f"{name} &= " + " \\\\\n&\\quad ".join(self._wrapped(value, 68 - min(self.width(name), 24)))

    def document(self, equations: Sequence[str], notes: Sequence[str]) -> str:
        begin = ["% Needs the package amsmath.", r"{\allowdisplaybreaks", r"\begin{align*}"]
        sentences = (note if note.endswith(".") else f"{note}." for note in notes)
        return "\n".join([*begin, " \\\\\n".join(equations), r"\end{align*}}", *sentences, ""])

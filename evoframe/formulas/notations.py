"""How equations are spelled: as plain text, or as LaTeX. Users' names stay text in both."""

import keyword
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10

from evoframe.formulas.latex_escapes import latex_text

# The functions that are not a calculator's: as text, and as LaTeX.
MEANINGS = {
    "sigmoid": ("sigmoid(z) = 1 / (1 + exp(-z))", r"$\operatorname{sigmoid}(z) = 1 / (1 + e^{-z})$"),
    "relu": ("relu(z) = max(z, 0)", r"$\operatorname{relu}(z) = \max(z, 0)$"),
    "gaussian": ("gaussian(z) = exp(-z**2)", r"$\operatorname{gaussian}(z) = e^{-z^2}$"),
    "signed_log": (
        "signed_log(z) = sign(z) * log(1 + abs(z))",
        r"$\operatorname{signed\_log}(z) = \operatorname{sign}(z) \log(1 + |z|)$",
    ),
    "soft_clip": (
        "soft_clip(z, a) = z / sqrt(1 + (z / a)**2)",
        r"$\operatorname{soft\_clip}(z, a) = z / \sqrt{1 + (z / a)^2}$",
    ),
    "ramp": (
        "ramp(z, a, b) = min(max((z - a) / (b - a), 0), 1)",
        r"$\operatorname{ramp}(z, a, b) = \min(\max((z - a) / (b - a), 0), 1)$",
    ),
    "missing": (
        "missing(z) is 1 for a gap, and otherwise 0.",
        r"$\operatorname{missing}(z)$ is 1 for a gap, and otherwise 0.",
    ),
}
_RESERVED = {*MEANINGS, "P", "abs", "exp", "sin", "tanh"}
_BREAK = "\0"  # between the terms of a sum, where a line may end


@dataclass(frozen=True)
class Notation(ABC):
    digits: int

    def number(self, value: float, spread: float | None = None) -> str:
        """A position, such as a date, keeps the digits that tell it from its neighbours within `spread`."""
        extra = max(0, floor(log10(abs(value) / spread))) if value and spread else 0
        rounded = float(f"{value:.{min(17, self.digits + extra)}g}")
        return repr(rounded + 0).removesuffix(".0")

    def sum(self, constant: float, terms: Mapping[str, float]) -> str:
        parts = [(factor, self._product(abs(factor), term)) for term, factor in terms.items()]
        parts += [(constant, self.number(abs(constant)))] if constant or not parts else []
        signed = _BREAK.join(f"{'-' if factor < 0 else '+'} {part}" for factor, part in parts)
        return signed[2:] if signed[0] == "+" else f"-{signed[2:]}"

    def difference(self, column: str, centre: float, spread: float) -> str:
        return f"({column} {'+' if centre < 0 else '-'} {self.number(abs(centre), spread)})"

    def _product(self, factor: float, term: str) -> str:
        return term if factor == 1 else self.times(self.number(factor), term)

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
    def meaning(self, function: str) -> str: ...
    @abstractmethod
    def equation(self, name: str, value: str) -> str: ...
    @abstractmethod
    def document(self, equations: Sequence[str], notes: Sequence[str]) -> str: ...


class Text(Notation):
    """The operators are Python's. A name that is not a plain word stands in backticks."""

    def times(self, factor: str, term: str) -> str:
        return f"{factor}*{term}"

    def column(self, name: str) -> str:
        is_plain = name.isidentifier() and name.isprintable() and not keyword.iskeyword(name) and name not in _RESERVED
        return name if is_plain else f"`{self.words(name)}`"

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

    def meaning(self, function: str) -> str:
        return MEANINGS[function][0]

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

    def meaning(self, function: str) -> str:
        return MEANINGS[function][1]

    def equation(self, name: str, value: str) -> str:
        return f"{name} &= " + " \\\\\n&\\quad ".join(self._wrapped(value, 68 - min(self.width(name), 24)))

    def document(self, equations: Sequence[str], notes: Sequence[str]) -> str:
        begin = ["% Needs the package amsmath.", r"{\allowdisplaybreaks", r"\begin{align*}"]
        sentences = (note if note.endswith(".") else f"{note}." for note in notes)
        return "\n".join([*begin, " \\\\\n".join(equations), r"\end{align*}}", *sentences, ""])

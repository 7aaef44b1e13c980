"""What a function takes from outside itself, as its bytecode shows."""

import dis
import re
from collections.abc import Iterator
from itertools import takewhile
from types import CodeType
from typing import NamedTuple

_READING = re.compile(r"read(_(text|bytes|csv|table|parquet|excel|json|pickle))?|load|loadtxt|genfromtxt|fromfile")
_RUNNING = re.compile(r"__import__|import_module|exec_module|run_path|run_module|subprocess|CDLL")
_RUNNING_GLOBALS = {("exec",), ("eval",), ("globals",), ("sys", "modules")}
_WRITING_MODE = re.compile(r"[wax][bt]?")
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")


class Import(NamedTuple):
    name: str
    names: tuple[str, ...]  # after `from name import`
    level: int  # the number of leading dots


def code_within(code: CodeType) -> Iterator[CodeType]:
    """Itself, and its inner functions, classes and comprehensions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)


class References:
    def __init__(self, code: CodeType) -> None:
        self._steps = steps = [
            step for part in code_within(code) for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"
        ]
        self.globals: list[tuple[str, ...]] = []  # each with the attributes that follow it, as ("np", "mean")
        self.imports: list[Import] = []
        self.texts = [step.argval for step in steps if step.opname == "LOAD_CONST" and isinstance(step.argval, str)]
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                attributes = takewhile(lambda later: later.opname in _ATTRIBUTE, steps[place + 1 : place + 9])
                self.globals.append((step.argval, *(later.argval for later in attributes)))
            elif step.opname == "IMPORT_NAME":
                self.imports.append(Import(step.argval, steps[place - 1].argval or (), steps[place - 2].argval))

    @property
    def names(self) -> list[str]:
        """The globals, attributes and imports that it loads."""
        return [step.argval for step in self._steps if step.opcode in dis.hasname and "STORE" not in step.opname]

    def unknowable(self) -> str | None:
        """How it depends on something that is chosen or read only as it runs, if it does."""
        names, writes = self.names, sum(bool(_WRITING_MODE.fullmatch(text)) for text in self.texts)
        if name := next(filter(_READING.fullmatch, names), "open" if names.count("open") > writes else None):
            return f"may read a file with `{name}`"
        builtins = (".".join(chain[:2]) for chain in self.globals if chain[:2] in _RUNNING_GLOBALS)
        if name := next(filter(_RUNNING.fullmatch, names), next(builtins, None)):
            return f"finds other code with `{name}`"
        return None

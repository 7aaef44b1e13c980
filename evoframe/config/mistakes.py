"""Gather every mistake in an experiment file, each with its key path, so that all are reported at once."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evoframe.errors import EvoframeError, UsageError
from evoframe.store.inline_toml import toml_key, toml_value

KeyPath = tuple[str | int, ...]
_MOST_SHOWN = 50
_WANTED = {
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "a whole number"),
    **dict.fromkeys(["float_type", "float_parsing"], "a number"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "true or false"),
    **dict.fromkeys(["list_type", "tuple_type"], "a list"),
    **dict.fromkeys(["dict_type", "model_type"], "a table"),
    "string_type": "text in quotes",
}


def as_toml(value: Any) -> str:
    """The value as the file writes it, cut short if it is long."""
    return _cut_short(toml_value(value))


def _cut_short(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:77]}..."


def _spelt(path: KeyPath) -> str:
    return "".join(
        f"[{key}]" if isinstance(key, int) else f".{_cut_short(toml_key(key))}" for key in path
    ).removeprefix(".")


def _written(path: KeyPath, value: Any) -> KeyPath:
    """The keys of `path` that lead through `value`. The others are pydantic's, such as the members of a union."""
    kept = []
    for key in path:
        if key in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            kept.append(key)
            value = value[key]
    return tuple(kept)


def _explained(faults: list[ErrorDetails]) -> Iterator[str]:
    """One value's faults. A value that may have several types has a fault for each, and gets one sentence."""
    demands: dict[str, dict[str, None]] = {}
    for fault in faults:
        if fault["type"] == "missing":
            yield (
                f"`{fault['loc'][-1]}` is required." if isinstance(fault["loc"][-1], str) else "the list is too short."
            )
        elif fault["type"] in ("complaint", "value_error", "assertion_error"):
            yield fault["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ").removesuffix(".") + "."
        else:
            demands.setdefault(as_toml(fault["input"]), {})[_demand(fault)] = None
    for value, alternatives in demands.items():
        yield f"{value} is not allowed: it {' or '.join(alternatives).replace(' or should be ', ' or ')}."


def _demand(fault: ErrorDetails) -> str:
    """pydantic's message, in the words of an experiment file."""
    if wanted := _WANTED.get(fault["type"]):
        return f"should be {wanted}"
    message = re.sub(r"^(Input|List|Tuple|String|Value) | after validation", "", fault["msg"])
    return message.replace("'", '"').replace("a valid ", "a ")


class Mistakes:
    def __init__(self, source: str, document: Mapping[str, Any]) -> None:
        self._source, self._document = source, document
        self._found: dict[KeyPath, dict[str, None]] = {}

    def add(self, path: KeyPath, message: str) -> None:
        # A value that an experiment inherits is reported once, where it is written.
        inherited = ("defaults", *path[2:])
        if path[:1] == ("experiments",) and path[2:] and not self._has(path) and self._has(inherited):
            path = inherited
        self._found.setdefault(path, {})[message] = None

    def _has(self, path: KeyPath) -> bool:
        return _written(path, self._document) == path

    @contextmanager
    def at(self, *path: str | int, given: Any = None, moved: Mapping[Any, KeyPath] | None = None) -> Iterator[None]:
        """Note what goes wrong with the value `given` at `path`, and go on. Keys in `moved` are written elsewhere."""
        try:
            yield
        except ValidationError as error:
            faults: dict[KeyPath, list[ErrorDetails]] = {}
            for fault in error.errors():
                keys = _written(fault["loc"], given)
                if moved and keys and keys[0] in moved:
                    keys = (*moved[keys[0]], *keys[1:])
                faults.setdefault((*path, *keys), []).append(fault)
            for place, found in faults.items():
                for message in _explained(found):
                    self.add(place, message)
        except EvoframeError as error:
            self.add(path, str(error))

    def raise_any(self) -> None:
        reports = [
            "\n  ".join([f"{self._source}: {_spelt(path)}".removesuffix(": "), *"\n".join(messages).splitlines()])
            for path, messages in self._found.items()
        ]
        if len(reports) > _MOST_SHOWN:
            reports[_MOST_SHOWN:] = [f"... and {len(reports) - _MOST_SHOWN:,} more."]
        if reports:
            raise UsageError("\n".join(reports))

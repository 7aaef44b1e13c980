"""Gather every mistake in an experiment file, each with its key path, so that all are reported at once."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evoframe.errors import EvoframeError, UsageError

KeyPath = tuple[str | int, ...]
_MOST_SHOWN = 50


def as_toml(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return text if len(text) <= 80 else f"{text[:77]}..."


def _spelt(path: KeyPath) -> str:
    parts = (
        f"[{key}]" if isinstance(key, int) else f".{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else as_toml(key)}"
        for key in path
    )
    return "".join(parts).removeprefix(".")


def _written(path: KeyPath, value: Any) -> KeyPath:
    """The keys of `path` that lead through `value`. The others are pydantic's, such as the members of a union."""
    kept = []
    for key in path:
        if key in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            kept.append(key)
            value = value[key]
    return tuple(kept)


def _explained(fault: ErrorDetails) -> str:
    if fault["type"] == "missing":
        return f"`{fault['loc'][-1]}` is required."
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
    if fault["type"] in ("complaint", "value_error", "assertion_error"):
        return message
    if fault["type"] in ("model_type", "dict_type"):
        message = "should be a table"
    message = (
        message.removeprefix("Input ").replace("'", '"').replace("a valid ", "a ").replace("a integer", "an integer")
    )
    return f"{as_toml(fault['input'])} is not allowed: it {re.sub(r'^(List|Tuple|String|Value) ', '', message)}."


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
            for fault in error.errors():
                keys = _written(fault["loc"], given)
                if moved and keys and keys[0] in moved:
                    keys = (*moved[keys[0]], *keys[1:])
                self.add((*path, *keys), _explained(fault))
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

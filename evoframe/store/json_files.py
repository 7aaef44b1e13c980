"""Read and write the versioned JSON files."""

import json
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evoframe import limits
from evoframe.errors import UsageError

_Schema = TypeVar("_Schema", bound=BaseModel)
_ON_ONE_LINE = json.JSONEncoder(allow_nan=False).encode


class NewerFormatError(UsageError):
    def __init__(self, path: Path, found: int, known: int) -> None:
        super().__init__(f"{path} has format {found}, but this evoframe reads up to {known}. Upgrade evoframe.")


def json_bytes(content: Any) -> bytes:
    """Indented, with each list of numbers on one line."""
    return (_indented(content, "\n") + "\n").encode()


def _indented(value: Any, margin: str) -> str:
    """The json module would indent in Python, and take several times as long over a run's many curves."""
    inner = margin + " "
    if isinstance(value, dict) and value:
        pairs = (f"{inner}{_ON_ONE_LINE(str(key))}: {_indented(item, inner)}" for key, item in value.items())
        return f"{{{','.join(pairs)}{margin}}}"
    if isinstance(value, list | tuple) and not {*map(type, value)} <= {int, float, NoneType}:
        return f"[{','.join(inner + _indented(item, inner) for item in value)}{margin}]"
    return _ON_ONE_LINE(value)


def read_json(path: Path, schema: type[_Schema], version: int, what: str) -> _Schema:
    try:
        limits.FILE_BYTES.check(path.stat().st_size, str(path))
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is damaged, or is not {what}: {error}") from None
    found = content.get("format") if isinstance(content, dict) else None
    if isinstance(found, int) and found > version:
        raise NewerFormatError(path, found, version)
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the content"
        raise UsageError(f"{path} is damaged, or is not {what}: {place}: {fault['msg']}") from None

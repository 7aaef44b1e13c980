"""Read and write the versioned JSON files."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evoframe import limits
from evoframe.errors import UsageError

_Schema = TypeVar("_Schema", bound=BaseModel)
# JSON strings hold no raw line break, so this cannot match inside one.
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+.,\deEnul\s]+\]")


class NewerFormatError(UsageError):
    def __init__(self, path: Path, found: int, known: int) -> None:
        super().__init__(f"{path} has format {found}, but this evoframe reads up to {known}. Upgrade evoframe.")


def json_bytes(content: Any) -> bytes:
    """Indented, with each list of numbers on one line."""
    text = json.dumps(content, indent=1, allow_nan=False)
    return (_LIST_OF_NUMBERS.sub(lambda found: f"[{' '.join(found[0][1:-1].split())}]", text) + "\n").encode()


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

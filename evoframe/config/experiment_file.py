"""Read an experiment file's text, and lay `[defaults]` under each experiment."""

import warnings
from pathlib import Path
from typing import Any

import tomli

from evoframe import limits
from evoframe.errors import UsageError
from evoframe.tables.files.encodings import decode, encoding_warning

_DEEPEST = 32


def read_document(path: Path) -> dict[str, Any]:
    try:
        limits.EXPERIMENT_FILE_BYTES.check(path.stat().st_size, str(path))
        text, encoding = _text_of(path)
        document = tomli.loads(text)
    except OSError as error:
        raise UsageError(
            f"cannot read {path}: {error.strerror}. `evoframe init DATA` writes an experiment file."
        ) from None
    except UsageError:
        raise
    except (ValueError, RecursionError) as error:
        backslash = "\\" in str(error) or "hex value" in str(error)
        hint = " Put a path with backslashes in single quotes." if backslash else ""
        raise UsageError(f"{path} is not valid TOML: {error}.{hint}") from None
    if warning := encoding_warning(path, encoding, "save it as UTF-8"):
        warnings.warn(f"{path}: {warning.removeprefix('Warning: ')}", stacklevel=1)
    if _nests_deeper(document, _DEEPEST):
        raise UsageError(f"{path} nests tables and lists more than {_DEEPEST} deep, which no option needs.")
    return document


def _text_of(path: Path) -> tuple[str, str]:
    try:
        return decode(path.read_bytes())
    except UsageError:
        raise UsageError(f"{path} is not valid TOML: it is not text.") from None


def _nests_deeper(value: Any, depth: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < 0 or any(_nests_deeper(item, depth - 1) for item in items)


def merged(default: Any, own: Any, path: tuple[str, ...] = ()) -> Any:
    """Tables merge and lists replace. A table with another `use` replaces the default's."""
    if isinstance(default, str) and path != ("data",):
        default = {"use": default}
    if not (isinstance(default, dict) and isinstance(own, dict)):
        return own
    is_model = len(path) == 2 and path[0] == "models"
    use = default.get("use", path[1] if is_model else None)
    if isinstance(use, str) and own.get("use", use) != use:
        return own
    if is_model and isinstance(grid := default.get("grid"), dict):
        # An experiment's own value beats the default's, also where that is a grid of them.
        default = default | {"grid": {option: values for option, values in grid.items() if option not in own}}
    return default | {key: merged(default.get(key), value, (*path, key)) for key, value in own.items()}

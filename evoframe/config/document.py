"""Read an experiment file's text, and lay `[defaults]` under each experiment."""

from pathlib import Path
from typing import Any

import tomli

from evoframe import limits
from evoframe.errors import UsageError


def read_document(path: Path) -> dict[str, Any]:
    import chardet

    try:
        limits.EXPERIMENT_FILE_BYTES.check(path.stat().st_size, str(path))
        content = path.read_bytes()
        found = chardet.detect(content, include_encodings=["utf-8", "utf-8-sig", "utf-16", "cp1252"], max_bytes=2**24)
        return tomli.loads(content.decode(found["encoding"] or "utf-8"))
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


def merged(default: Any, own: Any, implied_use: str | None = None, key: str | None = None) -> Any:
    """Tables merge and lists replace. A table with another `use` replaces the default's."""
    if not isinstance(own, dict):
        return own
    if isinstance(default, str) and key != "data":
        default = {"use": default}
    if not isinstance(default, dict):
        return own
    default_use = default.get("use", implied_use)
    if default_use is not None and own.get("use", default_use) != default_use:
        return own
    return default | {
        name: merged(default.get(name), value, name if key == "models" else None, name) for name, value in own.items()
    }

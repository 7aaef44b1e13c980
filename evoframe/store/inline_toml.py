"""Settings as an experiment file writes them, for messages, the reference and the report."""

import re
from typing import Any

from evoframe.tables.messages import literal


def toml_key(key: object) -> str:
    return str(key) if re.fullmatch(r"[A-Za-z0-9_-]+", str(key)) else toml_value(key)


def toml_value(value: Any) -> str:
    """TOML has no null, so a key that is not set is left out."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items() if item is not None)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return literal(value) if isinstance(value, str | bool) else str(value)

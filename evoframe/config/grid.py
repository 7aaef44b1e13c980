"""Expand a model's `grid` into one labelled table of options for each combination."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any, NamedTuple

from evoframe import limits
from evoframe.config.mistakes import KeyPath, as_toml
from evoframe.errors import UsageError


class Variant(NamedTuple):
    label: str
    options: dict[str, Any]
    moved: dict[str, KeyPath]  # where the grid's values are written


def _short(value: Any) -> str:
    if isinstance(value, dict):
        options = ",".join(f"{key}={_short(item)}" for key, item in value.items() if key != "use")
        return f"{value.get('use', '')}({options})".removesuffix("()")
    if isinstance(value, list):
        return f"[{','.join(map(_short, value))}]"
    return value if isinstance(value, str) else as_toml(value)


def variants(label: str, table: dict[str, Any]) -> Iterator[Variant]:
    options = {"use": label} | table
    grid = options.pop("grid", {})
    if not isinstance(grid, dict) or not all(isinstance(values, list) and values for values in grid.values()):
        raise UsageError(
            f"`grid` takes a list of values for each option, as in {{ epochs = [1, 2] }}, not {as_toml(grid)}."
        )
    limits.MODELS.check(prod(map(len, grid.values())))
    for places in product(*(range(len(values)) for values in grid.values())):
        chosen = dict(zip(grid, places, strict=True))
        values = {key: grid[key][place] for key, place in chosen.items()}
        yield Variant(
            "-".join([label, *(f"{key}={_short(value)}" for key, value in values.items())]),
            options | values,
            {key: ("grid", key, place) for key, place in chosen.items()},
        )

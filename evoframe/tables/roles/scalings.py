"""How the integers of a chip's sensors relate to the table's numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from evoframe.errors import UsageError
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import quoted
from evoframe.tables.options import DataOptions
from evoframe.tables.table import Column, Table


def scalings_of(inputs: Sequence[Column], options: DataOptions, table: Table) -> dict[str, tuple[float, float]]:
    """A scale and an offset for each input that `scaling` covers."""
    numbers, names = [c.name for c in inputs if c.kind == "numeric"], [column.name for column in table.columns]
    given, found = options.scaling if isinstance(options.scaling, dict) else dict.fromkeys(numbers, options.scaling), {}
    for written, scaling in given.items():
        name = names[find_column(written, names, f"{table.source}: scaling")]
        found[name] = scaling if isinstance(scaling, tuple) else (scaling, 0.0)
        if name not in numbers or not found[name][0]:
            fault = "has the scale 0" if name in numbers else "is no input of numbers"
            raise UsageError(f"{table.source}: scaling: {quoted(name)} {fault}.")
    return found


def whole_inputs(inputs: Sequence[Column]) -> list[str]:
    """Those that a chip can give as they are, in 16 bits."""
    known = {column.name: column.values[~column.missing] for column in inputs if column.kind == "numeric"}
    return [name for name, values in known.items() if (np.abs(values) <= 32_767).all() and not (values % 1).any()]


def refuse_beyond_16_bits(inputs: Sequence[Column], scalings: Mapping[str, tuple[float, float]], source: str) -> None:
    for column in (column for column in inputs if column.name in scalings):
        scale, offset = scalings[column.name]
        if (largest := np.nanmax(np.abs(column.values * scale + offset))) > 32_767.5:
            raise UsageError(
                f"{source}: scaling: {quoted(column.name)} reaches {largest:,.0f}, which does not fit in 16 bits. "
                "Use a smaller scale, or give [scale, offset]."
            )

"""Showing how a table was read."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from evoframe.preparation.steps import towards_one
from evoframe.tables.cells.dates import spell_date
from evoframe.tables.dataset import Dataset
from evoframe.tables.messages import counted, literal
from evoframe.tables.table import Column, Table

_LEVELS_SHOWN = 4
_LONGEST_LEVEL = 30
_COLUMNS_SHOWN = 200


def table_summary(table: Table, dataset: Dataset | None = None) -> dict[str, Any]:
    """The table as plain data. A dataset adds the task and each column's role."""
    roles = _roles(dataset)
    return {
        "rows": len(table),
        "columns": [_column_summary(column) | roles.get(column.name, {}) for column in table.columns],
        "task": dataset.task if dataset else None,
        "reading": table.reading,
        "notices": list((dataset or table).notices),
    }


def show_table(table: Table, dataset: Dataset | None = None, console: Console | None = None) -> None:
    console = console or Console()
    size = f"{table.source}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    console.print(_plain(size, "bold"), soft_wrap=True)
    choices = (
        f"{name} {literal(value) if name in ('separator', 'decimal') else value}"
        for name, value in table.reading.items()
    )
    console.print(_plain(", ".join(choices), "dim"), soft_wrap=True)

    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("#", "column", "kind", "role", "missing", "values"):
        grid.add_column(heading, justify="right" if heading in ("#", "missing") else "left", overflow="fold")
    roles = _roles(dataset)
    for number, column in enumerate(table.columns[:_COLUMNS_SHOWN], 1):
        role = roles.get(column.name, {})
        cells = (
            number,
            column.name,
            column.kind,
            role.get("reason", role.get("role", "")),
            f"{column.missing.sum():,}",
        )
        grid.add_row(
            *(_plain(str(cell)) for cell in cells), _plain(_glance(column)), style="dim" if "reason" in role else ""
        )
    console.print(grid)
    if len(table.columns) > _COLUMNS_SHOWN:
        console.print(
            _plain(f"... and {counted(len(table.columns) - _COLUMNS_SHOWN, 'more column')}; --json lists all.")
        )
    show_notices((dataset or table).notices, console)


def show_notices(notices: Iterable[str], console: Console | None = None) -> None:
    console = console or Console(stderr=True)
    for notice in notices:
        console.print(_plain(notice, "yellow" if notice.startswith("Warning") else ""), soft_wrap=True)


def _plain(text: str, style: str = "") -> Text:
    """Users' names and values are neither markup nor terminal commands."""
    return Text("".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text), style)


def _roles(dataset: Dataset | None) -> dict[str, dict[str, str]]:
    if dataset is None:
        return {}
    return (
        {column.name: {"role": "input"} for column in dataset.inputs}
        | {column.name: {"role": "target"} for column in dataset.targets}
        | {name: {"role": "left out", "reason": reason} for name, reason in dataset.left_out.items()}
        | {name: {"role": role} for name, role in dataset.left_out.items() if role in ("channel", "recording", "time")}
    )


def _column_summary(column: Column) -> dict[str, Any]:
    summary: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": int(column.missing.sum())}
    if column.has_levels:
        return summary | {"levels": dict(zip(column.levels, column.counts().tolist(), strict=True))}
    values = column.values[~column.missing]
    if not len(values):
        return summary | {"mean": None}
    spell = spell_date if column.kind == "date" else float
    factor = towards_one(np.abs(values).max())  # or the sum could overflow
    mean, unit = float((values * factor).mean() / factor), {"unit": column.unit} if column.unit else {}
    return summary | unit | {"mean": mean, "min": spell(values.min()), "max": spell(values.max())}


def _glance(column: Column) -> str:
    if column.has_levels:
        counts = column.counts()
        commonest = np.argsort(-counts, kind="stable")[: 1 if column.kind == "text" else _LEVELS_SHOWN]
        shown = [f"{column.levels[place][:_LONGEST_LEVEL]} ({counts[place]:,})" for place in commonest]
        return ", ".join(shown) + (f" and {len(counts) - len(shown):,} more" if len(counts) > len(shown) else "")
    summary = _column_summary(column)
    if summary["mean"] is None:
        return ""
    if column.kind == "date":
        return f"{summary['min']} to {summary['max']}"
    return f"{summary['min']:g} to {summary['max']:g}{column.unit and f' {column.unit}'}, mean {summary['mean']:g}"

"""Printing on which users' text stays text."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.segment import Segment
from rich.table import Column, Table
from rich.text import Text

from evoframe.errors import one_line, printable


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """Before it is measured, so that columns stay aligned. Only a blank line before it is a line break of ours."""
        line = text.removeprefix("\n")
        return super().render_str(text.removesuffix(line) + one_line(line), **options)

    def render(self, *arguments: Any, **options: Any) -> Iterable[Segment]:
        """For text that came styled."""
        for segment in super().render(*arguments, **options):
            yield segment if segment.control else segment._replace(text=printable(segment.text))


def console(stderr: bool = False) -> Console:
    """Without markup. Off a terminal it is wide, so that no number is cut or folded."""
    plain = _Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = 200
    return plain


def table(texts: list[str], numbers: list[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in texts]
    columns += [Column(name, justify="right", overflow="fold") for name in numbers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)


def number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:#.{digits}g}".removesuffix(".")

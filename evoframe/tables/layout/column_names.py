"""Giving columns their names, and finding the ones that options name."""

import re
from collections.abc import Iterable, Sequence

from evoframe.errors import UsageError, unknown
from evoframe.tables.cells.text import tidy
from evoframe.tables.messages import quoted, some
from evoframe.tables.options import ColumnName, ReadOptions
from evoframe.tables.table import ColumnKind

_KINDS: tuple[ColumnKind, ...] = ("numeric", "nominal", "date", "text")


def default_name(place: int) -> str:
    return f"column {place + 1}"


def is_default_name(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", name))


def loosely(name: str) -> str:
    return tidy(name).replace(" ", "").casefold()


def distinct_names(written: Iterable[str]) -> list[str]:
    """Name blank columns by number, and tell repeated names apart: `x`, `x (2)`."""
    names: dict[str, None] = {}
    for place, text in enumerate(written):
        name = stem = tidy(text) or default_name(place)
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


def places_of(wanted: ColumnName, names: Sequence[str]) -> list[int]:
    """The columns that a name or a number from 1 can mean. An exact name beats one in other case or spacing."""
    if isinstance(wanted, int) and 1 <= wanted <= len(names):
        return [wanted - 1]
    if str(wanted) in names:
        return [names.index(str(wanted))]
    loose = loosely(str(wanted))
    places = [place for place, name in enumerate(names) if loosely(name) == loose]
    is_number = isinstance(wanted, str) and wanted.isdecimal()  # A command line has only text.
    return places_of(int(wanted), names) if is_number and not places else places


def find_column(wanted: ColumnName, names: Sequence[str], subject: str) -> int:
    places = places_of(wanted, names)
    if len(places) == 1:
        return places[0]
    if places:
        candidates = some(quoted(names[place]) for place in places)
        raise UsageError(f"{subject}: {quoted(str(wanted))} could be any of {candidates}. Write it exactly.")
    if isinstance(wanted, int) or wanted.isdecimal():
        raise UsageError(f"{subject}: there is no column {wanted}. They are numbered from 1 to {len(names):,}.")
    headless = all(map(is_default_name, names))
    remedy = " No header was found: give the column's number, or set `names` or header = true." if headless else ""
    raise UsageError(f"{subject}: {unknown('column', wanted, names)}{remedy}")


def chosen_kinds(options: ReadOptions, names: Sequence[str], source: str) -> dict[str, ColumnKind]:
    """The kinds that the user has set, by column name."""
    kinds: dict[str, ColumnKind] = {}
    for kind in _KINDS:
        for wanted in getattr(options, kind):
            name = names[find_column(wanted, names, f"{source}: {kind}")]
            if kinds.setdefault(name, kind) != kind:
                raise UsageError(f"{source}: column {quoted(name)} is in both `{kinds[name]}` and `{kind}`.")
    return kinds

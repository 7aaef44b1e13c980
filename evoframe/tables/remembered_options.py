"""What a model remembers of how its table was read, so that new rows mean what the training rows meant."""

from typing import Any

from evoframe.tables.layout.column_names import chosen_kinds
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Table

# These say what a value means, and hold for any file. The other options describe one file's layout.
_MEANINGS = {"missing", "date_order", "letter_case", "numeric", "date"}


def carried_options(table: Table, options: ReadOptions) -> ReadOptions:
    """The user's choices, and those guesses for which a few new rows would give too little evidence."""
    names, guesses = [column.name for column in table.columns], table.reading
    kinds = chosen_kinds(options, names, table.source)
    carried = options.model_dump(include=ReadOptions.model_fields.keys() - {"nominal", "text"})
    carried |= {kind: [name for name in kinds if kinds[name] == kind] for kind in ("numeric", "date")}
    if options.names or guesses.get("header") == "false":
        carried["names"] = names
    if guesses.get("decimal") == ",":
        carried |= {"decimal": ",", "separator": guesses.get("separator")}
    if guesses.get("date_order") in ("dmy", "mdy"):
        carried["date_order"] = guesses["date_order"]
    return ReadOptions(**carried)


def meanings_of(options: ReadOptions) -> ReadOptions:
    return ReadOptions(**options.model_dump(include=_MEANINGS))


def changed(options: ReadOptions, **changes: Any) -> ReadOptions:
    return ReadOptions(**options.model_dump() | changes)

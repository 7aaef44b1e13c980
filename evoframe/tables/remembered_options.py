"""What a model remembers of how its table was read, so that new rows mean what the training rows meant."""

from evoframe.tables.layout.column_names import chosen_kinds
from evoframe.tables.options import ReadOptions
from evoframe.tables.table import Table

# These say what a value means, and hold for any file. The other options describe one file's layout.
_FOR_ANY_FILE = {"missing", "date_order", "first_year", "letter_case", "numeric", "date"}


def remembered_options(table: Table, options: ReadOptions) -> ReadOptions:
    """The user's choices, and the guesses about the whole file. Those about one column are in its `Notation`."""
    names, guesses = [column.name for column in table.columns], table.reading
    kinds = chosen_kinds(options, names, table.source)
    kept = options.model_dump(include=ReadOptions.model_fields.keys() - {"nominal", "text"})
    kept |= {kind: [name for name in kinds if kinds[name] == kind] for kind in ("numeric", "date")}
    if options.names or guesses.get("header") == "false":
        kept["names"] = names
    if guesses.get("decimal") == ",":
        kept |= {"decimal": ",", "separator": guesses.get("separator")}
    if "first_year" in guesses:
        kept["first_year"] = int(guesses["first_year"])
    return ReadOptions(**kept)


def without_layout(options: ReadOptions) -> ReadOptions:
    return ReadOptions(**options.model_dump(include=_FOR_ANY_FILE))

"""The `data` table of an experiment file."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, field_serializer, field_validator, model_validator

from evoframe.options import Options

# A name, or a number from 1.
ColumnName = str | StrictInt


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


ColumnNames = Annotated[tuple[ColumnName, ...], BeforeValidator(_listed)]
Words = Annotated[tuple[str | int | float, ...], BeforeValidator(_listed)]


class ReadOptions(Options):
    """How to read a table. Whatever is not set is guessed, or asked for if the file leaves it open."""

    reader: str | None = None
    """The reader's name. By default the file's suffix chooses, and `csv` reads unknown suffixes."""
    encoding: str | None = None
    """The text encoding, such as "cp1251". Other than UTF-8 and UTF-16, it is guessed with a warning."""
    separator: str | None = None
    """The character between fields; " " for columns aligned with blanks."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. The other one may group thousands."""
    sheet: str | int | None = None
    """A workbook's sheet, by name or number from 1. By default the first visible one that holds a table."""
    skip_lines: int | None = Field(default=None, ge=0)
    """How many lines stand above the header, or above the first row if there is no header."""
    header: bool | None = None
    """Whether the first row names the columns."""
    names: tuple[str, ...] | None = None
    """A name for every column, for a file without a header. They replace the names of a file that has one."""
    missing: Words | None = None
    """The values that mean a gap, besides an empty cell. They replace the usual ones, such as "?" and "NA"."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year in dates such as 01/02/2024."""
    first_year: int | None = Field(default=None, ge=1000, le=2900)
    """The earliest year that two digits can mean."""
    letter_case: Literal["merge", "keep"] | None = None
    """Whether labels that differ only in letter case are merged into one or kept apart."""
    bad_rows: Literal["stop", "skip"] = "stop"
    """What to do about a row with too many or too few fields, a word among numbers, or totals."""
    numeric: ColumnNames = ()
    """Columns to read as numbers. Any other value in them is a gap, and -9999 is a real value."""
    nominal: ColumnNames = ()
    """Columns to read as categories."""
    date: ColumnNames = ()
    """Columns to read as dates. Any other value in them is a gap."""
    text: ColumnNames = ()
    """Columns to read as free text, which is never an input."""

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle lacks the options that were added after it was written. They get their defaults."""
        super().__setstate__(state | {"__dict__": vars(self.model_construct(**state["__dict__"]))})

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            if encoding is not None:
                codecs.lookup(encoding)
                "".encode(encoding)  # refuses codecs such as base64, which are not for text
        except LookupError:
            raise ValueError(f'no text encoding is named "{encoding}". Examples: utf-8, cp1251, shift_jis') from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _check_separator(cls, separator: str | None) -> str | None:
        if separator in ("tab", "\\t"):  # a real tab is hard to type in a shell
            return "\t"
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
            raise ValueError('a separator is one ASCII character, such as ";", "\\t" or " "')
        return separator


class WindowOptions(Options):
    """How to cut a sensor's log, which has a row for each sample. Columns that are not named are guessed."""

    length: int = Field(ge=2)
    """The samples in a window."""
    hop: int | None = Field(default=None, ge=1, lt=2**30)
    """The samples from one window's start to the next. By default `length`."""
    recording: ColumnNames = ()
    """The column that names each sample's recording, or several that do so together."""
    time: ColumnName | None = None
    """The column of times or sample numbers, by which gaps are found."""
    channels: ColumnNames = ()
    """By default the columns of numbers that neither count up nor hold steady."""
    pieces: int | None = Field(default=None, ge=1, le=10_000)
    """Folds may part each recording into so many pieces. By default 1, or 20 if there is only one recording."""

    @field_serializer("recording")
    def _as_written(self, names: tuple[ColumnName, ...]) -> ColumnName | tuple[ColumnName, ...]:
        return names[0] if len(names) == 1 else names


class DataOptions(ReadOptions):
    """Which table to read, and what to learn from it."""

    path: str | None = None
    """The table's file, relative to the experiment file."""
    builtin: Literal["iris", "wine", "breast_cancer", "digits", "diabetes"] | None = None
    """One of scikit-learn's bundled tables, in place of `path`."""
    frame: Any = None
    """In Python, a data frame in place of `path`."""
    target: ColumnNames = ()
    """The column to predict, or several for regression. For clustering, labels that only name the groups."""
    task: Literal["classification", "regression", "clustering"] | None = None
    """By default it is inferred from the target, and announced."""
    positive: str | bool | int | float | None = None
    """Which of two classes is the positive one. By default "yes", "true" or "1", or else the rarer class."""
    drop: ColumnNames = ()
    """Columns that are not inputs, whatever is in them."""
    keep: ColumnNames = ()
    """Inputs that seem to give the target away, but will be known when predicting."""
    weight: ColumnName | None = None
    """The column that says how much each row counts, in training and in the scores. It is never an input."""
    exposure: ColumnName | None = None
    """In regression, the column that multiplies the prediction, such as a policy's years. It is never an input."""
    windows: WindowOptions | None = None
    """Read the table as a sensor's log, and make a row of each window."""
    scaling: float | dict[str, float | tuple[float, float]] = {}
    """A sensor's integer is the value times a scale: one for all columns, or by column a scale or [scale, offset]."""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.exposure is not None and self.windows:
            raise ValueError("`exposure` does not go with `windows`, which are all equally long")
        if sum(source is not None for source in (self.path, self.builtin, self.frame)) != 1:
            raise ValueError("give either `path` or `builtin` or, in Python, `frame`")
        return self

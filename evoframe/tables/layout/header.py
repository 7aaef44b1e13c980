"""Whether a row names the columns below it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from evoframe.tables.cells.dates import is_date
from evoframe.tables.cells.gaps import is_gap
from evoframe.tables.cells.numbers import is_number

Row = Sequence[str]
_ROWS_FOR_KIND = 30


def is_value(text: str) -> bool:
    """A number or a date, perhaps with a currency or a unit."""
    return is_number(text.strip("$€£¥% ").partition(" ")[0]) or is_date(text)


@dataclass
class Evidence:
    """How each cell of a row stands to the column below it."""

    values: list[str]  # numbers and dates over others like them
    words_over_values: int = 0
    new_labels: int = 0  # over labels that repeat
    known_labels: int = 0

    @property
    def is_clear(self) -> bool:
        return (self.words_over_values + self.new_labels > 0) != (len(self.values) + self.known_labels > 0)

    @property
    def is_header(self) -> bool:
        for_header = self.words_over_values + self.new_labels
        if self.known_labels:
            return for_header > self.known_labels + len(self.values)
        return bool(self.words_over_values) or not self.values or self._values_are_names()

    def _values_are_names(self) -> bool:
        """Years, wavelengths, or the 0, 1, 2 that pandas writes for columns without names."""
        if len(self.values) < 3 or not all(value.isdecimal() for value in self.values):
            return False
        numbers = list(map(int, self.values))
        steps = {right - left for left, right in pairwise(numbers)}
        if self.new_labels:
            return len(steps) == 1 and min(steps) > 0
        return steps == {1} and (numbers[0] == 0 or 1900 <= numbers[0] <= 2100)


def weigh(row: Row, below: Sequence[Row]) -> Evidence:
    evidence = Evidence([])
    for place, cell in enumerate(row):
        if is_gap(cell):
            continue
        column = [other[place] for other in below if place < len(other) and not is_gap(other[place])]
        top = column[:_ROWS_FOR_KIND]
        if is_value(cell):
            if not top or any(map(is_value, top)):
                evidence.values.append(cell)
        elif cell in column and not _repeats_as_header(row, below):
            evidence.known_labels += 1
        elif top and 2 * sum(map(is_value, top)) >= len(top):
            evidence.words_over_values += 1
        elif column and 2 * len(set(column)) <= len(column):
            evidence.new_labels += 1
    return evidence


def _repeats_as_header(row: Row, below: Sequence[Row]) -> bool:
    """Joined files repeat their header, whose names then occur in no other row."""
    return len(row) > 1 and row in below and not any(_overlap(row, other) for other in below if other != row)


def _overlap(row: Row, other: Row) -> bool:
    return any(cell and cell == below for cell, below in zip(row, other, strict=False))

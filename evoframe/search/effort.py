"""How hard a search works. What the options leave open follows the size of the table."""

from typing import NamedTuple

from evoframe.api import Rows


class Effort(NamedTuple):
    hidden: int  # the most units
    generations: int  # with neither a teacher nor inheritance
    restarts: int  # of a winner that gets fresh weights
    sample: int  # the most real rows that a teacher or a candidate trains on
    made_up: int  # rows
    steps: int  # of a child that learns from a teacher
    top: int  # the connections on the ladder's highest rung
    thrift: float  # times the fitness's penalty, where a teacher judges

    @classmethod
    def suiting(cls, rows: Rows, ensemble: bool, built_in_teacher: bool = True) -> "Effort":
        """Many rows feed more units. Beyond 150 inputs, a row counts for proportionally more."""
        width = max(1, rows.inputs.shape[1] / 150)
        sample = max(2_000, round(40_000 / width))
        length = max(1, min(len(rows), sample) / 3_000)
        # An ensemble's large members would learn fewer rows by heart. But a user's teacher would be fitted again.
        made_up = min(16_000 * length**0.75, 100 * len(rows)) * (3 if ensemble and built_in_teacher else 1)
        return cls(
            hidden=128 if ensemble or len(rows) >= 10_000 else 64,
            generations=_between(8, len(rows) ** 0.5 / 2, 16),
            restarts=_between(2, 60_000 / (len(rows) * width), 12),
            sample=sample,
            made_up=_between(1_000, made_up, round(80_000 / width) + 1_000),
            steps=round(600 * length**0.75),
            top=round(2_400 * length**0.75),
            # From few rows, the fine detail of a teacher's surface is noise, and not worth connections.
            thrift=round(min(max(1, 3_600 / len(rows)) ** 0.5, 3), 2),
        )


def _between(least: int, value: float, most: int) -> int:
    return min(max(least, round(value)), most)

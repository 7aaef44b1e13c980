"""Actual against expected, as the page shows it and as a file."""

from typing import NamedTuple

import pandas as pd

from evoframe.records import Segment
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import MISSING, number, percent

_MOST_ROWS, _MOST_OUTPUTS = 15, 3
_FEWEST_ROWS_TO_MARK, _ERRORS_TO_MARK = 30, 3


class Cell(NamedTuple):
    actual: str
    expected: str
    ratio: str
    is_off: bool


class SegmentTable(NamedTuple):
    column: str
    outputs: list[str]
    rows: list[tuple[Segment, list[Cell]]]
    note: str


def segment_rows(experiment: ExperimentView, label: str) -> pd.DataFrame:
    rows = [
        (column, segment.name, segment.rows, *numbers, segment.score)
        for column, segments in experiment.record.models[label].segments.items()
        for segment in segments
        for numbers in zip(_outputs(experiment), segment.actual, segment.expected, segment.error, strict=False)
    ]
    return pd.DataFrame(rows, columns=["column", "segment", "rows", "of", "actual", "expected", "error", "score"])


def segment_tables(experiment: ExperimentView, label: str) -> list[SegmentTable]:
    tables, outputs = [], _outputs(experiment)[:_MOST_OUTPUTS]
    for column, segments in experiment.record.models[label].segments.items():
        shown, note = segments, ""
        if len(segments) > _MOST_ROWS:
            shown, which = _chosen(experiment, column, segments)
            note = f"The {len(shown)} {which} of {len(segments):,}."
        sizes = [max(abs(segment.expected[place]) for segment in shown) for place in range(len(outputs))]
        rows = [(own, [_cell(experiment, own, place, size) for place, size in enumerate(sizes)]) for own in shown]
        tables.append(SegmentTable(column, outputs, rows, note))
    return tables


def _outputs(experiment: ExperimentView) -> list[str]:
    record = experiment.record
    return [record.classes[experiment.positive]] if len(record.classes) == 2 else record.classes or record.targets


def _chosen(experiment: ExperimentView, column: str, segments: list[Segment]) -> tuple[list[Segment], str]:
    """Of groups the worst, and of levels the largest."""
    scored = [segment for segment in segments if segment.score is not None]
    if scored and column == experiment.record.groups:
        sign = 1 if experiment.record.higher_is_better[experiment.metric] else -1
        return sorted(scored, key=lambda segment: sign * (segment.score or 0))[:_MOST_ROWS], "worst"
    return sorted(segments, key=lambda segment: -segment.rows)[:_MOST_ROWS], "largest"


def _cell(experiment: ExperimentView, segment: Segment, place: int, size: float) -> Cell:
    actual, expected = segment.actual[place], segment.expected[place]
    written = [percent(mean) if experiment.record.classes else number(mean, like=size) for mean in (actual, expected)]
    ratio = f"{actual / expected:,.2f}" if actual >= 0 and expected > 1e-6 * actual and expected > 0 else MISSING
    # Rows without an event show nothing of how much events vary.
    error = segment.error[place] if actual or experiment.record.classes else float("inf")
    is_off = segment.rows >= _FEWEST_ROWS_TO_MARK and abs(actual - expected) > _ERRORS_TO_MARK * error
    return Cell(written[0], written[1], ratio, is_off)

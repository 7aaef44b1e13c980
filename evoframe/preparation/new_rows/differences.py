"""New rows beside the training rows: refuse what could mean something else, and say what is only unusual."""

from dataclasses import replace

import numpy as np

from evoframe.errors import UsageError
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.new_rows.levels import match_levels
from evoframe.preparation.steps import Affine, Curve
from evoframe.tables.cells.dates import spell_date
from evoframe.tables.cells.numbers import spell_number
from evoframe.tables.findings import Findings
from evoframe.tables.messages import counted, quoted
from evoframe.tables.options import ReadOptions
from evoframe.tables.roles.gap_codes import is_gap_code, remedy_for_code
from evoframe.tables.table import Column, Table

_WIDTHS_OUTSIDE = 2  # A value is far from a range if it is further from it than this many times its width,
_TIMES_SMALLER = 20  # or this many times smaller than all of it.
_SPREADS_AWAY = 100  # With no range, it is far from the centre beyond this many spreads.


def matched_to_training(
    table: Table, preparation: Preparation, options: ReadOptions, *, has_options: bool = True
) -> Table:
    """The preparation's columns as it must get them, with a notice for each difference from the training rows."""
    findings = Findings(table.source, table.lines, "line" if has_options else "row", has_options=has_options)
    for name in list(preparation.windows.recording)[:1] if preparation.windows else ():
        if all(column.name != name for column in table.columns):
            findings.notices.append(
                f"There is no column {quoted(name)}, so windows run on from recording to recording."
            )
    preparation = preparation.of_the_file
    levels, columns = preparation.training_levels(), []
    for column in table.columns:
        profile = preparation.profiles.get(column.name)
        if column.name not in preparation.columns:  # It only tells where a log breaks off.
            profile = None
        elif column.has_levels:
            column = match_levels(
                column, levels[column.name], profile, findings, ignore_case=options.letter_case is None
            )
        elif profile is None:
            _check_without_profile(column, preparation, findings)
        else:
            _check_zone(column, profile.notation.zone, table.source)
            if profile.range:
                low, high = profile.range
                outside = np.flatnonzero((column.values < low) | (column.values > high))
                _refuse_gap_codes(column, outside, low, high, options, findings)
                _check_range(column.take(outside), low, high, findings)
        if profile and not profile.gaps and column.missing.any():
            stand_in = "count as an unseen category" if column.has_levels else "are read as the median"
            findings.remark(column, f"the training rows had no gaps. Those of the new rows {stand_in}.")
        columns.append(column)
    return replace(table, columns=tuple(columns), notices=(*table.notices, *findings.all_notices()))


def _check_zone(column: Column, learnt: str | None, source: str) -> None:
    if {column.notation.zone, learnt} == {"none", "offset"}:
        problem = "have no time zone, but the training rows had one. Add their offset, as in 2024-01-31 18:00+09:00"
        if learnt == "none":
            problem = "have a time zone, but the training rows had none. Give them by the same clock, with no offset"
        raise UsageError(f"{source}: the times in column {quoted(column.name)} {problem}.")


def _refuse_gap_codes(
    column: Column, outside: np.ndarray, low: float, high: float, options: ReadOptions, findings: Findings
) -> None:
    if column.kind != "numeric" or column.name in options.numeric or low == high:
        return
    values = column.values
    for value in np.unique(values[outside]).tolist():
        if is_gap_code(value, low, high):
            place = f"{findings.unit} {findings.lines[(values == value).argmax()]}, column {quoted(column.name)}"
            remedy = remedy_for_code(column.name, value, options if findings.has_options else None)
            problem = f"{spell_number(value)} lies far from the training range, {low:g} to {high:g}"
            raise UsageError(f"{findings.source}, {place}: {problem}. {remedy}")


def _check_range(column: Column, low: float, high: float, findings: Findings) -> None:
    values, margin = column.values, _WIDTHS_OUTSIDE * (high - low)
    far = (values < low - margin) | (values > high + margin)
    nearest, furthest = sorted((abs(low), abs(high)))
    # A range that nearly reaches 0 says nothing against small values.
    if column.kind == "numeric" and (low > 0 or high < 0) and 100 * nearest >= furthest:
        far |= (values != 0) & (np.abs(values) < nearest / _TIMES_SMALLER)
    ends = f"{_spell_value(column, low)} to {_spell_value(column, high)}"
    _remark_on_far(column, far, f"outside the training range, {ends}", findings)


def _check_without_profile(column: Column, preparation: Preparation, findings: Findings) -> None:
    """The steps of an older model still tell a column's range, or at least its centre and spread."""
    if column.unit:
        findings.remark(column, f"numbers are in {quoted(column.unit)}. Check that the training rows had this unit.")
    steps = [item.transforms[0] for item in preparation.inputs if item.column == column.name and item.transforms]
    knots = [x for step in steps if isinstance(step, Curve) for x in step.x]
    if knots and not preparation.matrix:  # A reducer may have dropped the outer bins.
        _check_range(column, min(knots), max(knots), findings)
    elif scaling := next((step for step in steps if isinstance(step, Affine)), None):
        with np.errstate(over="ignore"):
            far = np.abs((column.values - scaling.centre) * scaling.scale) > _SPREADS_AWAY
        _remark_on_far(column, far, f"from a usual training value, {_spell_value(column, scaling.centre)}", findings)


def _remark_on_far(column: Column, far: np.ndarray, where: str, findings: Findings) -> None:
    if far.any():
        example, rows = _spell_value(column, column.values[far.argmax()]), counted(int(far.sum()), "row")
        findings.remark(column, f"values such as {example} ({rows}) are far {where}. Their predictions are unreliable.")


def _spell_value(column: Column, value: float) -> str:
    """A number or a date, for a message."""
    return spell_date(value) if column.kind == "date" and abs(value) < 1e9 else f"{value:g}"

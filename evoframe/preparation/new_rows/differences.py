"""New rows beside the training rows: make them mean the same where that is sure, and otherwise say how they differ."""

from dataclasses import replace

import numpy as np

from evoframe.preparation.inputs import Preparation
from evoframe.preparation.new_rows.levels import match_levels
from evoframe.preparation.steps import Affine, Curve
from evoframe.tables.cells.dates import spell_date
from evoframe.tables.cells.durations import DAYS, SECONDS_IN
from evoframe.tables.findings import Findings
from evoframe.tables.messages import counted, quoted
from evoframe.tables.table import Column, Table

_WIDTHS_OUTSIDE = 2  # A value is far from a range if it is further from it than this many times its width,
_TIMES_SMALLER = 20  # or this many times smaller than all of it.
_SPREADS_AWAY = 100  # With no range, it is far from the centre beyond this many spreads.


def matched_to_training(table: Table, preparation: Preparation) -> Table:
    """The preparation's columns as it must get them, with a notice for each difference from the training rows."""
    findings, levels, columns = Findings(table.source, table.lines), preparation.training_levels(), []
    for column in table.columns:
        profile = preparation.profiles.get(column.name)
        if column.has_levels:
            column = match_levels(column, levels[column.name], profile, findings)
        elif profile is None:
            _check_without_profile(column, preparation, findings)
        else:
            column = _in_unit(column, profile.unit, findings)
            if profile.range:
                _check_range(column, *profile.range, findings)
        if profile and not profile.gaps and column.missing.any():
            stand_in = "count as an unseen category" if column.has_levels else "are read as the median"
            findings.remark(column, f"the training rows had no gaps. Those of the new rows {stand_in}.")
        columns.append(column)
    return replace(table, columns=tuple(columns), notices=(*table.notices, *findings.all_notices()))


def _in_unit(column: Column, unit: str, findings: Findings) -> Column:
    if column.unit == unit or column.missing.all():
        return column
    # Unless one side is surely a time, "m" may be metres.
    if {column.unit, unit} <= SECONDS_IN.keys() and (unit == DAYS or "m" not in (column.unit, unit)):
        findings.remark(column, f"times are converted from {quoted(column.unit)} to the model's {quoted(unit)}.")
        return replace(column, values=column.values * SECONDS_IN[column.unit] / SECONDS_IN[unit], unit=unit)
    given = f"are in {quoted(column.unit)}" if column.unit else "have no unit"
    learnt = f"in {quoted(unit)}" if unit else "without one"
    example = " So 0.5 is read as 0.5%, not as 50%." if unit == "%" and not column.unit else ""
    findings.remark(
        column, f"the numbers {given}, but the model learnt them {learnt}. They are not converted.{example}"
    )
    return column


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

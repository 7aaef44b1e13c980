"""Why a row got its prediction: each column's Shapley value on the way from the typical row to this one."""

from collections.abc import Callable
from functools import partial
from math import comb

import numpy as np
import pandas as pd

from evoframe import limits
from evoframe.api import TrainedModel
from evoframe.api.slices import outputs_of, refuse_overflow
from evoframe.errors import UsageError, unknown
from evoframe.evaluation.link_scale import LinkScale, explained_outputs
from evoframe.tables.messages import quoted, some
from evoframe.tables.roles.exposures import checked_exposures
from evoframe.tables.table import Table

_MOST_EXACT = 8  # columns that interact
_STEPS = 2**_MOST_EXACT  # about as many predictions are spent on a row where more columns do
_CELLS_AT_ONCE = 1 << 21


def explanation(model: TrainedModel, table: Table, of: object = None) -> pd.DataFrame:
    """What `TrainedModel.explain` returns."""
    scale, target = LinkScale(model), model.target
    limits.CONTRIBUTIONS.check(len(table) * len(model.preparation.columns), table.source)
    parts, baseline = _contributions(model, scale, table, of)
    frame = pd.DataFrame(parts, columns=scale.columns).reindex(columns=list(model.preparation.columns), fill_value=0.0)
    if column := next((column for column in table.columns if column.name == target.exposure), None):
        exposures, rates = checked_exposures(table, column, np.arange(len(table))), baseline + parts.sum(1)
        frame[column.name] += np.log(exposures) if target.link == "log" else rates * (exposures - 1)
    return frame.rename(columns={"baseline": "baseline (column)"}).assign(baseline=baseline)


def reasons(model: TrainedModel, table: Table, count: int) -> pd.DataFrame:
    """The names and contributions of the inputs that moved each row most. One that did not is no reason."""
    check_reasons(model, count)
    scale, target, found = LinkScale(model), model.target, {}
    limits.CONTRIBUTIONS.check(len(table) * len(model.preparation.columns), table.source)
    count, names = min(count, len(model.preparation.columns)), np.array([*scale.columns, *[""] * count], object)
    for of in target.names if len(target.scales) > 1 else [None]:
        parts = np.pad(_contributions(model, scale, table, of)[0], ((0, 0), (0, count)))
        for rank, places in enumerate(np.argsort(-np.abs(parts), axis=1, kind="stable").T[:count], 1):
            moves, ending = parts[np.arange(len(parts)), places], f"{rank}" if of is None else f"{rank}_{of}"
            found[f"reason_{ending}"] = np.where(moves != 0, names[places], "")
            found[f"contribution_{ending}"] = moves
    return pd.DataFrame(found)


def check_reasons(model: TrainedModel, count: object) -> None:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 1:
        raise UsageError(f"the number of reasons must be a whole number from 1, not {count!r}.")
    LinkScale(model)


def meaning(model: TrainedModel) -> str:
    """Of the reasons, for the terminal."""
    target, what = model.target, "the prediction"
    if target.classes:
        whose = quoted(*explained_outputs(target)) if len(target.classes) == 2 else "the predicted class"
        what = f"the log odds of {whose}"
    what += "" if target.exposure is None else f" for one unit of {quoted(target.exposure)}"
    what = f"the logarithm of {what}" if target.link == "log" else what
    return f"A contribution is what a column adds to {what}, against a typical row."


def _contributions(model: TrainedModel, scale: LinkScale, table: Table, of: object) -> tuple[np.ndarray, np.ndarray]:
    """[row, column that it reads] and [row] the baseline, for an exposure of 1."""
    columns, parts = {column.name: column for column in table.columns}, np.zeros((len(table), len(scale.columns)))
    widest = max(len(scale.owners), model.target.outputs, 1)
    step = max(1, _CELLS_AT_ONCE // (widest * 16))
    with np.errstate(all="ignore"):
        outputs = _outputs(model, table, of)
        for rows in np.split(np.arange(len(table)), range(step, len(table), step)):
            cells = scale.cells(columns, rows)
            for group in scale.groups if len(rows) else ():
                share_out = _exact if len(group) <= _MOST_EXACT else _sampled
                worth = partial(_worth, scale, group, cells, outputs[rows], widest)
                parts[rows[:, None], group] = share_out(worth, len(group))
        baseline = scale(scale.typical_cells)[0, outputs]
    refuse_overflow(table, parts)
    if model.target.floor is None or model.target.link == "log":
        return parts, baseline
    # Where the floor cuts the way short, every column loses the same share.
    whole, floored = parts.sum(1), np.maximum(baseline, model.target.floor)
    is_cut = (np.minimum(baseline, baseline + whole) < model.target.floor) & (whole != 0)
    parts[is_cut] *= (np.maximum(baseline + whole, model.target.floor) - floored)[is_cut, None] / whole[is_cut, None]
    return parts, floored


def _outputs(model: TrainedModel, table: Table, of: object) -> np.ndarray:
    """[row] the place of the class or the target to explain."""
    target = model.target
    names, choices = target.classes or target.names, explained_outputs(target)
    if of is None and len(choices) > 1:
        if not target.classes:
            raise UsageError(f"the model has several targets. Choose one with `of`: {some(map(quoted, names))}.")
        return target.decode(outputs_of(model.network, table, model.preparation))[0]
    name = choices[0] if of is None else str(of).lower() if isinstance(of, bool | np.bool_) else str(of)
    if name not in names:
        raise UsageError(unknown("class" if target.classes else "target", name, names))
    return np.full(len(table), names.index(name))


def _worth(
    scale: LinkScale, group: np.ndarray, cells: np.ndarray, outputs: np.ndarray, widest: int, own: np.ndarray
) -> np.ndarray:
    """[case, row] the prediction if the columns in `own`[case, column] are the row's, the rest typical."""
    chosen, values = np.zeros((len(own), len(scale.columns) + 1), bool), []
    chosen[:, group] = own
    step = max(1, _CELLS_AT_ONCE // (len(cells) * widest))
    for some_cases in np.split(chosen, range(step, len(own), step)):
        mixed = np.where(some_cases[:, None, scale.owners], cells, scale.typical_cells)
        predicted = scale(mixed.reshape(-1, cells.shape[1])).reshape(len(mixed), len(cells), -1)
        values.append(predicted[:, np.arange(len(cells)), outputs])
    return np.concatenate(values)


def _exact(worth: Callable[[np.ndarray], np.ndarray], count: int) -> np.ndarray:
    """[row, column] from every subset of the columns."""
    subsets = np.arange(2**count)
    has = subsets[:, None] >> np.arange(count) & 1 == 1
    values, weights = worth(has), np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    lacking = (subsets[~has[:, column]] for column in range(count))
    return np.column_stack(
        [weights[has[rest].sum(1)] @ (values[rest | 1 << column] - values[rest]) for column, rest in enumerate(lacking)]
    )


def _sampled(worth: Callable[[np.ndarray], np.ndarray], count: int) -> np.ndarray:
    """From fixed orders of the columns, each also reversed: that is exact where they interact only in pairs."""
    rng = np.random.default_rng(0)
    orders = [rng.permutation(count) for _ in range(max(2, _STEPS // count))]
    orders += [count - 1 - ranks for ranks in orders]
    gains = (np.diff(worth(ranks < np.arange(count + 1)[:, None]), axis=0)[ranks].T for ranks in orders)
    return sum(gains, np.zeros(count)) / len(orders)

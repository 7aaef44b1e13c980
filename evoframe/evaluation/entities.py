"""Codes that may stand for a patient, a customer or a machine, whose rows give each other's targets away."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from evoframe.evaluation.copies import equal_rows
from evoframe.evaluation.likeness import group_means, ranks, words_of
from evoframe.tables.dataset import Dataset
from evoframe.tables.table import Column

_ID_NAME = re.compile(r"^id_|(^|_)(id|uid|uuid|guid)$")
_ENTITY_NAME = re.compile(
    r"(patient|subject|subj|participant|respondent|person|individual|customer|client|user|member|account|household"
    r"|student|employee|player|speaker|driver|animal|machine|device|unit|serial|sensor|station|site|store|shop|school"
    r"|batch|session|recording)_?(id|no|nr|num|number|code|key|name)?"
)
_CALENDAR_NAME = re.compile(r"(^|_)(year|month|week|day|weekday|dayofweek|dow|hour|minute|age)s?(_|$)")
_LEAST_SHARE = 0.2  # of the target's variance that knowing the entity would explain
_LEVEL, _LEVEL_IF_NAMED = 1e-4, 0.01
_LONGEST_SCALE = 11  # such as ratings from 0 to 10
_MOST_INPUTS = 200


def possible_entities(
    dataset: Dataset, settled: Collection[str], rows: np.ndarray, signals: Callable[[], list[np.ndarray]]
) -> list[Column]:
    """The likeliest comes first. Columns in `settled` are none, and only `rows` are evidence."""
    inputs, targets = ({column.name for column in columns} for columns in (dataset.inputs, dataset.targets))
    found = []
    for column in dataset.table.columns:
        if column.name in settled or column.name in targets or not _may_hold_codes(column):
            continue
        filled = rows[~column.missing[rows]]
        _, groups, sizes = np.unique(column.values[filled], return_inverse=True, return_counts=True)
        is_named, repeating = _is_named(column), sizes[sizes > 1].sum() / len(rows)
        if len(sizes) < _fewest_values(column) or repeating < (_LEAST_SHARE if is_named else 0.6):
            continue
        if not is_named and dataset.left_out.get(column.name) == "dropped":
            continue
        # A quantity changes the target smoothly, so only the jumps between neighbouring numbers count.
        by_jumps = column.kind == "numeric" and not is_named
        level = _LEVEL_IF_NAMED if is_named else _LEVEL
        share = repeating * max(_share(signal[filled], groups, level, by_jumps) for signal in signals())
        least = 0.6 if by_jumps and not _are_like_codes(column.values[filled], sizes) else _LEAST_SHARE
        if share >= least and (column.name in inputs or _is_recognised(dataset.inputs, filled, groups)):
            found.append((is_named, len(sizes), column))
    known = [column for column in dataset.table.columns if column.name in settled and column.has_levels]
    entities: list[Column] = []
    for *_, column in sorted(found, key=lambda entry: entry[:2], reverse=True):
        if not any(_is_fixed_by(column, code) for code in (*known, *entities)):
            entities.append(column)
    return entities


def _is_fixed_by(column: Column, code: Column) -> bool:
    """As a patient's height is. The answer about the code then holds for it too."""
    pairs, codes = (equal_rows(columns).max() + 1 for columns in ([column, code], [code]))
    return bool(pairs == codes < 0.9 * len(code.values))


def _is_named(column: Column) -> bool:
    return bool(_ID_NAME.search(words := words_of(column)) or _ENTITY_NAME.fullmatch(words))


def _may_hold_codes(column: Column) -> bool:
    if column.has_levels:
        return not column.declared or _is_named(column)
    is_whole = column.kind == "numeric" and not (column.values[:200] % 1 > 0).any()
    return is_whole and not _CALENDAR_NAME.search(words_of(column))


def _fewest_values(column: Column) -> int:
    """With fewer, it is taken for a category, such as the `device` that is a phone, a tablet or a desktop."""
    are_words = [not re.search(r"\d", level) for level in column.levels[:200]]
    are_codes = 2 * sum(are_words) <= len(are_words) or _ID_NAME.search(words_of(column))
    named, other = (3, 6) if are_codes else (6, 15)
    return named if _is_named(column) else other


def _are_like_codes(values: np.ndarray, sizes: np.ndarray) -> bool:
    """They count things off, are long, have equally many rows, or each has its rows in one block."""
    unevenness = sizes.std() / sizes.mean()
    if unevenness < 0.3 or np.count_nonzero(np.diff(values)) < len(sizes):
        return True
    are_counted = len(sizes) > _LONGEST_SCALE and np.ptp(values) < 1.1 * len(sizes)
    return bool(unevenness < 1.2 and (are_counted or np.median(values) >= 1000))


def _share(signals: np.ndarray, groups: np.ndarray, level: float = _LEVEL, by_jumps: bool = False) -> float:
    """The share of the variance that lies between the groups, or 0 if that may be luck."""
    from scipy.special import fdtrc

    sizes, means, total = np.bincount(groups), group_means(signals, groups), signals.var(0, ddof=1).sum()
    if total < 1e-12:
        return 0.0
    freedom = len(sizes) - 1, len(groups) - len(sizes)
    within = ((signals - means[groups]) ** 2).sum() / freedom[1] + 1e-12
    between, share = sizes @ ((means - signals.mean(0)) ** 2).sum(1) / freedom[0], 1 - within / total
    if by_jumps:
        weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
        jumps = np.mean(weights * (np.diff(means, axis=0) ** 2).sum(1))
        rough = (jumps - within) / (2 * weights.mean() * total)
        between, share = min(between, jumps), min(share, rough) if rough > share / 2 else 0.0
    return float(share) if fdtrc(*freedom, between / within) < level else 0.0


def _is_recognised(inputs: Sequence[Column], rows: np.ndarray, groups: np.ndarray) -> bool:
    """Whether a model that does not read the code could still tell the entities apart, as by a patient's height."""
    return any(_share(ranks(column.values[rows]), groups) > 0.3 for column in inputs[:_MOST_INPUTS])

"""What the rows of one patient or of neighbouring days may share: the target, and what the inputs leave of it."""

import re

import numpy as np
import pandas as pd

from evoframe.tables.dataset import Dataset
from evoframe.tables.table import Column

_MOST_SIGNALS = 10
_MOST_INPUTS = 100
_ROWS_FITTED = 5000


def target_signals(dataset: Dataset) -> list[np.ndarray]:
    """Each is [row, signal]. Ranks stand for numbers, so that a few outliers decide nothing."""
    if dataset.task == "classification":
        target = dataset.targets[0]
        return [(target.values[:, None] == np.argsort(-target.counts())[:_MOST_SIGNALS]).astype(float)]
    targets = np.column_stack([target.values for target in dataset.targets[:_MOST_SIGNALS]])
    return [ranks(values) for values in (targets, *_unexplained(dataset, targets))]


def words_of(column: Column) -> str:
    """PatientID and "Patient ID" are patient_id."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", column.name).lower().strip("_")


def ranks(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()


def _unexplained(dataset: Dataset, targets: np.ndarray) -> list[np.ndarray]:
    """A line's errors, if there are any. A strong input can hide how alike some rows are otherwise."""
    numbers = [column.values for column in dataset.inputs if column.kind == "numeric"]
    if not 0 < len(numbers) <= min(_MOST_INPUTS, len(dataset) / 5):
        return []
    with np.errstate(all="ignore"):
        inputs = np.column_stack([_standardised(values) for values in numbers])
        targets = np.column_stack([_standardised(values) for values in targets.T])
    rows = slice(None, None, 1 + len(dataset) // _ROWS_FITTED)
    fitted = [part[rows] - part[rows].mean(0) for part in (inputs, targets)]
    errors = targets - inputs @ np.linalg.lstsq(fitted[0], fitted[1], rcond=None)[0]
    return [errors] if errors.std() > 1e-4 else []


def _standardised(values: np.ndarray) -> np.ndarray:
    scores = (values - np.nanmean(values)) / np.nanstd(values)
    return np.nan_to_num(scores, posinf=0, neginf=0).astype(np.float32)


def group_means(signals: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[group, signal]"""
    return np.column_stack([np.bincount(groups, signal) for signal in signals.T]) / np.bincount(groups)[:, None]

"""What is to be predicted: the task, the classes, and which of them is positive."""

from collections.abc import Sequence

import numpy as np

from evoframe import limits
from evoframe.errors import UsageError, unknown
from evoframe.tables.cells.labels import plain_level
from evoframe.tables.cells.numbers import is_number
from evoframe.tables.cells.text import tidy
from evoframe.tables.columns.categories import as_classes, as_text, numbers_are_classes
from evoframe.tables.dataset import Task
from evoframe.tables.messages import columns_named, quoted
from evoframe.tables.options import DataOptions
from evoframe.tables.table import Column

_AFFIRMATIVE = ("1", "true", "yes", "y", "positive", "pos")
_SMALLEST_SPREAD, _LARGEST = 1e-70, 1e50  # The variance of squared errors takes the fourth power.


def infer_task(targets: Sequence[Column], *, said_numeric: bool) -> tuple[Task, str]:
    """Return the task, and a notice that says why."""
    task: Task
    if not targets:
        task, reason = "clustering", "there is no `target`"
    elif len(targets) > 1:
        task, reason = "regression", "there are several targets"
    elif targets[0].has_levels or (not said_numeric and numbers_are_classes(targets[0].values)):
        task, reason = "classification", f"{quoted(targets[0].name)} holds labels"
    else:
        task, reason = "regression", f"{quoted(targets[0].name)} holds quantities"
    return task, f"The task is {task}, as {reason}." + (" Set `task` if that is wrong." if len(targets) == 1 else "")


def settle_targets(targets: Sequence[Column], task: Task, source: str) -> tuple[Column, ...]:
    """Check that the columns suit the task, and turn numbers into classes where it needs them."""
    if task == "regression":
        for target in targets:
            _check_quantity(target, f"{source}: the target {quoted(target.name)}")
        return tuple(targets)
    if len(targets) > 1:
        names = columns_named(target.name for target in targets)
        raise UsageError(f"{source}: {task} takes one target, not {names}. Only regression takes several.")
    return tuple(_classes(target, task, f"{source}: the target {quoted(target.name)}") for target in targets)


def _check_quantity(target: Column, subject: str) -> None:
    if target.kind == "date":
        raise UsageError(f"{subject} holds dates. Predict a number instead, such as the days until then.")
    if target.has_levels:
        remedy = 'Set task = "classification".' if _could_be_classes(target) else "Choose another `target`."
        if sum(map(is_number, target.levels)) > 1:
            remedy += " Or list it in `numeric`, and not in `nominal` or `text`: any word is then a gap."
        raise UsageError(f"{subject} holds labels such as {quoted(target.levels[0])}, not numbers. {remedy}")
    if target.values.min() == target.values.max():
        raise UsageError(f"{subject} is {target.values[0]:g} in every row, so there is nothing to learn.")
    if abs(largest := float(target.values[np.abs(target.values).argmax()])) > _LARGEST:
        remedy = "Use larger units or, if that value means a gap, list it in `missing`."
        raise UsageError(f"{subject} reaches {largest}, too large to score. {remedy}")
    if (spread := np.ptp(target.values)) < _SMALLEST_SPREAD:
        raise UsageError(f"{subject} varies by only {spread:.3g}, too little to score. Use smaller units.")


def _could_be_classes(target: Column) -> bool:
    return 1 < len(target.without_unused_levels().levels) <= min(len(target.values) - 1, limits.CLASSES.most)


def _classes(target: Column, task: Task, subject: str) -> Column:
    is_quantity, target = target.kind == "numeric", as_text(target).without_unused_levels()
    limits.CLASSES.check(len(target.levels), subject)
    if task == "classification" and len(target.levels) == 1:
        raise UsageError(f"{subject} has only one class, {quoted(target.levels[0])}, so there is nothing to learn.")
    if task == "classification" and len(target.levels) == len(target.values) > 2:
        regression = ' or, if it is a quantity, set task = "regression"' if is_quantity else ""
        raise UsageError(f"{subject} has a different class in every row. Choose another `target`{regression}.")
    return as_classes(target)


def affirmative_class(classes: tuple[str, ...]) -> str | None:
    loose = {plain_level(level).casefold(): level for level in classes}
    return next((loose[word] for word in _AFFIRMATIVE if word in loose and "2" not in loose), None)


def choose_positive(target: Column | None, options: DataOptions, source: str) -> str | None:
    """`target` is the column of classes, if the task is classification."""
    if target is None or len(target.levels) != 2:
        if options.positive is not None:
            found = f"there are {len(target.levels):,}" if target else "the task is not classification"
            raise UsageError(f"{source}: `positive` needs two classes, but {found}.")
        return None
    if options.positive is None:
        return affirmative_class(target.levels) or target.levels[int(np.diff(target.counts())[0] <= 0)]
    loose = {plain_level(level).casefold(): level for level in target.levels}
    wanted = tidy(str(options.positive))
    positive = wanted if wanted in target.levels else loose.get(plain_level(wanted).casefold())
    if positive is None:
        raise UsageError(f"{source}: positive: {unknown('class', wanted, target.levels)}")
    return positive

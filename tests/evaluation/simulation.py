"""How often the verdicts and comparisons find what is not there, and what is. It prints the manual's table:

python -m tests.evaluation.simulation
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from evoframe.api import Outcome, Splitter
from evoframe.evaluation.dependence import evidence
from evoframe.evaluation.jackknife import jackknife, row_keys, standard_error
from evoframe.evaluation.significance import LEVEL, corrected_t_test, overlap
from evoframe.evaluation.verdicts import classifier_verdict, regressor_verdict, with_first_metric
from evoframe.pipeline.experiment_record import fold_records
from evoframe.pipeline.folds import split
from evoframe.tables.dataset import Dataset
from evoframe.tables.table import Column, Table
from evoframe_plugins.metrics.classification import LogLoss, RocAuc
from evoframe_plugins.metrics.regression import Mse
from evoframe_plugins.splitters import Grouped, Holdout, KFold, Predefined, ThreePartition, TimeSeries

ROWS, COLUMNS = 240, 5  # two inputs for each of two models, and the target's noise


def independent(rng):
    return rng.normal(size=(ROWS, COLUMNS)), None


def repeated(rng):
    return np.repeat(rng.normal(size=(ROWS // 4, COLUMNS)), 4, axis=0), None


def in_groups(count):
    def draw(rng):
        group = rng.permutation(ROWS) % count
        return 0.9 * rng.normal(size=(count, COLUMNS))[group] + 0.44 * rng.normal(size=(ROWS, COLUMNS)), group

    return draw


def drifting(rng):
    return lfilter([0.44], [1, -0.9], rng.normal(size=(2 * ROWS, COLUMNS)), axis=0)[ROWS:], None


class Case(NamedTuple):
    draw: Callable
    splitter: Splitter
    repeats: int = 1


CASES = {
    "`kfold`": Case(independent, KFold()),
    "`kfold`, 3 repeats": Case(independent, KFold(), 3),
    "`kfold`, k = 3": Case(independent, KFold(k=3)),
    "`kfold`, k = 20": Case(independent, KFold(k=20)),
    "`holdout`, 10 repeats": Case(independent, Holdout(), 10),
    "`three_partition`": Case(independent, ThreePartition()),
    "`three_partition`, 3 repeats": Case(independent, ThreePartition(), 3),
    "`grouped`, 30 groups": Case(in_groups(30), Grouped(column="key")),
    "`predefined`, 6 groups": Case(in_groups(6), Predefined(column="key")),
    "`time_series`, drifting rows": Case(drifting, TimeSeries()),
    "`kfold`, every row 4 times": Case(repeated, KFold()),
    'The same, `duplicates = "apart"`': Case(repeated, KFold(duplicates="apart")),
}


def dataset(inputs, target, key):
    columns = tuple(Column(str(place), "numeric", values.copy()) for place, values in enumerate(inputs.T))
    is_class = target.dtype.kind == "i"
    goal = Column("y", "nominal", target, ("no", "yes")) if is_class else Column("y", "numeric", target)
    table, task = Table("", columns, np.arange(len(target))), "classification" if is_class else "regression"
    key = None if key is None else Column("key", "numeric", key.astype(float))
    return Dataset(table, task, columns, (goal,), table.lines, {}, key)


def _line(inputs, target, fold):
    inputs = np.column_stack([inputs, np.ones(ROWS)])
    learnt = inputs[fold.train]
    return inputs[fold.test] @ np.linalg.solve(learnt.T @ learnt, learnt.T @ target[fold.train])


def _outcome(actual, line):
    if actual.dtype.kind == "f":
        return Outcome(actual[:, None], line[:, None])
    given = expit(4 * line - 2)  # with the line's own slope at one half
    return Outcome(actual, 1 * (given > 0.5), np.column_stack([1 - given, given]), ("no", "yes"), 1)


def findings(case, rng, classify, weights):
    """Whether a line through two inputs beats guessing, and whether it differs from one through the other two."""
    values, key = case.draw(rng)
    inputs, target = values[:, :-1], values @ [*weights, 1]
    target = (target > 0).astype(int) if classify else target
    splitting = split(table := dataset(inputs, target, key), case.splitter, case.repeats, rng.integers(2**32))
    folds = [fold for _, fold in splitting.folds]
    lines = [[_line(half, target, fold) for fold in folds] for half in np.hsplit(inputs, 2)]
    actual, rows = (
        target[tested := np.concatenate([f.test for f in folds])],
        evidence(splitting.facts, splitting.originals, folds),
    )
    metric, keys = LogLoss() if classify else Mse(), row_keys(tested, rows)
    outcomes = [_outcome(actual, np.concatenate(model)) for model in lines]
    errors = [[metric.score(_outcome(target[f.test], line)) for line, f in zip(m, folds, strict=True)] for m in lines]
    ratio = overlap(fold_records(table, splitting.folds, splitting.originals))
    differs = corrected_t_test(*errors, ratio).p < LEVEL
    if differs:  # The jackknife can only take a finding away.
        luck = standard_error(*(jackknife([metric], outcome, keys)[metric.name] for outcome in outcomes))
        differs = corrected_t_test(*errors, ratio, luck).p < LEVEL
    predicted = outcomes[0].predicted
    if classify:
        usual = classifier_verdict(actual, predicted, rows)
        return with_first_metric(usual, [metric, RocAuc()], outcomes[0], rows).beats or usual.beats_chance, differs
    means = np.concatenate([np.full(len(fold.test), target[fold.train].mean()) for fold in folds])
    return regressor_verdict(actual[:, None], predicted, means[:, None], rows).beats_mean, differs


NOISE, EQUAL, UNEQUAL = (0, 0, 0, 0), (1, 1, 1, 1), (1.5, 1.5, 0, 0)  # the inputs' weights in the target


def rates(case, classify, weights, tables):
    """The shares of tables with a verdict of "beats", and with a significant difference."""
    rng = np.random.default_rng(0)
    return np.mean([findings(case, rng, classify, weights) for _ in range(tables)], axis=0)


if __name__ == "__main__":
    for title, case in CASES.items():
        noise, equal, real = (
            np.array([rates(case, classify, weights, tables) for classify in (True, False)])
            for weights, tables in ((NOISE, 600), (EQUAL, 600), (UNEQUAL, 100))
        )
        false = (f"{a:.1%}, {b:.1%}" for a, b in (noise[:, 0], noise[:, 1], equal[:, 1]))
        print("", title, *false, *(f"{a:.0%}, {b:.0%}" for a, b in real.T), "", sep=" | ", flush=True)

"""The largest inputs that evoframe accepts. Each is checked before the memory is taken."""

from typing import NamedTuple

from evoframe.errors import UsageError


class Limit(NamedTuple):
    most: int
    what: str
    remedy: str

    def check(self, count: int, subject: str = "") -> None:
        if count > self.most:
            prefix = f"{subject}: " if subject else ""
            raise UsageError(f"{prefix}{count:,} {self.what} are over the limit of {self.most:,}. {self.remedy}")


FILE_BYTES = Limit(2**31, "bytes in one file", "Take a sample of the rows.")
EXPERIMENT_FILE_BYTES = Limit(2**22, "bytes in an experiment file", "Is this the table? `evoframe init` takes that.")
CELLS = Limit(
    500_000_000,
    "cells (rows times inputs, after encoding)",
    'Take a sample of the rows, `drop` columns, or choose a narrower encoder such as "binary".',
)
INPUTS = Limit(20_000, "inputs after encoding", '`drop` columns, or choose a narrower encoder such as "binary".')
WINDOW = Limit(16_384, "samples in a window", "Use a smaller `length`, or log fewer samples a second.")
FEATURE_CELLS = Limit(200_000_000, "cells (windows times features)", "Use a larger `hop`, or fewer `features`.")
REDUCER_WEIGHTS = Limit(10_000_000, "weights in a reducer (inputs times those kept)", "Keep fewer, or `drop` columns.")
OUTPUT_CELLS = Limit(500_000_000, "outputs (rows times classes or targets)", "Take fewer rows, or merge rare classes.")
CONTRIBUTIONS = Limit(200_000_000, "contributions (rows times columns)", "Explain fewer rows at a time.")
CLASSES = Limit(1_000, "classes", 'Merge rare classes or, if the target is a quantity, set task = "regression".')
TARGETS = Limit(10_000, "targets", "Split them among several experiments.")
HIDDEN_UNITS = Limit(4_096, "hidden units", "Use fewer.")
MAP_UNITS = Limit(40_000, "units in a map", "Use a smaller `shape`.")
MAP_WEIGHTS = Limit(500_000_000, "weights in a map (units times inputs)", "Use a smaller `shape`, or add a reducer.")
RBF_CELLS = Limit(500_000_000, "distances (rows times centres)", "Use fewer `centres`, or take a sample of the rows.")
POPULATION = Limit(10_000, "genomes in a population", "Use a smaller `population` and more `generations`.")
GENES = Limit(500_000_000, "possible connections in a population", "Lower `population` or `hidden`, or add a reducer.")
EPOCHS = Limit(1_000_000, "epochs", "Use fewer.")
REPLICATES = Limit(1_000, "trainings of one topology", "Use fewer.")
MODELS = Limit(1_000, "models in one experiment", "Give the `grid` fewer values, or split the experiment.")
FOLDS = Limit(10_000, "folds in one experiment", "Use fewer folds or `repeats`.")
FOLD_ROWS = Limit(500_000_000, "rows in all folds together", "Use fewer folds or `repeats`.")
SEARCHES = Limit(250_000, "searches in one run", "Give the `grid` fewer values, or use fewer folds or `repeats`.")
PREDICTIONS = Limit(
    500_000_000,
    "predictions (models times test rows times outputs)",
    "Split the models among several runs, or use fewer `repeats`.",
)


def check_folds(folds: int, rows: int) -> None:
    FOLDS.check(folds)
    FOLD_ROWS.check(folds * rows)

import numpy as np
import pandas as pd
import pytest

from evoframe.evaluation.copies import originals
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.assignment import assign_roles

INPUTS = {
    "measurements": lambda rng, rows: rng.normal(size=(rows, 6)).round(3),
    "one measurement": lambda rng, rows: rng.normal(size=(rows, 1)).round(5),
    "whole numbers": lambda rng, rows: rng.integers(20, 90, (rows, 4)),
    "many flags": lambda rng, rows: rng.integers(0, 2, (rows, 24)),
    "categories": lambda rng, rows: rng.choice([*"abcde"], (rows, 8)),
    "gaps": lambda rng, rows: np.where(rng.random((rows, 8)) < 0.2, np.nan, rng.normal(size=(rows, 8)).round(2)),
}
TARGETS = {"classes": lambda rng, rows: rng.choice(["no", "yes"], rows), "numbers": lambda rng, rows: rng.random(rows)}


def found(inputs, target):
    frame = pd.DataFrame(inputs).add_prefix("x").assign(y=target)
    coded = tuple(frame.columns[frame.isin([-9]).any()])  # Unless they are declared, the reader asks what -9 means.
    options = DataOptions(path="", target="y", numeric=coded)
    return originals(assign_roles(table_from_frame(frame, options), options))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("inputs", INPUTS)
@pytest.mark.parametrize(
    "again", [np.tile(np.arange(80), 2), np.arange(20), np.tile(np.arange(6), 7)], ids=["all", "some", "oversampled"]
)
def test_copies_are_found(inputs, target, again):
    rng, rows = np.random.default_rng(0), np.concatenate([np.arange(80), again])
    assert found(INPUTS[inputs](rng, 80)[rows], TARGETS[target](rng, 80)[rows]).tolist() == rows.tolist()


def test_a_repeated_table_of_few_values_has_copies():
    rng = np.random.default_rng(0)
    copied = found(np.tile(rng.integers(0, 2, (100, 8)), (3, 1)), np.tile(rng.integers(0, 2, 100), 3))
    assert (copied.reshape(3, 100) == copied[:100]).all()


def few_values():
    rng = np.random.default_rng(0)
    flags, levels, noise = rng.integers(0, 2, (600, 4)), rng.integers(0, 3, (3000, 5)), rng.normal(size=600)
    yield "noisy classes", flags[:, :2], flags[:, 0] + noise > 0.5
    yield "parity", flags, flags.sum(1) % 2
    yield "a price list", levels[:600, :3], levels[:600, :3] @ [1.5, 7.25, 30.1]
    yield "one-hot", np.eye(3)[levels].reshape(3000, -1), levels.sum(1) > 5
    yield "a display's segments", rng.integers(0, 2, (10, 7))[digit := rng.integers(0, 10, 600)], digit
    answers = (3 + noise[:, None] + rng.normal(0, 0.5, (600, 4))).round().clip(1, 5)
    yield "answers that go together", answers, noise + rng.normal(size=600) > 0
    yield "idle rows", np.where(flags[:, :1], rng.random((600, 6)), 0), flags[:, 0] * flags[:, 1]
    yield "unknown rows", np.where(flags[:, :1], rng.random((600, 6)), -9), flags[:, 1]


@pytest.mark.parametrize(("inputs", "target"), [pytest.param(*case, id=name) for name, *case in few_values()])
def test_rows_that_new_rows_will_repeat_too_are_no_copies(inputs, target):
    assert found(inputs, target).tolist() == list(range(len(target)))

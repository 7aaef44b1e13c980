"""The tables on which models are measured by their bytes, each with its budgets."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from benchmarks.quality.problems import Trial, pool, tables


def phoneme(folder: Path) -> Iterator[Trial]:
    return (trial for trial in tables(folder) if trial.problem == "phoneme")


def usps(folder: Path) -> Iterator[Trial]:
    """With its own split, and three seeds."""
    with h5py.File(folder / "usps.h5") as file:
        inputs, target = (np.concatenate([file["train"][key], file["test"][key]]) for key in ("data", "target"))
        train, test = np.split(np.arange(len(target)), [len(file["train"]["target"])])
    for seed in range(3):
        yield Trial("usps", seed, pd.DataFrame(inputs).add_prefix("x"), target.astype(str), True, train, test)


SUITES = {"pool": (pool, (512, 1024, 2048)), "phoneme": (phoneme, (2048,)), "usps": (usps, (12_000,))}

"""Small made-up logs, and a short way to their windows."""

import numpy as np
import pandas as pd

from evoframe.cli.data_flags import dataset_with
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import DataOptions

PERIODS = {"fast": 5, "slow": 23, "still": np.inf}


def motor_log(recordings=12, samples=100, seed=0):
    """A motor hums at one of three speeds. `load` is a quantity, which makes it louder."""
    rng, time, parts = np.random.default_rng(seed), np.arange(samples), []
    for number in range(recordings):
        state, load = list(PERIODS)[number % 3], round(rng.uniform(1, 3), 3)
        phase = 2 * np.pi * (time / PERIODS[state] + rng.random())
        x, y = 300 * load * np.array([np.sin(phase), np.cos(phase)]) + rng.normal(0, 20, (2, samples))
        own = {"recording": f"r{number}", "ms": 10 * time, "x": x.round(), "y": (y / 100).round(2)}
        parts.append(pd.DataFrame(own | {"state": state, "load": load}))
    return pd.concat(parts, ignore_index=True)


def windows_in(log, length=32, target="state", scaling=None, **windows):
    options = DataOptions(path="log", target=target, scaling=scaling or {}, windows={"length": length, **windows})
    return dataset_with(options, table_from_frame(log, options))

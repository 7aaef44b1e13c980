"""How often `evoframe compare` fails another seed, and a real loss. It prints the manual's table:

python -m tests.evaluation.gate_simulation [FOLDER]

FOLDER keeps the runs, for the next call.
"""

import sys
import tempfile
import warnings
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

import evoframe
from evoframe.evaluation.run_comparison import compare_runs
from evoframe.store.run_folder import read_results

SEEDS = range(10, 15)
SPLITTERS = {
    "`holdout`": "holdout",
    "`kfold`, k = 3": {"use": "kfold", "k": 3},
    "One fixed fold": {"use": "time_series", "k": 1},
}


def tables():
    for name in ("iris", "wine", "breast_cancer", "diabetes"):
        yield name, getattr(datasets, f"load_{name}")(as_frame=True).frame.sample(frac=1, random_state=0)
    made_up = {
        "friedman": datasets.make_friedman1(400, 5, noise=0.3, random_state=0),
        "rare": datasets.make_classification(1500, 6, weights=[0.96], random_state=0),
    }
    for name, (inputs, target) in made_up.items():
        yield name, pd.DataFrame(inputs).add_prefix("x").assign(target=target)


def results(folder, seed):
    experiments = {}
    for name, table in tables():
        table.to_csv(path := folder / f"{name}.csv", index=False)
        task, guess = ("classification", "majority") if table.target.nunique() < 5 else ("regression", "mean")
        shared = {"data": {"path": str(path), "target": "target", "task": task}, "final": False}
        shared["models"] = {"evolved": {}, "guess": {"use": guess}}
        experiments |= {f"{name}_{place}": shared | {"splitter": s} for place, s in enumerate(SPLITTERS.values())}
    if not (out := folder / str(seed)).joinpath("results.json").exists():
        evoframe.run({"seed": seed, "experiments": experiments}, out=out, workers=1)
    return read_results(out)


def alone(run, name, label, is_earlier=False):
    """A run of this one model. Earlier versions stored no jackknife."""
    model = run.experiments[name].models[label]
    model = model.model_copy(update={"jackknife": {}}) if is_earlier else model
    return run.model_copy(
        update={"experiments": {name: run.experiments[name].model_copy(update={"models": {"m": model}})}}
    )


def failures(pairs, names, label, is_earlier):
    """The share of comparisons that fail, if this model takes the place of `evolved`."""
    sides = ((alone(old, name, "evolved", is_earlier), alone(new, name, label)) for old, new in pairs for name in names)
    return np.mean([bool(compare_runs(old, new).worse) for old, new in sides])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(sys.argv[1] if sys.argv[1:] else scratch)).mkdir(exist_ok=True)
        runs = [results(folder, seed) for seed in SEEDS]
    same, others = [(run, run) for run in runs], list(permutations(runs, 2))
    for place, title in enumerate(SPLITTERS):
        names = [name for name in runs[0].experiments if name.endswith(f"_{place}")]
        cases = (same, "evolved"), (others, "evolved"), (same, "guess"), (others, "guess")
        cells = (", ".join(f"{failures(p, names, label, old):.0%}" for old in (False, True)) for p, label in cases)
        print("", title, *cells, "", sep=" | ")

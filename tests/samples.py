"""Small made-up tables, and short ways to run on them."""

import numpy as np
import pandas as pd

import evoframe

QUICK = {"population": 6, "generations": 3, "epochs": 20, "hidden": 6}


def mixed_table(rows=150, seed=0):
    """Numbers, categories and gaps. `ring` is a class that no line separates; `amount` is a curved quantity."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, rows)).round(3)
    colour = rng.choice(["red", "green", "blue"], rows)
    return pd.DataFrame(
        {
            "x": x,
            "y": y,
            "noise": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(50, 10, rows).round(1)),
            "colour": np.where(rng.random(rows) < 0.1, None, colour),
            "ring": np.where(np.hypot(x, y) > 1.25, "yes", "no"),
            "amount": (1000 + 100 * x * y + 50 * (colour == "red") + rng.normal(0, 5, rows)).round(2),
        }
    )


def write_table(folder, target="ring", table=None):
    """Return the `data` settings for `table`, by default the mixed one with just this target."""
    if table is None:
        table = mixed_table().drop(columns=[name for name in ("ring", "amount") if name != target])
    table.to_csv(folder / "table.csv", index=False)
    return {"path": str(folder / "table.csv"), **({"target": target} if target else {})}


def run_one(data, models, seed=0, plugins=(), workers=2, **settings):
    """Run one experiment, and return its part of `results.json`."""
    experiment = {"data": data, "models": models, "splitter": {"use": "kfold", "k": 3}, "final": False, **settings}
    document = {"seed": seed, "plugins": list(map(str, plugins)), "experiments": {"one": experiment}}
    results = evoframe.run(document, workers=workers)
    assert not results.failures
    return results.to_dict()["experiments"]["one"]

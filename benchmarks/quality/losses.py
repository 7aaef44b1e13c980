"""The default search under a loss, beside LightGBM with the same loss and scikit-learn's GLM. Half of the rows test.

    python -m benchmarks.quality.losses FOLDER [quantiles] [amounts] [intervals]

FOLDER holds NAME.csv.gz, with a column `target`.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import mean_pinball_loss, mean_tweedie_deviance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer

from evoframe import EvolvedRegressor

NUMBERS = "airfoil_self_noise", "bike_sharing", "brazilian_houses", "fiat_500", "qsar_fish_toxicity", "sulfur"
AMOUNTS = ("car_claims", "poisson", 1), ("brazilian_houses", "gamma", 2), ("food_delivery_time", "gamma", 2)
BOOSTING = {"n_estimators": 200, "learning_rate": 0.03, "num_leaves": 15, "n_jobs": 1, "verbose": -1}


def halves(folder: Path, name: str, most: int = 15_000) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.Series]:
    table = pd.read_csv(folder / f"{name}.csv.gz").sample(frac=1, random_state=0)
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    target, count = table.pop("target"), min(most, len(table) // 2)
    return table[:count], target[:count], table[count:], target[count:]


def quantiles(folder: Path) -> Iterator[dict]:
    for name in NUMBERS:
        X, y, new, actual = halves(folder, name, 2000)
        ours = EvolvedRegressor(loss={"use": "quantile", "level": 0.9}, random_state=0).fit(X, y)
        predicted = ours.predict(new)
        boosted = LGBMRegressor(objective="quantile", alpha=0.9, **BOOSTING).fit(X, y).predict(new)
        ours_loss, their_loss = (mean_pinball_loss(actual, own, alpha=0.9) for own in (predicted, boosted))
        yield {"table": name, "below": np.mean(actual < predicted), "of LightGBM's loss": ours_loss / their_loss}


def amounts(folder: Path) -> Iterator[dict]:
    """Under the Poisson loss, an exposure is the same as rates that it weighs."""
    for name, loss, power in AMOUNTS:
        X, y, new, actual = halves(folder, name)
        exposure, new_exposure = (rows.get("exposure", np.ones(len(rows))) for rows in (X, new))
        X, new = (rows.drop(columns="exposure", errors="ignore") for rows in (X, new))
        columns = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore", min_frequency=30), make_column_selector(dtype_include="category")),
            remainder=make_pipeline(SimpleImputer(), QuantileTransformer(output_distribution="normal")),
        )
        glm = TweedieRegressor(power=power, link="log", alpha=1e-3, max_iter=1000)
        glm.fit(columns.fit_transform(X), y / exposure, exposure)
        ours = EvolvedRegressor(loss=loss, random_state=0).fit(X, y / exposure, exposure)
        boosted = LGBMRegressor(objective=loss, **BOOSTING).fit(X, y / exposure, exposure)
        rates = {
            "evolved": ours.predict(new),
            "GLM": glm.predict(columns.transform(new)),
            "LightGBM": boosted.predict(new),
        }
        deviances = {who: mean_tweedie_deviance(actual, own * new_exposure, power=power) for who, own in rates.items()}
        totals = {f"{who}'s total": np.sum(rates[who] * new_exposure) / actual.sum() for who in ("evolved", "GLM")}
        yield {"table": name, **deviances, "connections": ours.connections_, **totals}


def intervals(folder: Path) -> Iterator[dict]:
    for name in NUMBERS:
        X, y, new, actual = halves(folder, name, 2000)
        model = EvolvedRegressor(interval_folds=5, random_state=0).fit(X, y)
        held = actual.between(*model.predict_interval(new, 0.9)).to_numpy()
        fifths = np.array_split(held[np.argsort(model.predict(new), kind="stable")], 5)
        yield {"table": name, "all": held.mean()} | {f"fifth {n}": part.mean() for n, part in enumerate(fifths, 1)}


def main() -> None:
    warnings.simplefilter("ignore")
    for measure in (quantiles, amounts, intervals):
        if measure.__name__ in sys.argv[2:] or not sys.argv[2:]:
            print(pd.DataFrame(measure(Path(sys.argv[1]))).round(4).to_string(index=False), flush=True)


if __name__ == "__main__":
    main()

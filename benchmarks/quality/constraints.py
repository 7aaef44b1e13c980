"""What constraints cost, on the first split of seven tables of the suite `modern`.

    python -m benchmarks.quality.constraints FOLDER LOG [booster] [additive] [free] [monotone]

Each result joins the file LOG, and one that is there is not measured again. The booster needs `interpret-core`.
"""

import json
import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.quality.problems import Trial, modern
from evoframe import EvolvedClassifier, EvolvedRegressor

PROBES = 1_000_000
ROUNDING = 1e-6  # of the predictions' range: networks compute in 32 bits
# The columns with which the target, or its second class, rises; and those with which it falls.
TRENDS = {
    "adult": (["educational-num", "capital-gain", "hours-per-week"], []),
    "bank_customer_churn": ([], ["credit_score", "tenure"]),
    "brazilian_houses": (["area", "rooms", "bathroom", "parking spaces"], []),
    "compas": (["priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count"], ["age"]),
    "fiat_500": (["engine_power"], ["age_in_days", "km", "previous_owners"]),
    "give_me_some_credit": (
        ["NumberOfTime30-59DaysPastDueNotWorse", "NumberOfTime60-89DaysPastDueNotWorse", "NumberOfTimes90DaysLate"],
        ["MonthlyIncome"],
    ),
    "heloc": (
        ["ExternalRiskEstimate", "AverageMInFile", "NumSatisfactoryTrades", "PercentTradesNeverDelq"],
        ["NumInqLast6M", "NetFractionRevolvingBurden", "NumBank/NatlTradesWHighUtilization"],
    ),
}


def trials(folder: Path, number: int = 0) -> Iterator[Trial]:
    """In `heloc`, a negative number is a code for a gap."""
    for trial in modern(folder):
        if trial.problem in TRENDS and trial.number == number:
            yield replace(trial, inputs=trial.inputs[trial.inputs >= 0]) if trial.problem == "heloc" else trial


def trends_of(trial: Trial) -> dict[str, int]:
    rising, falling = TRENDS[trial.problem]
    return dict.fromkeys(rising, 1) | dict.fromkeys(falling, -1)


def fitted(trial: Trial, estimator: Any) -> dict[str, float]:
    began = time.process_time()
    estimator.fit(trial.inputs.iloc[trial.train], trial.target[trial.train])
    seconds = time.process_time() - began
    return {"error": trial.error(trial.predictions(estimator, trial.inputs.iloc[trial.test])), "seconds": seconds}


def booster(trial: Trial) -> dict[str, float]:
    """Its numbers are a score for each bin or level and the cuts between bins. Neighbours that score alike are one."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingClassifier if trial.classify else ExplainableBoostingRegressor
    result = fitted(trial, model := kind(interactions=0, n_jobs=1, random_state=0))
    numbers = 1
    for [bins], scores in zip(model.bins_, model.term_scores_, strict=True):
        own = len(bins) if isinstance(bins, dict) else 1 + 2 * np.count_nonzero(np.diff(scores[1:-1]))
        numbers += int(own) + bool(scores[0])  # and one for gaps
    return result | {"numbers": numbers}


def evolved(trial: Trial, **options: Any) -> tuple[Any, dict[str, float]]:
    model = (EvolvedClassifier if trial.classify else EvolvedRegressor)(random_state=0, **options)
    return model, fitted(trial, model) | {"connections": model.connections_, "numbers": model.fitted_numbers_}


def violations(trial: Trial, model: Any) -> dict[str, int]:
    """A probe is a row of cells from different rows, in which one column rises: a little, or far beyond its range."""
    rng, trends, wrong = np.random.default_rng(0), trends_of(trial), list[np.ndarray]()
    count = -(-PROBES // len(trends))
    for name, trend in trends.items():
        rows = pd.DataFrame({c: own.array.take(rng.integers(len(own), size=count)) for c, own in trial.inputs.items()})
        known = trial.inputs[name].dropna()
        ends = rng.choice(known, (2, count)) + known.std() * rng.normal(size=(2, count)) * 10 ** rng.uniform(
            -3, 1, count
        )
        low, high = (trial.predictions(model, rows.assign(**{name: end})) for end in np.sort(ends, axis=0))
        wrong.append(trend * (low - high).reshape(count, -1)[:, -1])
    size = 1 if trial.classify else np.ptp(trial.target)
    falls = np.concatenate(wrong) / size
    return {
        "violations": int(np.sum(falls > ROUNDING)),
        "within rounding": int(np.sum((falls > 0) & (falls <= ROUNDING))),
    }


def additive(trial: Trial) -> dict[str, float]:
    return evolved(trial, additive=True)[1]


def free(trial: Trial) -> dict[str, float]:
    model, result = evolved(trial)
    return result | violations(trial, model)


def monotone(trial: Trial) -> dict[str, float]:
    model, result = evolved(trial, monotonic_cst=trends_of(trial))
    return result | violations(trial, model)


def main() -> None:
    warnings.simplefilter("ignore")
    folder, log, *chosen = sys.argv[1:]
    Path(log).touch()
    results = list(map(json.loads, Path(log).read_text("utf-8").splitlines()))
    for trial in trials(Path(folder)):
        for entrant in (booster, additive, free, monotone):
            key = {"table": trial.problem, "entrant": entrant.__name__}
            if entrant.__name__ in (chosen or [entrant.__name__]) and not any(
                key.items() <= r.items() for r in results
            ):
                results.append(key | entrant(trial))
                Path(log).write_text("".join(f"{json.dumps(result)}\n" for result in results), "utf-8")
    table = pd.DataFrame(results).set_index(["entrant", "table"]).sort_index()
    print(table.round(4).to_string())
    for ours, theirs in (("additive", "booster"), ("monotone", "free")):
        if ours in table.index and theirs in table.index:
            shares = (table.loc[ours] / table.loc[theirs])[["error", "numbers"]]
            shares.loc["geometric mean"] = np.exp(np.log(shares).mean())
            print(f"\n{ours} as a share of {theirs}\n{shares.round(3).to_string()}")


if __name__ == "__main__":
    main()

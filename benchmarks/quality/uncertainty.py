"""Do probabilities and intervals mean what they say?"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.stats import gmean
from sklearn.metrics import log_loss

from benchmarks.quality.measure import measure
from benchmarks.quality.peers import Answer, default_catboost
from benchmarks.quality.problems import FOLDS, Trial, pool
from benchmarks.quality.summary import markdown, means
from evoframe.estimators import EvolvedClassifier, EvolvedRegressor
from evoframe.training.resources import available_cores

LEVEL, INTERVAL_FOLDS = 0.9, 5


class UncertainTrial(Trial):
    """Its answers are the classes' probabilities, or the lower and the upper bounds."""

    def scores(self, predicted: np.ndarray) -> dict[str, float]:
        actual = self.target[self.test]
        if self.classify:
            return {"log_loss": log_loss(actual, predicted, labels=np.unique(self.target[self.train]))}
        return {"coverage": float(np.mean((predicted[0] <= actual) & (actual <= predicted[1])))}


def evolved(trial: Trial) -> Answer:
    train, target, test = trial.inputs.iloc[trial.train], trial.target[trial.train], trial.inputs.iloc[trial.test]
    if trial.classify:
        return EvolvedClassifier(random_state=trial.seed).fit(train, target).predict_proba(test), None
    regressor = EvolvedRegressor(interval_folds=INTERVAL_FOLDS, random_state=trial.seed).fit(train, target)
    return np.array(regressor.predict_interval(test, LEVEL)), None


def catboost(trial: Trial) -> Answer:
    model, test = default_catboost(trial)
    return model.predict_proba(test), None


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds pool/.")],
    folds: Annotated[int, typer.Option(min=1, max=FOLDS, help="Measure only so many of the folds.")] = FOLDS,
    log: Annotated[Path, typer.Option(help="What is logged here is not measured again.")] = Path(
        "runs/quality/uncertainty.jsonl"
    ),
    processes: Annotated[int | None, typer.Option(min=1, help="[default: all cores]")] = None,
) -> None:
    trials, cores = [UncertainTrial(**vars(t)) for t in pool(data) if t.number < folds], processes or available_cores()
    measure({"catboost": catboost}, [trial for trial in trials if trial.classify], log, cores)
    records = [record for record in measure({"evolved": evolved}, trials, log, cores) if record["number"] < folds]
    losses, coverages = means(records, "log_loss"), means(records, "coverage")
    print(markdown(losses.map("{:.3f}".format)))
    ratios = losses.evolved / losses.catboost
    print(f"evolved has {gmean(ratios):.3f} of catboost's log loss, and less on {sum(ratios < 1)} of {len(ratios)}.\n")
    print(markdown(coverages.map("{:.1%}".format)))
    print(f"Intervals for {LEVEL:.0%} hold {coverages.evolved.mean():.1%} of the new rows.")


if __name__ == "__main__":
    typer.run(main)

"""Does a model beat guessing by the experiment's first metric, whichever that is?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import isclose, sqrt

import numpy as np
from scipy.special import stdtr

from evoframe.api import Metric, Outcome
from evoframe.digests import generator
from evoframe.errors import PluginError
from evoframe.evaluation.dependence import Evidence
from evoframe.evaluation.scores import gain, of_rows
from evoframe.evaluation.verdicts import LUCK, copies_note
from evoframe.records import Verdict
from evoframe.tables.messages import quoted

_COVERED = ("accuracy", "mse", "rmse", "r2")  # The usual verdict goes by these already.
_LEVEL = 0.01  # set by simulation, since folds that share rows widen the spread of a score
_BATCHES = 20
_MOST_CLASSES_TRIED = 20


def with_first_metric(usual: Verdict, metric: Metric, outcome: Outcome, evidence: Evidence) -> Verdict:
    """`outcome` holds the test rows of all folds."""
    if metric.name not in _COVERED:
        with suppress(PluginError):  # A plugin's metric may need the inputs or the predictor, and a guess has neither.
            return _verdict(usual, metric, outcome, evidence)
    return usual


def _verdict(usual: Verdict, metric: Metric, outcome: Outcome, evidence: Evidence) -> Verdict:
    if (own := gain(metric, outcome)) is None or not (best := _best_guess(metric, outcome)):
        return usual
    name, guess, guessed = best
    rival = f"{name} ({guessed if metric.higher_is_better else -guessed:z,.4g})"
    is_ahead = own > guessed and not isclose(own, guessed, rel_tol=1e-4)
    beats = is_ahead and _p_value(metric, outcome, guess, evidence) < _LEVEL
    if beats:
        text = f"beats {rival}."
    elif is_ahead:
        text = f"is ahead of {rival}, but {LUCK}.{copies_note(evidence)}"
    else:
        text = f"does not beat {rival}."
    # A model that avoids dear mistakes by making cheap ones is not to be blamed for its accuracy.
    rest = "" if beats and not usual.beats else f" {usual.text}"
    return usual.model_copy(update={"beats_guess": beats, "text": f"By {metric.name}, it {text}{rest}"})


def _best_guess(metric: Metric, outcome: Outcome) -> tuple[str, Outcome, float] | None:
    """With its name and its gain. It is chosen in hindsight, as the majority class is."""
    scored = [(name, guess, found) for name, guess in _constants(outcome) if (found := gain(metric, guess)) is not None]
    if not scored:
        return None
    name, guess, found = max(scored, key=lambda item: item[2])
    if len(scored) > 1 and all(isclose(found, other) for *_, other in scored):
        return "guessing", guess, found
    if found != gain(metric, replace(guess, predicted=outcome.actual)):
        return name, guess, found
    # Always raising the alarm has a perfect recall, which no model can beat.
    blind = of_rows(outcome, generator("guess").permutation(len(outcome.actual)))
    blind = replace(blind, actual=outcome.actual, weights=outcome.weights)
    return None if (chance := gain(metric, blind)) is None else ("its own predictions in random order", blind, chance)


def _constants(outcome: Outcome) -> Iterator[tuple[str, Outcome]]:
    """The same prediction for every row."""
    actual, weights = outcome.actual, outcome.weights
    if not outcome.classes:
        median = np.quantile(actual, 0.5, axis=0, weights=weights, method="inverted_cdf")
        for name, value in (("mean", np.average(actual, 0, weights)), ("median", median)):
            yield f"always predicting the {name}", replace(outcome, predicted=np.broadcast_to(value, actual.shape))
        return
    counts = np.bincount(actual, weights, len(outcome.classes))
    shares = np.broadcast_to(counts / counts.sum(), (len(actual), len(counts)))
    for place in np.argsort(-counts, kind="stable")[:_MOST_CLASSES_TRIED]:
        guess = replace(outcome, predicted=np.full(len(actual), place), probabilities=shares)
        yield f"always predicting {quoted(outcome.classes[place])}", guess


def _p_value(metric: Metric, outcome: Outcome, guess: Outcome, evidence: Evidence) -> float:
    """By the jackknife, since a metric need not be a mean over rows. Rows that depend on each other leave together."""

    def lead(rows: np.ndarray) -> float:
        own, guessed = (gain(metric, of_rows(each, rows)) for each in (outcome, guess))
        return np.nan if own is None or guessed is None else own - guessed

    def by_jackknife(clusters: np.ndarray) -> float:
        batches = np.unique(clusters[new], return_inverse=True)[1]
        if (count := min(_BATCHES, batches.max(initial=0) + 1)) < 2:
            return 1.0
        batches = generator("batches").permutation(batches.max() + 1)[batches] % count  # Rows may be sorted.
        leads = np.array([lead(new[batches != batch]) for batch in range(count)])
        error = sqrt(count - 1) * leads.std() + 1e-12 * np.abs(leads).max() + 1e-300
        return float(np.nan_to_num(stdtr(count - 1, -leads.mean() / error), nan=1))

    new = np.flatnonzero(evidence.is_new)
    return max(map(by_jackknife, evidence.clusterings))

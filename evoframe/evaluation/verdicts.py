"""Does a model beat guessing? By accuracy or squared error, and by the experiment's first metric."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import exp, isclose, sqrt

import numpy as np
from scipy.special import stdtr

from evoframe.api import Metric, Outcome
from evoframe.digests import generator
from evoframe.errors import PluginError
from evoframe.evaluation.dependence import Evidence
from evoframe.evaluation.scores import gain, of_rows
from evoframe.evaluation.significance import LEVEL
from evoframe.records import Verdict
from evoframe.tables.messages import quoted

# The mean, predicted in float32, must not beat itself by a rounding error.
_ROUNDING = 1e-4
# Folds that share rows widen the spread of a score. The majority class is chosen in hindsight, and a model of noise
# errs more than the mean, which makes up for it. Nothing does for chance, so its level is set by simulation.
_LEVEL_FOR_CHANCE = 0.002
_FLIPS, _MOST_FLIPPED = 4000, 200
_FEWEST_FLIPPED = 8  # Fewer have too few patterns of signs to show much.
_COVERED = ("accuracy", "mse", "rmse", "r2")  # The usual verdict goes by these already.
_PROPER = ("log_loss", "brier")
_LEVEL_FOR_METRICS = 0.01  # set by simulation, since folds that share rows widen the spread of a score
_BATCHES = 20
_MOST_CLASSES_TRIED = 20
_LUCK = "by no more than luck could give"


def classifier_verdict(
    actual: np.ndarray, predicted: np.ndarray, evidence: Evidence, weights: np.ndarray | None = None
) -> Verdict:
    """From the test rows of all folds."""
    weights = _with_mean_one(weights, len(actual))
    classes, hits = 1 + max(actual.max(), predicted.max()), actual == predicted
    shares, claims = (np.bincount(side, weights, classes) / len(actual) for side in (actual, predicted))
    by_chance = shares @ claims  # the accuracy of the same predictions in random order, as in Cohen's kappa
    over_chance = weights * (hits - shares[predicted] - claims[actual] + by_chance)
    over_majority = weights * (1.0 * hits - (actual == shares.argmax()))
    above_chance, above_majority = (bool(leads.mean() > 1e-12) for leads in (over_chance, over_majority))
    beats_majority = above_majority and _p_value(over_majority, evidence) < LEVEL
    beats_chance = beats_majority or (above_chance and _p_value(over_chance, evidence) < _LEVEL_FOR_CHANCE)
    majority = f"the majority class ({shares.max():.1%})"
    if beats_majority:
        text = f"beats {majority}."
    elif above_majority:
        text = f"is above {majority}, but {_LUCK}.{_copies_note(evidence)}"
    else:
        text = f"does not beat {majority}."
    if beats_chance and not beats_majority:
        text += f" It does beat its own predictions in random order ({by_chance:.1%})."
    text = f"Accuracy {np.mean(weights * hits):.1%} {text}"
    return Verdict(beats_chance=beats_chance, beats_majority=beats_majority, text=text)


def regressor_verdict(
    actual: np.ndarray, predicted: np.ndarray, means: np.ndarray, evidence: Evidence, weights: np.ndarray | None = None
) -> Verdict:
    """All are [row, target], and `means` are those of its fold's training rows. Each target counts equally."""
    weights = _with_mean_one(weights, len(actual))[:, None]
    errors, guessed = (weights * (actual - guess) ** 2 for guess in (predicted, means))
    leads = np.divide(guessed - errors, guessed.mean(0), out=np.zeros_like(errors), where=guessed.mean(0) > 0).mean(1)
    share = f"squared error is {max(0, 1 - leads.mean()):.1%} of the mean's"
    if not leads.mean() > _ROUNDING:
        return Verdict(beats_mean=False, text=f"Does not beat the mean: its {share}.")
    if _p_value(leads, evidence) < LEVEL:
        return Verdict(beats_mean=True, text=f"Beats the mean: its {share}.")
    return Verdict(beats_mean=False, text=f"Its {share}, but that is lower {_LUCK}.{_copies_note(evidence)}")


def _with_mean_one(weights: np.ndarray | None, rows: int) -> np.ndarray:
    """A weight scales a row's lead. The row is still one piece of evidence."""
    return np.ones(rows) if weights is None else weights / weights.mean()


def _p_value(leads: np.ndarray, evidence: Evidence, are_log_ratios: bool = False) -> float:
    """From each test row's lead over guessing. A cluster counts once, however many rows it has or folds test it.

    Leads in log loss add up to a likelihood ratio, whose inverse bounds the p-value (Markov's inequality). That finds
    a rare class from fewer rows than their signs do.
    """

    def cluster_means(numbers: np.ndarray) -> np.ndarray:
        sizes = np.bincount(numbers := numbers[evidence.is_new])
        return np.bincount(numbers, leads[evidence.is_new])[sizes > 0] / sizes[sizes > 0]

    def tested(means: np.ndarray, are_blocks: bool) -> float:
        p = _by_t(means) if are_blocks and len(means) < _FEWEST_FLIPPED else _by_flips(means)
        return min(p, exp(-max(0, means.sum()))) if are_log_ratios else p

    rows, *blocks = map(cluster_means, evidence.clusterings)
    return max([tested(rows, evidence.has_recordings), *(tested(means, True) for means in blocks)])


def _by_flips(leads: np.ndarray) -> float:
    """The chance that random signs give so large a sum. Unlike Student's t, it is not blunted by one huge lead."""
    batches = np.bincount(np.arange(len(leads)) % _MOST_FLIPPED, leads)
    return float(np.mean(batches @ _flips()[: len(batches)] <= 1e-12))


@cache
def _flips() -> np.ndarray:
    """[batch, trial] 1 where the sign is flipped. They are the same every time, and so is a verdict."""
    return generator("flips").integers(2, size=(_MOST_FLIPPED, _FLIPS)).astype(float)


def _by_t(leads: np.ndarray) -> float:
    """The chance of so large a mean, by Student's t."""
    if len(leads) < 2:
        return 1.0
    return float(stdtr(len(leads) - 1, -leads.mean() * sqrt(len(leads)) / (leads.std(ddof=1) + 1e-12)))


def _copies_note(evidence: Evidence) -> str:
    share = 1 - evidence.is_new.mean()
    return f" {share:.0%} of the test rows are copies of training rows, which prove nothing." if share >= 0.1 else ""


def clustering_verdict(
    actual: np.ndarray, predicted: np.ndarray, folds: np.ndarray, is_weighted: bool = False
) -> Verdict:
    """Clusters are numbered anew in each fold, so they are compared with the labels fold by fold."""
    from sklearn.metrics import adjusted_rand_score

    labelled = [rows for fold in np.unique(folds) if (rows := (folds == fold) & (actual >= 0)).any()]
    if not labelled:
        return Verdict(text="There are no labels to check the clusters against.")
    agreement = np.mean([adjusted_rand_score(actual[rows], predicted[rows]) for rows in labelled])
    text = f"Agreement with the labels: {agreement:.2f} (adjusted Rand index; 0 is chance, 1 is exact)."
    text += " It counts rows, not their weights." * is_weighted
    groups, labels = (max(len(np.unique(values[rows])) for rows in labelled) for values in (predicted, actual))
    if groups > 2 * labels:
        text += f" {groups} groups cannot agree well with {labels} labels: set `clusters`."
    return Verdict(text=text)


def with_first_metric(usual: Verdict, metrics: Sequence[Metric], outcome: Outcome, evidence: Evidence) -> Verdict:
    """`outcome` holds the test rows of all folds."""
    first, auc = metrics[0], next((metric for metric in metrics if metric.name == "roc_auc"), None)
    if first.name in _COVERED or not (found := _against_a_guess(first, outcome, evidence)):
        return usual
    beats, text = found
    # Class weights or overconfidence spoil the probabilities of a model that has learnt much.
    ranks = auc and first.name in _PROPER and not beats and _against_a_guess(auc, outcome, evidence)
    if ranks and ranks[0]:
        text += f" {ranks[1]}"
    # A model that avoids dear mistakes by making cheap ones is not to be blamed for its accuracy.
    is_said = not outcome.classes and beats == usual.beats
    rest = "" if is_said or (beats and not usual.beats) else f" {usual.text}"
    findings = {"beats_guess": beats, "beats_by_auc": ranks[0] if ranks else None, "text": text + rest}
    return usual.model_copy(update=findings)


def _against_a_guess(metric: Metric, outcome: Outcome, evidence: Evidence) -> tuple[bool, str] | None:
    try:
        if (own := gain(metric, outcome)) is None or not (best := _best_guess(metric, outcome)):
            return None
        name, guess, guessed = best
        is_ahead = own > guessed and not isclose(own, guessed, rel_tol=1e-4)
        beats = is_ahead and _is_beyond_luck(metric, outcome, guess, evidence)
    except PluginError:  # A plugin's metric may need the inputs or the predictor, and a guess has neither.
        return None
    rival = f"{name} ({guessed if metric.higher_is_better else -guessed:z,.4g})"
    if is_ahead and not beats:
        return False, f"By {metric.name}, it is ahead of {rival}, but {_LUCK}.{_copies_note(evidence)}"
    return beats, f"By {metric.name}, it {'beats' if beats else 'does not beat'} {rival}."


def _is_beyond_luck(metric: Metric, outcome: Outcome, guess: Outcome, evidence: Evidence) -> bool:
    if metric.name != "log_loss":
        return _jackknife_p(metric, outcome, guess, evidence) < _LEVEL_FOR_METRICS
    cells, weights = (
        (np.arange(len(outcome.actual)), outcome.actual),
        _with_mean_one(outcome.weights, len(outcome.actual)),
    )
    own, guessed = (
        np.log(np.asarray(each.probabilities)[cells].clip(np.finfo(float).eps)) for each in (outcome, guess)
    )
    return _p_value(weights * (own - guessed), evidence, are_log_ratios=not np.ptp(weights)) < LEVEL


def _best_guess(metric: Metric, outcome: Outcome) -> tuple[str, Outcome, float] | None:
    """With its name and its gain. It is chosen in hindsight, as the majority class is."""
    scored = [
        (name, guess, found)
        for name, guess in _constants(metric, outcome)
        if (found := gain(metric, guess)) is not None
    ]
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


def _constants(metric: Metric, outcome: Outcome) -> Iterator[tuple[str, Outcome]]:
    """The same prediction for every row, or for every unit of exposure."""
    actual, weights = outcome.actual, outcome.weights
    if not outcome.classes:
        exposures = np.ones(len(actual)) if outcome.exposures is None else outcome.exposures
        rates, weights = actual / exposures[:, None], exposures if weights is None else weights * exposures
        levels = {"median": 0.5} | ({"quantile": vars(metric)["level"]} if metric.name == "pinball" else {})
        values = {"mean": np.average(rates, 0, weights)} | {
            name: np.quantile(rates, level, axis=0, weights=weights, method="inverted_cdf")
            for name, level in levels.items()
        }
        for name, value in values.items():
            yield f"always predicting the {name}", replace(outcome, predicted=np.outer(exposures, value))
        return
    counts = np.bincount(actual, weights, len(outcome.classes))
    shares = np.broadcast_to(counts / counts.sum(), (len(actual), len(counts)))
    for place in np.argsort(-counts, kind="stable")[:_MOST_CLASSES_TRIED]:
        guess = replace(outcome, predicted=np.full(len(actual), place), probabilities=shares)
        yield f"always predicting {quoted(outcome.classes[place])}", guess


def _jackknife_p(metric: Metric, outcome: Outcome, guess: Outcome, evidence: Evidence) -> float:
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

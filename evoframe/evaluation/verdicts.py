"""Does a model beat guessing?"""

import numpy as np
from scipy.special import bdtrc

from evoframe.evaluation.significance import LEVEL
from evoframe.records import Verdict

# The mean, predicted in float32, must not beat itself by a rounding error.
_ROUNDING = 1e-4


def classifier_verdict(actual: np.ndarray, predicted: np.ndarray, distinct_rows: int) -> Verdict:
    """From the test rows of all folds. A row that is tested several times counts once as evidence."""
    counts = np.bincount(actual)
    hits, classes = int(np.sum(actual == predicted)), int(np.count_nonzero(counts))
    beats_chance, beats_majority = hits * classes > len(actual), hits > int(counts.max())
    accuracy, majority = hits / len(actual), counts.max() / len(actual)
    chance_text, majority_text = f"chance ({1 / classes:.1%})", f"the majority class ({majority:.1%})"
    if not beats_chance:
        text = f"does not beat {chance_text} or {majority_text}"
    elif not beats_majority:
        text = f"beats {chance_text} but does not beat {majority_text}"
    else:
        by_luck = bdtrc(round(accuracy * distinct_rows) - 1, distinct_rows, majority) >= LEVEL
        text = f"beats {chance_text} and {majority_text}" + (", but by no more than luck could" if by_luck else "")
    return Verdict(beats_chance=beats_chance, beats_majority=beats_majority, text=f"Accuracy {accuracy:.1%} {text}.")


def regressor_verdict(actual: np.ndarray, predicted: np.ndarray, training_means: np.ndarray) -> Verdict:
    """All are [row, target]. Each target counts equally, whatever its units."""
    errors, guessed = (((actual - guess) ** 2).mean(0) for guess in (predicted, training_means))
    share = float(np.divide(errors, guessed, out=np.ones_like(errors), where=guessed > 0).mean())
    beats = share < 1 - _ROUNDING
    text = f"{'Beats' if beats else 'Does not beat'} the mean: its squared error is {share:.1%} of the mean's."
    return Verdict(beats_mean=beats, text=text)


def clustering_verdict(actual: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> Verdict:
    """Clusters are numbered anew in each fold, so they are compared with the labels fold by fold."""
    from sklearn.metrics import adjusted_rand_score

    labelled = [rows for fold in np.unique(folds) if (rows := (folds == fold) & (actual >= 0)).any()]
    if not labelled:
        return Verdict(text="There are no labels to check the clusters against.")
    agreement = np.mean([adjusted_rand_score(actual[rows], predicted[rows]) for rows in labelled])
    text = f"Agreement with the labels: {agreement:.2f} (adjusted Rand index; 0 is chance, 1 is exact)."
    groups, labels = (max(len(np.unique(values[rows])) for rows in labelled) for values in (predicted, actual))
    if groups > 2 * labels:
        text += f" {groups} groups cannot agree well with {labels} labels: set `clusters`."
    return Verdict(text=text)

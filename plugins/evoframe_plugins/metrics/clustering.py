"""Metrics of clusterings. Distances are Euclidean, between prepared rows; a group's centre is its members' mean."""

import numpy as np

from evoframe.api import Details, Metric, Outcome
from evoframe.networks import Codebook

_MOST_ROWS_FOR_SILHOUETTE = 4000


class _OfClusters(Metric):
    tasks = ("clustering",)


def _groups(outcome: Outcome) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The clusters that have members, each row's place among them, and their centres."""
    assert outcome.inputs is not None
    names, group, sizes = np.unique(outcome.predicted, return_inverse=True, return_counts=True)
    return names, group, np.column_stack([np.bincount(group, values) / sizes for values in outcome.inputs.T])


class Cohesion(_OfClusters):
    """The mean distance of a group's members to its centre: for each group, and over all rows."""

    name = "cohesion"
    higher_is_better = False

    def score(self, outcome: Outcome) -> Details:
        names, group, centres = _groups(outcome)
        distances = np.linalg.norm(outcome.inputs - centres[group], axis=1)
        means = np.bincount(group, distances) / np.bincount(group)
        return {"overall": distances.mean(), "groups": dict(zip(map(str, names), means, strict=True))}


class Separation(_OfClusters):
    """The mean distance between the groups' centres."""

    name = "separation"

    def score(self, outcome: Outcome) -> float | None:
        centres = _groups(outcome)[2]
        total = sum(np.linalg.norm(centres[:place] - centre, axis=1).sum() for place, centre in enumerate(centres))
        return float(total / (len(centres) * (len(centres) - 1) / 2)) if len(centres) > 1 else None


class Silhouette(_OfClusters):
    """The mean silhouette, from -1 to 1, of up to 4,000 evenly spaced rows."""

    name = "silhouette"

    def score(self, outcome: Outcome) -> float | None:
        from sklearn.metrics import silhouette_score

        assert outcome.inputs is not None
        rows = slice(None, None, -(-len(outcome.inputs) // _MOST_ROWS_FOR_SILHOUETTE))
        inputs, clusters = outcome.inputs[rows], outcome.predicted[rows]
        return float(silhouette_score(inputs, clusters)) if 1 < len(set(clusters)) < len(clusters) else None


class QuantizationError(_OfClusters):
    """The mean distance from a row to its best unit."""

    name = "quantization_error"
    higher_is_better = False

    def score(self, outcome: Outcome) -> float | None:
        if not isinstance(outcome.predictor, Codebook) or outcome.inputs is None:
            return None
        return float(outcome.predictor.nearest(outcome.inputs).distance.mean())


class TopographicError(_OfClusters):
    """The share of rows whose two best units do not touch on the map; undefined without a map."""

    name = "topographic_error"
    higher_is_better = False

    def score(self, outcome: Outcome) -> float | None:
        codebook = outcome.predictor
        if not isinstance(codebook, Codebook) or outcome.inputs is None:
            return None
        if not (lattice := codebook.lattice) or lattice.units < 2:
            return None
        nearest, places = codebook.nearest(outcome.inputs), lattice.places()
        return float(np.mean(np.linalg.norm(places[nearest.unit] - places[nearest.second], axis=1) > lattice.reach))


METRICS: list[type[Metric]] = [Cohesion, Separation, Silhouette, QuantizationError, TopographicError]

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
    names, group = np.unique(outcome.predicted, return_inverse=True)
    return names, group, np.column_stack([_group_means(values, group, outcome) for values in outcome.inputs.T])


def _group_means(values: np.ndarray, group: np.ndarray, outcome: Outcome) -> np.ndarray:
    weights = outcome.weights
    return np.bincount(group, values if weights is None else values * weights) / np.bincount(group, weights)


class Cohesion(_OfClusters):
    """The mean distance of a group's members to its centre: for each group, and over all rows."""

    name = "cohesion"
    higher_is_better = False

    def score(self, outcome: Outcome) -> Details:
        names, group, centres = _groups(outcome)
        distances = np.linalg.norm(outcome.inputs - centres[group], axis=1)
        overall, means = np.average(distances, weights=outcome.weights), _group_means(distances, group, outcome)
        return {"overall": overall, "groups": dict(zip(map(str, names), means, strict=True))}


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
        from sklearn.metrics import silhouette_samples

        assert outcome.inputs is not None
        rows = slice(None, None, -(-len(outcome.inputs) // _MOST_ROWS_FOR_SILHOUETTE))
        inputs, clusters = outcome.inputs[rows], outcome.predicted[rows]
        if not 1 < len(set(clusters)) < len(clusters):
            return None
        weights = None if outcome.weights is None else outcome.weights[rows]
        return float(np.average(silhouette_samples(inputs, clusters), weights=weights))


class QuantizationError(_OfClusters):
    """The mean distance from a row to its best unit."""

    name = "quantization_error"
    higher_is_better = False

    def score(self, outcome: Outcome) -> float | None:
        if not isinstance(outcome.predictor, Codebook) or outcome.inputs is None:
            return None
        return float(np.average(outcome.predictor.nearest(outcome.inputs).distance, weights=outcome.weights))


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
        are_apart = np.linalg.norm(places[nearest.unit] - places[nearest.second], axis=1) > lattice.reach
        return float(np.average(are_apart, weights=outcome.weights))


METRICS: list[type[Metric]] = [Cohesion, Separation, Silhouette, QuantizationError, TopographicError]

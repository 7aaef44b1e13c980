"""Where the target changes along each column: the cuts by which boosted trees improve on a smooth fit."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from evoframe.api import Targets

_TREES, _LEAVES, _RATE = 40, 12, 0.25
_MOST_OUTPUTS = 8  # The others are the rarest classes.
_BEYOND_CHANCE = 16  # times the noise: what the best of a thousand useless cuts may gain
_LIKELY = 6  # the same for further cuts, in a column that has one beyond chance
_LEAST_NOISE = 0.01  # of the target's variance. Below it, steps would only mend the bins' corners.
_MOST_IN_A_COLUMN = 12
_LARGEST_SMOOTH = 100


def best_cuts(
    numbers: np.ndarray, others: np.ndarray, bins: np.ndarray, targets: Targets, most: int
) -> list[list[tuple[float, float]]]:
    """For each column of `numbers`, the two values on either side of each cut. `bins` are their usual inputs."""
    # Ranks keep what is close together apart, whatever the size of the numbers.
    distinct, ranks = zip(*(np.unique(values, return_inverse=True) for values in numbers.T), strict=True)
    inputs = np.column_stack([*ranks, others]).astype(np.float32)
    smooth = np.column_stack([bins, others]).clip(-_LARGEST_SMOOTH, _LARGEST_SMOOTH)
    outputs = np.argsort(-targets.values.var(0), kind="stable")[:_MOST_OUTPUTS]
    gains = defaultdict[tuple[int, int], float](float)
    for output in outputs[np.ptp(targets.values[:, outputs], axis=0) > 0]:
        for column, threshold, gain in _splits(inputs, smooth, targets, output, round(_TREES / len(outputs) ** 0.5)):
            if column < len(distinct) and len(distinct[column]) > 2:
                gains[column, int(threshold)] += gain
    cuts: list[list[tuple[float, float]]] = [[] for _ in distinct]
    for column, rank in sorted(gains, key=gains.__getitem__, reverse=True):
        if sum(map(len, cuts)) < most and len(cuts[column]) < _MOST_IN_A_COLUMN:
            cuts[column].append((float(distinct[column][rank]), float(distinct[column][rank + 1])))
    return list(map(sorted, cuts))


def _splits(
    inputs: np.ndarray, smooth: np.ndarray, targets: Targets, output: int, trees: int
) -> Iterator[tuple[int, float, float]]:
    """The column, threshold and gain of each split that is unlikely to be chance."""
    from sklearn.linear_model import LogisticRegression, Ridge

    try:
        import lightgbm
    except OSError:  # The system has no OpenMP runtime. The teacher says so.
        return

    target, weights = targets.values[:, output].copy(), targets.weights
    noise = float(np.mean(weights**2) / np.mean(weights))
    if targets.are_classes:
        start = LogisticRegression(tol=1e-3, max_iter=2000).fit(smooth, target, weights).decision_function(smooth)
    else:
        start = Ridge().fit(smooth, target, weights).predict(smooth)
    settings = {"objective": "binary" if targets.are_classes else "l2", "num_leaves": _LEAVES, "learning_rate": _RATE}
    settings |= {"min_data_in_leaf": int(np.clip(len(inputs) / 20, 2, 20)), "lambda_l2": 1, "feature_pre_filter": False}
    settings |= {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
    booster = lightgbm.train(settings, lightgbm.Dataset(inputs, target, weight=weights, init_score=start), trees)
    if not targets.are_classes:  # The smooth fit misses more than the noise, and the trees less.
        misses = (target - start, target - start - booster.predict(inputs, num_threads=1))
        noise *= max(_LEAST_NOISE, np.mean([np.average(own**2, weights=weights) for own in misses]))
    nodes: list[dict[str, Any]] = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    splits = []
    while nodes:
        if "split_gain" in (node := nodes.pop()):
            nodes += [node["left_child"], node["right_child"]]
            splits.append((node["split_feature"], node["threshold"], node["split_gain"]))
    stepped = {column for column, _, gain in splits if gain > _BEYOND_CHANCE * noise}
    yield from (split for split in splits if split[0] in stepped and split[2] > _LIKELY * noise)

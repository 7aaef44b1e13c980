"""k-means, for the models that need centres."""

import numpy as np
from threadpoolctl import threadpool_limits


def cluster_centres(
    points: np.ndarray, count: int, rng: np.random.Generator, restarts: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """There are fewer than `count` if there are not that many different points."""
    from sklearn.cluster import KMeans

    if len(distinct := np.unique(points, axis=0)) <= count:
        return distinct
    with threadpool_limits(1, "openmp"):  # Its sums, and so its centres, depend on the number of threads.
        kmeans = KMeans(count, n_init=restarts, random_state=int(rng.integers(2**32)))
        return kmeans.fit(points.astype(float), sample_weight=weights).cluster_centers_

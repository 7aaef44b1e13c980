"""Radial basis function networks."""

import numpy as np
from pydantic import Field

from evoframe.api import Context, Design, Problem, Rows, limits
from evoframe.networks import RadialLayer, RbfNetwork
from evoframe_plugins.models.baselines import linear_network
from evoframe_plugins.models.centres import cluster_centres
from evoframe_plugins.models.class_weights import Weighted, sample_weight


class Rbf(Weighted):
    """Gaussian units at k-means centres, as wide as their neighbours are far, under a linear output layer."""

    name = "rbf"
    centres: int = Field(20, ge=1)
    """The number of Gaussian units."""
    neighbours: int = Field(2, ge=1)
    """A unit's width comes from the mean distance to this many nearest centres."""
    spread: float = Field(1.5, ge=1e-3, le=1e3)
    """The width is that distance times this."""
    ridge: float = Field(0.01, gt=0)
    """The penalty on the squares of the output weights."""

    def check(self, problem: Problem) -> None:
        super().check(problem)
        limits.HIDDEN_UNITS.check(self.centres)
        limits.RBF_CELLS.check(problem.most_rows * self.centres)

    def fit(self, design: Design, train: Rows, context: Context) -> RbfNetwork:
        from scipy.spatial.distance import cdist

        centres = cluster_centres(train.inputs, self.centres, context.rng("centres"), 1, sample_weight(train))
        others = np.sort(cdist(centres, centres))[:, 1 : 1 + self.neighbours] if len(centres) > 1 else np.ones((1, 1))
        layer = RadialLayer(centres, self.spread * others.mean(1).clip(1e-9, 1e15))
        activated = train.weighted(self.class_weight).replace(inputs=layer.activate(train.inputs))
        return RbfNetwork(layer, linear_network(activated, self.ridge, context))

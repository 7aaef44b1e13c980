"""Models without a target."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from evoframe.api import Context, Design, Model, Problem, Rows, UsageError, limits
from evoframe.networks import Codebook, Lattice, train_map
from evoframe_plugins.models.centres import cluster_centres
from evoframe_plugins.models.class_weights import sample_weight

_ROWS_FOR_THE_CURVE = 1000


class Kohonen(Model):
    """A self-organising map. A row belongs to its best unit."""

    name = "kohonen"
    tasks = ("clustering",)
    shape: tuple[PositiveInt, PositiveInt] = (6, 6)
    """Rows and columns of units."""
    lattice: Literal["rectangular", "hexagonal"] = "rectangular"
    """A unit touches eight others on a rectangular lattice, and six on a hexagonal one."""
    clusters: int | None = Field(None, ge=1)
    """Merge the units into this many clusters, by k-means. By default each unit is one."""
    training: Literal["online", "batch"] = "online"
    """Learn from one row at a time, or from all rows at once."""
    epochs: int = Field(20, ge=1, le=limits.EPOCHS.most)
    """Passes over the rows."""
    learning_rate: float = Field(0.5, gt=0, le=1)
    """For online training, at the start. It falls to a twentieth."""
    radius: float = Field(0.5, ge=0.01)
    """The neighbourhood's at the end, in units; it starts at half the map. Larger is smoother but fits less."""

    def check(self, problem: Problem) -> None:
        units = Lattice(self.shape, self.lattice).units
        if (self.clusters or 1) > units:
            raise UsageError(f"{self.clusters} clusters cannot be made of {units} units. Use a larger `shape`.")

    def fit(self, design: Design, train: Rows, context: Context) -> Codebook:
        lattice, errors = Lattice(self.shape, self.lattice), []
        limits.MAP_WEIGHTS.check(lattice.units * len(train.names))
        if sample_weight(train) is not None:
            train = _drawn_by_weight(train, context.rng("rows"))
        sample = train.inputs[:: -(-len(train) // _ROWS_FOR_THE_CURVE)].copy()
        for codebook in train_map(
            train.inputs,
            lattice,
            context.rng("map"),
            epochs=self.epochs,
            radius=(max(self.radius, max(self.shape) / 2), self.radius),
            learning_rate=(self.learning_rate, self.learning_rate / 20) if self.training == "online" else None,
        ):
            context.check_stop()
            errors.append(codebook.nearest(sample).distance.mean())
        context.record_curve(np.array(errors), None, self.epochs)
        if self.clusters is None:
            return codebook
        # Weighted by their rows, units that lie between the groups do not become a cluster of their own.
        hits = np.bincount(codebook.nearest(train.inputs).unit, minlength=lattice.units) + 1e-3
        centres = cluster_centres(codebook.vectors, self.clusters, context.rng("clusters"), 10, hits)
        return Codebook(codebook.vectors, Codebook(centres, np.arange(len(centres))).predict(codebook.vectors), lattice)


def _drawn_by_weight(rows: Rows, rng: np.random.Generator) -> Rows:
    """As many rows, each repeated in proportion to its weight, to within one copy."""
    ends = rows.weights.cumsum(dtype=float)
    return rows.take(np.searchsorted(ends, (np.arange(len(rows)) + rng.random()) / len(rows) * ends[-1]))


class KMeans(Model):
    """scikit-learn's k-means, as a yardstick."""

    name = "kmeans"
    tasks = ("clustering",)
    clusters: int = Field(3, ge=1, le=limits.MAP_UNITS.most)
    """The number of centres."""
    restarts: int = Field(10, ge=1, le=limits.REPLICATES.most)
    """Start this many times, and keep the best."""

    def fit(self, design: Design, train: Rows, context: Context) -> Codebook:
        centres = cluster_centres(
            train.inputs, self.clusters, context.rng("centres"), self.restarts, sample_weight(train)
        )
        return Codebook(centres, np.arange(len(centres)))

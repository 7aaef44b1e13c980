"""Clusterings: a map's U-matrix, hits and component planes, and the centres of one that has no lattice."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure

from evoframe.api import TrainedModel
from evoframe.networks import Codebook, Lattice
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.steps import Affine, SoftClip
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import INK, MOST_VECTOR_SHAPES, ORANGE, Drawing, Look
from evoframe.report.formatting import number, shortened

_MOST_PLANES = 20
_MOST_PLANE_CELLS = 100_000
_MOST_CENTRES = 40
_PLANES_ABREAST = 5


class Map:
    def __init__(self, model: TrainedModel, codebook: Codebook, lattice: Lattice) -> None:
        self._model, self._codebook, self._lattice = model, codebook, lattice
        self._places = lattice.places()
        corners, radius = (6, 3**-0.5) if lattice.kind == "hexagonal" else (4, 2**-0.5)
        angles = 2 * np.pi * (np.arange(corners) + 0.5) / corners
        self._cells = self._places[:, None] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
        self._corner, self._extent = self._cells.min((0, 1)), np.ptp(self._cells, axis=(0, 1))
        self._side = radius if lattice.kind == "hexagonal" else 1

    def u_matrix(self) -> Drawing:
        pairs, vectors = self._neighbours(self._lattice.reach), self._codebook.vectors
        lengths = np.linalg.norm(vectors[pairs[:, 0]] - vectors[pairs[:, 1]], axis=1)
        totals, counts = (np.bincount(pairs.ravel(), w, len(vectors)) for w in (np.repeat(lengths, 2), None))
        distances = totals / counts.clip(1)
        figure, axes, scale = self._board()
        canvas.colour_bar(axes, self._paint(axes, distances, scale, cmap="bone_r"), "distance to neighbours")
        caption = "Each unit's mean distance to those that touch it. Dark ridges part groups of similar rows."
        if len(np.unique(self._codebook.clusters)) < len(vectors):
            axes.add_collection(LineCollection(list(self._borders() * scale), color=ORANGE, capstyle="round"))
            caption += " Lines are the clusters' borders."
        return Drawing("U-matrix", caption, figure, self._units(cluster=self._codebook.clusters, distance=distances))

    def hits(self, counts: list[int]) -> Drawing:
        figure, axes, scale = self._board()
        cells = self._paint(axes, np.array(counts), scale, cmap="Blues", norm=Normalize(0, max(counts)))
        canvas.count_along(canvas.colour_bar(axes, cells, "rows").ax.yaxis)
        labels, caption = self._model.target.unit_labels, "How many rows are nearest to each unit."
        if scale > 0.2:
            letters = int(scale / 0.048)
            labelled = scale > 0.25 and bool(labels) and letters >= min(8, max(map(len, labels)))
            for unit in np.flatnonzero(counts):
                x, y = (self._places[unit] - self._corner) * scale
                ink: Look = {
                    "color": "white" if counts[unit] > 0.55 * max(counts) else INK,
                    "ha": "center",
                    "in_layout": False,
                }
                if labelled:
                    axes.text(x, y + 0.025, shortened(labels[unit], letters), size=6, va="top", **ink)
                    y -= 0.05
                axes.text(x, y, str(counts[unit]), size=7, va="center", **ink)
            caption += " The name is their commonest label." * labelled
        return Drawing("Hits", caption, figure, self._units(hits=counts, **({"label": labels} if labels else {})))

    def planes(self) -> Drawing:
        names, vectors = self._model.preparation.names, self._codebook.vectors
        shown = _most_varied(vectors, min(_MOST_PLANES, _MOST_PLANE_CELLS // len(vectors)))
        scale = 1.4 / self._extent.max()
        pitch = np.array([1.6, self._extent[1] * scale + 0.45])
        grid = np.array([min(len(shown), _PLANES_ABREAST), -(-len(shown) // _PLANES_ABREAST)])
        axes = canvas.board(figure := canvas.new_figure(), *(pitch * grid - (0.2, 0.1)))
        outlines, shades, parts = [], [], []
        for place, column in enumerate(shown):
            values, (x, y) = vectors[:, column], pitch * divmod(place, _PLANES_ABREAST)[::-1]
            outlines.append((self._cells - self._corner) * scale + (x, y + 0.35))
            shades.append((values - values.min()) / (np.ptp(values) or 1))
            axes.text(x, y + 0.14, shortened(names[column], 26), size=8)
            raw = _in_own_units(self._model.preparation, column, values)
            low, high = np.quantile(values if raw is None else raw, [0, 1])
            ends = f"{number(low, like=high - low)} to {number(high, like=high - low)}"
            axes.text(x, y + 0.28, ends + ", as prepared" * (raw is None), size=7, color=canvas.GREY)
            parts.append(self._units(input=names[column], prepared=values, value=np.nan if raw is None else raw))
        cells = _cells(axes, np.concatenate(outlines), np.concatenate(shades), cmap="viridis", norm=Normalize(0, 1))
        canvas.colour_bar(axes, cells, "").set_ticks([0, 1], labels=["low", "high"])
        caption = "Each input across the map, with its range. Planes that look alike belong to related inputs."
        return Drawing("Component planes", caption + _selection(shown, names), figure, pd.concat(parts))

    def _units(self, **columns: object) -> pd.DataFrame:
        row, column = np.divmod(units := np.arange(self._lattice.units), self._lattice.shape[1])
        return pd.DataFrame({"unit": units, "row": row, "column": column, **columns})

    def _neighbours(self, reach: float) -> np.ndarray:
        from scipy.spatial import KDTree

        return KDTree(self._places).query_pairs(reach, output_type="ndarray")

    def _borders(self) -> np.ndarray:
        """[border, end, x or y]: the sides that units of two clusters share."""
        pairs = self._neighbours(1.01)
        ends = self._places[pairs[np.not_equal(*self._codebook.clusters[pairs].T)]] - self._corner
        middle, along = ends.mean(1), (ends[:, 1] - ends[:, 0])[:, ::-1] * (1, -1) * self._side / 2
        return np.stack([middle - along, middle + along], axis=1)

    def _board(self) -> tuple[Figure, Axes, float]:
        """With the inches between two units."""
        figure, scale = canvas.new_figure(), min(0.5, 4 / self._extent.max())
        return figure, canvas.board(figure, *self._extent * scale), scale

    def _paint(self, axes: Axes, values: np.ndarray, scale: float, **colours: Any) -> PolyCollection:
        return _cells(axes, (self._cells - self._corner) * scale, values, **colours)


def centres(model: TrainedModel, codebook: Codebook) -> Drawing:
    names, shown = model.preparation.names, _most_varied(codebook.vectors, _MOST_CENTRES)
    values = codebook.vectors[:_MOST_CENTRES, shown].T
    axes = canvas.panel(figure := canvas.new_figure(), min(6, 0.45 * values.shape[1]), 0.2 * max(len(shown), 5))
    cells = axes.pcolormesh(
        *(np.arange(size + 1) - 0.5 for size in values.shape[::-1]), values, cmap="RdBu_r", norm=CenteredNorm()
    )
    canvas.name_rows(axes, [names[column] for column in shown])
    canvas.count_along(axes.xaxis)
    canvas.colour_bar(axes, cells, "prepared value")
    axes.set_xlabel("unit")
    rows = [(unit, names[shown[place]], value) for (place, unit), value in np.ndenumerate(values)]
    caption = "A row belongs to the unit whose centre is nearest." + _selection(shown, names)
    caption += f" Only the first {_MOST_CENTRES} units are drawn." * (len(codebook.vectors) > _MOST_CENTRES)
    return Drawing("Centres", caption, figure, pd.DataFrame(rows, columns=["unit", "input", "prepared"]))


def _cells(axes: Axes, outlines: np.ndarray, values: np.ndarray, **colours: Any) -> PolyCollection:
    many = len(values) > MOST_VECTOR_SHAPES / 2
    edges: Look = {"edgecolor": "face" if many else "white", "linewidth": 0.4, "rasterized": many, "in_layout": False}
    cells = PolyCollection(list(outlines), array=values, **edges, **colours)
    axes.add_collection(cells, autolim=False)
    return cells


def _in_own_units(preparation: Preparation, place: int, values: np.ndarray) -> np.ndarray | None:
    """Undo an input's normalizer, if that can be done."""
    if preparation.matrix:
        return None
    values = values.astype(float)
    for step in reversed(preparation.inputs[place].transforms):
        if isinstance(step, Affine) and step.scale:
            values = step.invert(values)
        elif isinstance(step, SoftClip) and np.abs(values).max() < step.limit:
            values = values / np.sqrt(1 - (values / step.limit) ** 2)
        else:
            return None
    return values


def _most_varied(vectors: np.ndarray, count: int) -> np.ndarray:
    return np.sort(np.argsort(-vectors.std(0), kind="stable")[:count])


def _selection(shown: np.ndarray, names: tuple[str, ...]) -> str:
    return f" Of {len(names):,} inputs, the {len(shown)} that vary most are shown." * (len(shown) < len(names))

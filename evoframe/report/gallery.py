"""Choose the figures and draw them. One that fails leaves a gap, and costs none of the others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from evoframe.api import TrainedModel
from evoframe.errors import EvoframeError
from evoframe.networks import Codebook, Network
from evoframe.report import points
from evoframe.report.experiment_view import ExperimentView, Study
from evoframe.report.figures import (
    canvas,
    clusters,
    column_effects,
    column_importance,
    cost_by_trainings,
    heredity,
    learning_curves,
    network_diagram,
    prediction_plots,
    probability_curves,
    rank_diagram,
    score_plots,
    search_course,
)
from evoframe.report.segment_tables import SegmentTable, segment_rows, segment_tables
from evoframe.store.file_names import STUDY_FIGURES, figures_folder
from evoframe.store.files import csv_bytes, file_name

Draw = Callable[[], canvas.Drawing | None]
_MOST_CONNECTIONS_IN_A_FORMULA = 50
_COMPARING = (
    probability_curves.precision_recall,
    probability_curves.roc,
    probability_curves.calibration,
    probability_curves.lift,
    score_plots.scores,
    score_plots.differences,
    rank_diagram.ranks,
    score_plots.folds,
    learning_curves.generations,
    cost_by_trainings.work,
    score_plots.sizes,
)
_OF_CANDIDATES = (search_course.fronts, heredity.lineage, heredity.operators)
_FOR_SPECIALISTS = (
    *("differences", "ranks", "folds", "generations", "work", "diversity"),
    *("curve", "front", "course", "fronts", "lineage", "operators"),
)


class Picture(NamedTuple):
    title: str
    caption: str
    path: str  # within the run folder, without the suffix
    svg: bytes
    width: float  # in inches
    height: float

    @property
    def is_for_specialists(self) -> bool:
        return self.path.rpartition("/")[2].partition("-")[0] in _FOR_SPECIALISTS


@dataclass
class Figures:
    """Those of one folder."""

    folder: str
    comparison: list[Picture] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)  # why a figure is missing

    def _pictures(self, name: str, draw: Draw) -> list[Picture]:
        """One, or none."""
        path = f"{self.folder}/{name}"
        with self._guarded(path):
            if drawing := draw():
                picture = Picture(drawing.title, drawing.caption, path, *canvas.to_svg(drawing.figure))
                self.files |= {f"{path}.svg": picture.svg, f"{path}.csv": csv_bytes(drawing.numbers)}
                return [picture]
        return []

    @contextmanager
    def _guarded(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            why = str(error) if isinstance(error, EvoframeError) else f"{what}: {type(error).__name__}: {error}"
            if why not in self.gaps:
                self.gaps.append(why)


class StudyGallery(Figures):
    def __init__(self, study: Study, number: int) -> None:
        """`number` counts a run's studies from 1."""
        super().__init__(STUDY_FIGURES)
        self.study, self._suffix = study, f"-{number}" if number > 1 else ""

    def draw(self) -> None:
        with canvas.styled():
            for name, draw in (("ranks", rank_diagram.ranks_across), ("work", cost_by_trainings.work_across)):
                self.comparison += self._pictures(name + self._suffix, partial(draw, self.study))


class Gallery(Figures):
    def __init__(self, experiment: ExperimentView) -> None:
        super().__init__(figures_folder(experiment.name))
        self.experiment = experiment
        self.by_model: dict[str, list[Picture]] = {}  # of single models
        self.formulas: dict[str, str] = {}
        self.points: dict[str, tuple[str, list[points.Card]]] = {}  # of additive models: their file, and their table
        self.segments: dict[str, tuple[str, list[SegmentTable]]] = {}

    def draw(self, featured: list[str], with_searches: bool, chosen: bool) -> None:
        """Effects take many panels, so unless the models were `chosen`, only the best and the best search get them."""
        experiment = self.experiment
        best = [label for label in experiment.ranked if label in featured and experiment.effects(label)][:1]
        with_effects = featured if chosen else [*best, *experiment.searched[:1]]
        with canvas.styled():
            for draw in (*_COMPARING, *[search_course.diversity] * with_searches):
                self.comparison += self._pictures(draw.__name__, partial(draw, self.experiment))
            for label in featured:
                drawings = self._of_model(label, label in with_effects) | (
                    self._of_search(label) if with_searches else {}
                )
                self.by_model[label] = [
                    picture
                    for kind, draw in drawings.items()
                    for picture in self._pictures(f"{kind}-{file_name(label)}", draw)
                ]

    def _of_model(self, label: str, with_effects: bool) -> dict[str, Draw]:
        of_records = (
            prediction_plots.confusion,
            prediction_plots.predicted,
            column_importance.importance,
            learning_curves.curve,
            learning_curves.front,
        )
        drawings: dict[str, Draw] = {draw.__name__: partial(draw, self.experiment, label) for draw in of_records}
        with self._guarded(label):
            self._add_tables(label)
        with self._guarded(label):
            drawings |= self._of_saved_model(label)
        for draw in [column_effects.interaction, column_effects.effects] * with_effects:  # The widest comes last.
            drawings[draw.__name__] = partial(draw, self.experiment, label)
        return drawings

    def _of_search(self, label: str) -> dict[str, Draw]:
        draws = [search_course.course] if label in self.experiment.searched else []
        draws += _OF_CANDIDATES if self.experiment.record.models[label].candidates else ()
        return {draw.__name__: partial(draw, self.experiment, label) for draw in draws}

    def _add_tables(self, label: str) -> None:
        if (found := self.experiment.effects(label)) and found.is_additive and not found.more_outputs:
            path = f"{self.folder}/points-{file_name(label)}.csv"
            self.points[label], self.files[path] = (path, points.cards(found)), csv_bytes(points.point_rows(found))
        if self.experiment.record.models[label].segments:
            path = f"{self.folder}/segments-{file_name(label)}.csv"
            self.files[path] = csv_bytes(segment_rows(self.experiment, label))
            self.segments[label] = path, segment_tables(self.experiment, label)

    def _add_formula(self, label: str, model: TrainedModel) -> None:
        if isinstance(model.network, Network) and model.network.connections <= _MOST_CONNECTIONS_IN_A_FORMULA:
            self.formulas[label] = model.formula(digits=4)

    def _of_saved_model(self, label: str) -> dict[str, Draw]:
        model, final = self.experiment.model(label), self.experiment.record.models[label].final
        if model is None or final is None:
            return {}
        if not isinstance(codebook := model.network, Codebook):
            self._add_formula(label, model)
            return {"network": partial(network_diagram.network, model)}
        if codebook.lattice is None:
            return {"centres": partial(clusters.centres, model, codebook)}
        chart = clusters.Map(model, codebook, codebook.lattice)
        return {"umatrix": chart.u_matrix, "hits": partial(chart.hits, final.hits or []), "planes": chart.planes}

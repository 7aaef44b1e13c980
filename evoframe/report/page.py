"""Put the page together."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jinja2

from evoframe.records import ResultsRecord
from evoframe.report import formatting, summary_latex, summary_table
from evoframe.report.answer_sentences import Answer
from evoframe.report.experiment_view import ExperimentView, Study, mean_at
from evoframe.report.gallery import Gallery, StudyGallery
from evoframe.store.files import csv_bytes
from evoframe.store.inline_toml import toml_value
from evoframe.tables.messages import counted, some

_MOST_OPEN_EXPERIMENTS = 8  # a larger run's sections start folded


class Report(NamedTuple):
    files: dict[str, bytes]  # by their paths within the run folder
    gaps: list[str]  # why figures are missing


def build_report(results: ResultsRecord, folder: Path, labels: Sequence[str] = (), map_: Callable = map) -> Report:
    """`labels` names the models to show in detail, in place of the best."""
    experiments = [ExperimentView(name, record, folder) for name, record in results.experiments.items()]
    folded = len(experiments) > _MOST_OPEN_EXPERIMENTS
    count = 1 if folded else 2 if len(experiments) > 2 else 4  # each model in detail costs time and length
    galleries = list(map_(partial(_gallery, labels, count, folded), experiments))
    experiments = [gallery.experiment for gallery in galleries]  # with the files that drawing has read
    studies = [Study(r, [e for e in experiments if e.name in r.experiments]) for r in results.rankings]
    overviews = [StudyGallery(study, number) for number, study in enumerate(studies, 1)]
    for overview in overviews:
        overview.draw()
    gaps = [gap for gallery in (*overviews, *galleries) for gap in gallery.gaps]
    page = _template().render(
        title=results.title or (Path(results.run.file).name if results.run.file else "Experiments"),
        results=results,
        galleries=galleries,
        answers={experiment.name: Answer(experiment) for experiment in experiments},
        chosen=labels,
        anchors={name: f"experiment-{place}" for place, name in enumerate(results.experiments, 1)},
        blocks=summary_table.blocks(experiments),
        overviews=overviews,
        folded=folded,
        gaps=gaps,
    )
    files = {
        **{path: content for gallery in (*overviews, *galleries) for path, content in gallery.files.items()},
        "summary.csv": csv_bytes(summary_table.summary_frame(experiments)),
        "summary.tex": summary_latex.summary_latex(experiments, studies).encode(),
        "report.html": page.encode(errors="replace"),  # a path need not be Unicode
    }
    return Report(files, gaps)


def _gallery(labels: Sequence[str], count: int, folded: bool, experiment: ExperimentView) -> Gallery:
    gallery, chosen = Gallery(experiment), experiment.in_order(labels)
    gallery.draw(chosen or experiment.featured(count), with_searches=bool(chosen) or not folded, chosen=bool(chosen))
    return gallery


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        formatting.number,
        formatting.percent,
        formatting.period,
        formatting.probability,
        formatting.mean_rank,
        formatting.tally,
        formatting.whole,
    )
    environment.filters |= {function.__name__: function for function in (*filters, counted, some, mean_at, toml_value)}
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    return environment.get_template("page.html")

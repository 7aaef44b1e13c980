"""The names of a run folder's files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from evoframe.records import ResultsRecord
from evoframe.store import result_csvs
from evoframe.store.files import file_name

Labels = Mapping[str, Sequence[str]]  # of each experiment's models

RESULTS, JOURNAL, LEDGER, PREVIOUS = "results.json", "journal.sqlite", ".evoframe-ledger", "previous"
TABLES = {"scores.csv": result_csvs.scores, "history.csv": result_csvs.history, "curves.csv": result_csvs.curves}
REPORT = ("report.html", "summary.csv", "summary.tex")
_COMPARING_FIGURES = (
    *("scores", "differences", "ranks", "folds", "generations", "work", "diversity", "sizes"),
    *("precision_recall", "roc", "calibration", "lift"),
)
STUDY_FIGURES = "figures/@all"  # No experiment's folder has an @.

OUTPUTS = (  # all that a run writes, as patterns
    *(RESULTS, *TABLES, *REPORT, "predictions/*.csv", "candidates/*/*.csv"),
    *("models/*/*.json", "models/*/*.front/*.json", "models/*/*.kept/*.json", "figures/*/*.svg", "figures/*/*.csv"),
)


def default_folder(experiment_file: Path) -> Path:
    return Path("runs", experiment_file.stem)


def model_file(experiment: str, label: str, front_point: int | None = None) -> str:
    within = "" if front_point is None else f".front/{front_point}"
    return f"models/{file_name(experiment)}/{file_name(label)}{within}.json"


def kept_file(experiment: str, label: str, candidate: int) -> str:
    return f"models/{file_name(experiment)}/{file_name(label)}.kept/{candidate}.json"


def candidates_file(experiment: str, label: str) -> str:
    return f"candidates/{file_name(experiment)}/{file_name(label)}.csv"


def predictions_file(experiment: str) -> str:
    return f"predictions/{file_name(experiment)}.csv"


def figures_folder(experiment: str) -> str:
    return f"figures/{file_name(experiment)}"


def labels_of(results: ResultsRecord) -> Labels:
    return {name: list(experiment.models) for name, experiment in results.experiments.items()}


def named_files(results: ResultsRecord) -> Iterator[str]:
    """Derived from the names and not read from the record, so that none can lead out of the folder."""
    yield from (RESULTS, *TABLES)
    for name, experiment in results.experiments.items():
        yield predictions_file(name)
        for label, model in experiment.models.items():
            if model.final and model.final.file:
                yield model_file(name, label)
            for point in model.final.fit.front if model.final else ():
                yield model_file(name, label, point.connections)
            for candidate in model.final.kept if model.final else ():
                yield kept_file(name, label, candidate)
            if model.candidates:
                yield candidates_file(name, label)


def result_files(folder: Path, labels: Labels) -> Iterator[str]:
    """What a run may save. Of a front's models and the kept ones, only those whose names are taken."""
    yield from (RESULTS, *TABLES)
    for experiment, models in labels.items():
        yield predictions_file(experiment)
        for label in models:
            yield candidates_file(experiment, label)
            yield (name := model_file(experiment, label))
            for more in (f"{name.removesuffix('.json')}.{kind}" for kind in ("front", "kept")):
                yield from (f"{more}/{file.name}" for file in (folder / more).glob("*.json") if file.stem.isdigit())


def report_files(folder: Path, labels: Labels) -> Iterator[str]:
    """What a report may write. Of the figures, only those whose names are taken."""
    yield from REPORT
    for file in (folder / STUDY_FIGURES).glob("*"):
        if file.stem.partition("-")[0] in _COMPARING_FIGURES and file.suffix in (".svg", ".csv"):
            yield f"{STUDY_FIGURES}/{file.name}"
    for experiment, models in labels.items():
        figures, drawn = figures_folder(experiment), set(map(file_name, models))
        for file in (folder / figures).glob("*"):
            is_figure = file.stem in _COMPARING_FIGURES or file.stem.partition("-")[2] in drawn
            if is_figure and file.suffix in (".svg", ".csv"):
                yield f"{figures}/{file.name}"

"""Running experiments from Python, and opening finished runs."""

import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from evoframe.api import TrainedModel
from evoframe.config.plan import Plan
from evoframe.errors import UsageError, one_line, printable, unknown
from evoframe.pipeline.run import run_plan
from evoframe.records import ExperimentRecord, ModelRecord, ResultsRecord
from evoframe.store import result_csvs
from evoframe.store.candidate_files import read_candidates
from evoframe.store.file_names import RESULTS, candidates_file, default_folder, kept_file, model_file, predictions_file
from evoframe.store.models import load
from evoframe.store.run_folder import RunFolder, read_results
from evoframe.store.saved_files import SavedFiles
from evoframe.tables.messages import some


class _TemporaryFolder:
    """Removed when it is collected, which `TemporaryDirectory` would warn of."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="evoframe-")
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class Results:
    """What a run found. Looking at it trains nothing."""

    def __init__(self, record: ResultsRecord, folder: Path, temporary: _TemporaryFolder | None = None) -> None:
        self._record, self.folder = record, folder
        self._files = SavedFiles(folder, record)
        self._temporary = temporary  # so that it lasts as long as the results

    def __getstate__(self) -> dict[str, Any]:
        """A temporary folder goes with its results, so a copy takes the files along."""
        return {"_record": self._record, "contents": self._files.contents()} if self._temporary else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "contents" in state:
            folder = Path((temporary := _TemporaryFolder()).path)
            RunFolder(folder).write(state["contents"])
            Results.__init__(self, state["_record"], folder, temporary)
        else:
            vars(self).update(state, _files=state.get("_files") or SavedFiles(state["folder"], state["_record"]))

    def __repr__(self) -> str:
        return printable(self.summary.to_string(index=False))

    @property
    def failures(self) -> dict[str, str]:
        """Why each failed experiment did."""
        return dict(self._record.failures)

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each experiment, model and metric."""
        return result_csvs.summary(self._record)

    @property
    def scores(self) -> pd.DataFrame:
        """Every fold's scores, as in `scores.csv`."""
        return result_csvs.scores(self._record)

    @property
    def comparisons(self) -> pd.DataFrame:
        return result_csvs.comparisons(self._record)

    @property
    def history(self) -> pd.DataFrame:
        """The cost in each generation, as in `history.csv`."""
        return result_csvs.history(self._record)

    @property
    def curves(self) -> pd.DataFrame:
        """The errors after each epoch, as in `curves.csv`."""
        return result_csvs.curves(self._record)

    def to_dict(self) -> dict[str, Any]:
        """The content of `results.json`."""
        return self._record.model_dump(mode="json")

    def predictions(self, experiment: str) -> pd.DataFrame:
        """Every model's prediction for every test row."""
        record = self._experiment(experiment)
        return result_csvs.predictions(self._files.find(predictions_file(experiment)), record)

    def candidates(self, experiment: str, label: str) -> pd.DataFrame:
        """Every network that the model's searches trained, as in `Search.candidates`, with its `search`."""
        if not (model := self._model(experiment, label)).candidates:
            if any(search.history for search in model.searches):
                raise UsageError(
                    f'the run has no record of the candidates of "{label}". If it was made by an earlier version of '
                    "evoframe, run the experiment again."
                )
            raise UsageError(f'"{label}" has no candidates: it does not search.')
        return read_candidates(self._files.find(candidates_file(experiment, label)), model)

    def model(self, experiment: str, label: str, candidate: int | None = None) -> TrainedModel:
        """The saved model. Or the `candidate` with this id, which the final search has kept."""
        if not ((final := self._model(experiment, label).final) and final.file):
            raise UsageError(f'"{label}" was not saved: it is not one of evoframe\'s networks, or `final` is false.')
        if candidate is None:
            return load(self._files.find(model_file(experiment, label)))
        if isinstance(candidate, bool) or not isinstance(candidate, Real) or candidate not in final.kept:
            kept = some(map(str, final.kept)) or 'none. A strategy such as "map_elites" keeps some'
            raise UsageError(f'the final search of "{label}" did not keep the candidate {candidate!r}. It kept {kept}.')
        return load(self._files.find(kept_file(experiment, label, int(candidate))))

    def _model(self, experiment: str, label: str) -> ModelRecord:
        if label not in (models := self._experiment(experiment).models):
            raise UsageError(unknown("model", label, models))
        return models[label]

    def _experiment(self, name: str) -> ExperimentRecord:
        if name not in self._record.experiments:
            raise UsageError(unknown("finished experiment", name, self._record.experiments))
        return self._record.experiments[name]


def run(
    experiments: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    only: str | Sequence[str] = (),
) -> Results:
    """Run an experiment file, or a dict of the same form, as `evoframe run` does.

    A dict without `out` leaves nothing behind: its folder is temporary, and has no report.
    """
    plan, temporary = Plan(experiments), None
    if out is None:
        out = default_folder(plan.file) if plan.file else (temporary := _TemporaryFolder()).path
    names = [only] if isinstance(only, str) else only
    record = run_plan(plan, Path(out), workers=workers, scheduler=scheduler, only=names, is_temporary=bool(temporary))
    return _with_warnings(Results(record, Path(out), temporary))


def open_run(folder: str | Path) -> Results:
    """The results that a run has saved in this folder. It needs neither the tables nor the plugins."""
    folder = Path(folder).parent if Path(folder).name == RESULTS else Path(folder)
    if not (file := folder / RESULTS).is_file():
        raise UsageError(f"{folder} is not the folder of a finished run: it has no {RESULTS}.")
    saved_at, results = file.stat().st_mtime_ns, Results(read_results(file), folder)
    if not file.is_file() or file.stat().st_mtime_ns != saved_at:
        raise UsageError(f"a run saved into {folder} while it was being opened. Open it again.")
    return _with_warnings(results)


def _with_warnings(results: Results) -> Results:
    """What the command prints about a run."""
    messages = []
    for name, experiment in results._record.experiments.items():
        notices = (notice for notice in experiment.data.notices if notice.startswith("Warning: "))
        messages += [f"{name}: {notice.removeprefix('Warning: ')}" for notice in notices]
        for label, model in experiment.models.items():
            messages += [f"{name}: {label}: {notice}" for notice in model.notices]
    failures = (f"the experiment {one_line(name)} failed: {why}" for name, why in results.failures.items())
    for message in (*map(one_line, messages), *map(printable, failures)):
        warnings.warn(message, stacklevel=3)
    return results

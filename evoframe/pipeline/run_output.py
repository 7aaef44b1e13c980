"""Gather a run's experiments into its results, beside those that its folder holds, and save them."""

import logging
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from evoframe.config.plan import Plan
from evoframe.errors import UsageError, one_line
from evoframe.evaluation.rank_tests import rank_models
from evoframe.executors import Executor, library_versions
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.scheduler import Scheduler
from evoframe.records import Provenance, ResultsRecord, RunRecord
from evoframe.store.file_names import JOURNAL, RESULTS
from evoframe.store.journal import SqliteJournal
from evoframe.store.run_folder import RunFolder, displaces

_log = logging.getLogger("evoframe")


class RunOutput:
    def __init__(self, plan: Plan, out: Path, only: Sequence[str]) -> None:
        self._plan, self._folder, self._only = plan, RunFolder(out), only
        self._clock, self._started = time.monotonic(), datetime.now(UTC).isoformat(timespec="seconds")
        self._earlier: ResultsRecord | None = None

    @contextmanager
    def opened(self, experiments: Sequence[Experiment]) -> Iterator[SqliteJournal]:
        """Check that saving will lose nothing, lock the folder, and give its journal."""
        labels = {experiment.name: [model.label for model in experiment.models] for experiment in experiments}
        self._folder.check_run(labels, self._plan.files_read())
        with self._folder.locked():
            self._earlier, results = self._folder.earlier(), self._folder.path / RESULTS
            if self._only and not self._earlier and results.exists():
                raise UsageError(
                    f"{results} is damaged, so --only cannot keep the other experiments' results. "
                    "Run without --only: the work that the journal holds is not repeated."
                )
            with closing(SqliteJournal(self._folder.path / JOURNAL)) as journal:
                yield journal

    def save(self, searches: Scheduler) -> ResultsRecord:
        results = self._results(searches, self._earlier if self._only else None)
        self._folder.save(results, searches.files)
        return results

    def save_what_is_finished(self, searches: Scheduler) -> None:
        """Unless that would replace earlier results: `previous/` must not get half of each run."""
        if searches.records:
            results = self._results(searches, self._earlier)
            if not (self._earlier and displaces(results, self._earlier)):
                self._folder.save(results, searches.files)

    def write_report(self, results: ResultsRecord, executor: Executor) -> None:
        from evoframe.report import write_report

        if gaps := write_report(results, self._folder, (), executor.map):
            _log.warning("Some figures are missing from the report:\n  %s", "\n  ".join(map(one_line, gaps)))

    def _results(self, searches: Scheduler, kept: ResultsRecord | None) -> ResultsRecord:
        """This run's experiments, and the others of `kept`."""
        records = (kept.experiments if kept else {}) | searches.records
        failures = {name: why for name, why in kept.failures.items() if name not in records} if kept else {}
        failures |= searches.failures
        names = [name for name in [*self._plan.names, *records] if name in records and name not in failures]
        experiments = {name: records[name] for name in names}
        provenance = (kept.run.experiments if kept else {}) | searches.provenance
        return ResultsRecord(
            format=1,
            experiments=experiments,
            rankings=rank_models(experiments),
            failures=failures,
            title=self._plan.title,
            run=self._run_record(searches, {name: provenance[name] for name in experiments if name in provenance}),
        )

    def _run_record(self, searches: Scheduler, provenance: dict[str, Provenance]) -> RunRecord:
        libraries = {name: version(name) for name in ("evoframe", "pandas")} | library_versions()
        return RunRecord(
            seconds=round(time.monotonic() - self._clock, 2),
            started=self._started,
            file=str(self._plan.file) if self._plan.file else None,
            workers=searches.executor.cores,
            trainings_computed=searches.executor.trainings.get("computed", 0),
            trainings_reused=searches.executor.trainings.get("reused", 0) + searches.reused,
            versions=libraries | {"python": platform.python_version(), "system": platform.platform()},
            experiments=provenance,
        )

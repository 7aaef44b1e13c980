"""A whole run: read, split, prepare, design, fit, score, compare, save."""

import logging
import os
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from evoframe.api import Stage
from evoframe.config.plan import Plan
from evoframe.errors import UsageError, printable
from evoframe.evaluation.ranking import rank_models
from evoframe.executors import Executor, library_versions
from evoframe.executors.dask.connection import connected
from evoframe.executors.local.executor import LocalExecutor
from evoframe.pipeline.experiment_setup import announced, arrange
from evoframe.pipeline.scheduler import Schedule
from evoframe.records import ResultsRecord, RunRecord
from evoframe.store.file_names import JOURNAL, RESULTS
from evoframe.store.folder import RunFolder, displaces
from evoframe.store.journal import SqliteJournal
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import available_cores

_MOST_WORKERS = 1024
_log = logging.getLogger("evoframe")


def default_folder(file: Path) -> Path:
    return Path("runs", file.stem)


def _worker_count(workers: int | None) -> int:
    if workers is not None and not 1 <= workers <= _MOST_WORKERS:
        raise UsageError(f"the number of workers must be from 1 to {_MOST_WORKERS}, not {workers}.")
    return workers or available_cores()


@contextmanager
def _executor(plan: Plan, workers: int, scheduler: str | None, journal: SqliteJournal) -> Iterator[Executor]:
    if scheduler is None:
        with LocalExecutor(workers, journal, plan.registry) as local:
            yield local
    else:
        with connected(scheduler) as client:
            from evoframe.executors.dask.cluster import DaskExecutor

            yield DaskExecutor(client, plan.registry.files)


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("evoframe", "pandas")} | library_versions()
    return libraries | {"python": platform.python_version(), "system": platform.platform()}


def files_read(plan: Plan) -> list[Path]:
    """The experiment file, its plugins and the tables of all its experiments."""
    tables = (experiment.options.data.path for experiment in plan.experiments)
    files = [plan.folder / os.path.expanduser(table) for table in tables if table]  # noqa: PTH111  (never raises)
    return [*filter(None, [plan.file]), *(Path(file.path) for file in plan.registry.files), *files]


@contextmanager
def _opened(folder: RunFolder, only: Sequence[str]) -> Iterator[tuple[ResultsRecord | None, SqliteJournal]]:
    with folder.locked():
        earlier = folder.earlier()
        if only and not earlier and (folder.path / RESULTS).exists():
            raise UsageError(
                f"{folder.path / RESULTS} is damaged, so --only cannot keep the other experiments' results. "
                "Run without --only: the work that the journal holds is not repeated."
            )
        with closing(SqliteJournal(folder.path / JOURNAL)) as journal:
            yield earlier, journal


def _gathered(plan: Plan, schedule: Schedule, kept: ResultsRecord | None, run: RunRecord) -> ResultsRecord:
    """This run's experiments, and the others of `kept`."""
    records = (kept.experiments if kept else {}) | schedule.records
    failures = {name: why for name, why in kept.failures.items() if name not in records} if kept else {}
    failures |= schedule.failures
    experiments = {name: records[name] for name in [*plan.names, *records] if name in records and name not in failures}
    rankings = rank_models(experiments)
    return ResultsRecord(
        format=1, experiments=experiments, rankings=rankings, failures=failures, title=plan.title, run=run
    )


@restrain_libraries()
def run_plan(
    plan: Plan,
    out: Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    only: Sequence[str] = (),
    report: bool = True,
) -> ResultsRecord:
    clock, started = time.monotonic(), datetime.now(UTC).isoformat(timespec="seconds")
    cores, setups, folder = _worker_count(workers), arrange(plan, list(only)), RunFolder(out)
    folder.check_run({setup.name: [model.label for model in setup.models] for setup in setups}, files_read(plan))

    def about_the_run() -> RunRecord:
        return RunRecord(
            seconds=round(time.monotonic() - clock, 2),
            started=started,
            file=str(plan.file) if plan.file else None,
            workers=executor.cores,
            trainings_computed=executor.trainings.get("computed", 0),
            trainings_reused=executor.trainings.get("reused", 0) + schedule.reused,
            versions=_versions(),
        )

    with _opened(folder, only) as (earlier, journal):
        schedule = Schedule(setups, plan.registry, journal)
        try:
            with _executor(plan, cores, scheduler, journal) as executor:
                schedule.run(executor, journal.tick)
        except KeyboardInterrupt:
            if schedule.records:
                results = _gathered(plan, schedule, earlier, about_the_run())
                if not (earlier and displaces(results, earlier)):  # `previous/` must not get half of each run.
                    folder.save(results, schedule.files)
            raise
        with announced(plan.registry, Stage("save")):
            journal.flush()
            results = _gathered(plan, schedule, earlier if only else None, about_the_run())
            folder.save(results, schedule.files)
            if report:
                from evoframe.report import write_report

                if gaps := write_report(results, folder):
                    _log.warning("Some figures are missing from the report:\n  %s", printable("\n  ".join(gaps)))
    return results

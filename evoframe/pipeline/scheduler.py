"""Choose the executor, hand it the searches that the journal lacks, and turn the results into experiments' records."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from evoframe.api import Stage
from evoframe.errors import UsageError, one_line
from evoframe.executors import Event, Executor, Failed, Finished, Work, WorkItem, explain
from evoframe.executors.dask.connection import connected
from evoframe.executors.local.executor import LocalExecutor
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.experiment_record import ExperimentSummary
from evoframe.pipeline.run_code import RunCode
from evoframe.pipeline.tasks import SearchResult, SearchTask, data_digest, tasks_of, without_unused_columns
from evoframe.records import ExperimentRecord, FitRecord, Provenance, SearchRecord
from evoframe.registry import Registry
from evoframe.registry.user_code import UserCode
from evoframe.store.journal import SqliteJournal
from evoframe.training.resources import available_cores

_MOST_WORKERS = 1024
# A search holds its prepared rows, and a copy in blocks for each inner split.
_BYTES_PER_CELL = 4 * 6


def worker_count(workers: int | None) -> int:
    if workers is not None and not 1 <= workers <= _MOST_WORKERS:
        raise UsageError(f"the number of workers must be from 1 to {_MOST_WORKERS}, not {workers}.")
    return workers or available_cores()


@contextmanager
def open_executor(
    registry: Registry, code: UserCode, journal: SqliteJournal, cores: int, address: str | None
) -> Iterator[Executor]:
    """`address` is that of a Dask scheduler."""
    if address is None:
        with LocalExecutor(cores, journal, registry, code) as local:
            yield local
    else:
        with connected(address) as client:
            from evoframe.executors.dask.cluster import DaskExecutor

            yield DaskExecutor(client, code)


class _Search(NamedTuple):
    experiment: Experiment
    task: SearchTask
    key: str  # in the journal


class Scheduler:
    """What is finished stays in `records`, `files` and `failures`, also when `run` is interrupted."""

    def __init__(
        self,
        experiments: Sequence[Experiment],
        registry: Registry,
        code: RunCode,
        journal: SqliteJournal,
        executor: Executor,
    ) -> None:
        self._registry, self._journal, self._code, self.executor = registry, journal, code, executor
        self._searches: list[_Search] = []
        self._data = {experiment.name: without_unused_columns(experiment.data) for experiment in experiments}
        for experiment in experiments:
            content, tasks = data_digest(experiment.data), tasks_of(experiment, code.digests[experiment.name])
            self._searches += [_Search(experiment, task, task.key(content)) for task in tasks]
        self._unfinished = Counter(search.experiment.name for search in self._searches)
        self._results: dict[str, dict[SearchTask, SearchResult]] = {name: {} for name in self._data}
        self.records: dict[str, ExperimentRecord] = {}
        self.provenance: dict[str, Provenance] = {}
        self.files: dict[str, bytes] = {}
        self.failures: dict[str, str] = {}
        self.reused = 0  # trainings within searches that the journal held whole

    def run(self, work: Work) -> None:
        with self._registry.announcing(Stage("run", searches=len(self._searches))):
            due = [search for search in self._searches if not self._replay(search)]
            with closing(self.executor.run(work, list(map(self._work_item, due)))) as messages:
                for message in messages:
                    match message:
                        case Event(hook, event):
                            self._registry.announce(hook, event)
                        case Finished(number, content):
                            self._journal.put(due[number].key, content)
                            self._finish(due[number], SearchResult.model_validate_json(content))
                        case Failed(number, reason):
                            self._fail(due[number], reason, due)
                    self._journal.tick()

    def _work_item(self, search: _Search) -> WorkItem:
        experiment, task, _ = search
        memory = len(task.search) * experiment.inputs * _BYTES_PER_CELL
        return WorkItem(task, self._data[experiment.name], memory, kind=task.plan.model.name)

    def _replay(self, search: _Search) -> bool:
        if (content := self._journal.get(search.key)) is None:
            return False
        result = SearchResult.model_validate_json(content)
        records: list[SearchRecord | FitRecord] = [result.search, *(fit.record for fit in result.fits)]
        self.reused += sum(record.trainings + record.teacher_trainings for record in records)
        self._registry.announce("evoframe_stage_started", search.task.stage)
        self._finish(search, result)
        return True

    def _fail(self, search: _Search, reason: str, due: Sequence[_Search]) -> None:
        self.failures[search.experiment.name] = f'model "{one_line(search.task.plan.label)}": {reason}'
        for number, other in enumerate(due):
            if other.experiment is search.experiment:
                self.executor.cancel(number)

    def _finish(self, search: _Search, result: SearchResult) -> None:
        experiment, task, _ = search
        stage = dataclasses.replace(task.stage, notices=tuple(result.notices))
        self._registry.announce("evoframe_stage_finished", stage)
        self._results[experiment.name][task] = result
        self._unfinished[experiment.name] -= 1
        if not self._unfinished[experiment.name]:
            self._summarise(experiment)

    def _summarise(self, experiment: Experiment) -> None:
        results = self._results.pop(experiment.name)
        by_model: dict[str, list[SearchResult]] = {plan.label: [] for plan in experiment.models}
        for task in sorted(results, key=lambda task: task.stage.search or 0):
            by_model[task.plan.label].append(results[task])
        try:
            with self._registry.announcing(Stage("compare", experiment.name)):
                summary = ExperimentSummary(experiment, by_model)
        except Exception as error:  # One experiment's fault must leave the others' results.
            self.failures[experiment.name] = explain(error)
        else:
            self.files |= summary.files
            seconds = {label: round(sum(r.cpu_seconds for r in own), 3) for label, own in by_model.items()}
            self.provenance[experiment.name] = Provenance(
                cpu_seconds=seconds, plugins=self._code.plugins[experiment.name]
            )
            self.records[experiment.name] = summary.record

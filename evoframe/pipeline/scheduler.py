"""Hand the searches to an executor, and turn what comes back into experiments' records."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

from evoframe.api import Stage
from evoframe.digests import digest
from evoframe.executors import Event, Executor, Failed, Finished, WorkItem, explain, library_versions
from evoframe.pipeline.experiment_record import Summariser
from evoframe.pipeline.experiment_setup import Setup, announced
from evoframe.pipeline.task_runner import perform
from evoframe.pipeline.tasks import SearchResult, SearchTask, data_digest, tasks_of, trimmed
from evoframe.records import ExperimentRecord, FitRecord, SearchRecord
from evoframe.registry import Registry
from evoframe.training.resources import Journal

# A search holds its prepared rows, and a copy in blocks for each inner split.
_BYTES_PER_CELL = 4 * 6


class Schedule:
    """What is finished stays in `records`, `files` and `failures`, also when `run` is interrupted."""

    def __init__(self, setups: Sequence[Setup], registry: Registry, journal: Journal) -> None:
        self._registry, self._journal = registry, journal
        self._tasks: list[tuple[Setup, SearchTask, str]] = []
        self._data = {setup.name: trimmed(setup.data) for setup in setups}
        code = digest(registry.code_digest, library_versions())
        for setup in setups:
            content = data_digest(setup.data)
            self._tasks += [(setup, task, task.key(content)) for task in tasks_of(setup, code)]
        self._unfinished = Counter(setup.name for setup, _, _ in self._tasks)
        self._results: dict[str, dict[SearchTask, SearchResult]] = {setup.name: {} for setup in setups}
        self.records: dict[str, ExperimentRecord] = {}
        self.files: dict[str, bytes] = {}
        self.failures: dict[str, str] = {}
        self.reused = 0  # trainings within searches that the journal held whole

    def run(self, executor: Executor, tick: Callable[[], None]) -> None:
        with announced(self._registry, Stage("run", searches=len(self._tasks))):
            due = [(setup, task, key) for setup, task, key in self._tasks if not self._replay(setup, task, key)]
            items = [
                WorkItem(
                    task,
                    self._data[setup.name],
                    len(task.search) * setup.inputs * _BYTES_PER_CELL,
                    task.plan.model.name,
                )
                for setup, task, _ in due
            ]
            for message in executor.run(perform, items):
                match message:
                    case Event(hook, event):
                        self._registry.announce(hook, event)
                    case Finished(number, content):
                        setup, task, key = due[number]
                        self._journal.put(key, content)
                        self._finish(setup, task, SearchResult.model_validate_json(content))
                    case Failed(number, reason):
                        setup, task, _ = due[number]
                        self.failures[setup.name] = f'model "{task.plan.label}": {reason}'
                        for other, (its_setup, _, _) in enumerate(due):
                            if its_setup is setup:
                                executor.cancel(other)
                tick()

    def _replay(self, setup: Setup, task: SearchTask, key: str) -> bool:
        if (content := self._journal.get(key)) is None:
            return False
        result = SearchResult.model_validate_json(content)
        records: list[SearchRecord | FitRecord] = [result.search, *(fit.record for fit in result.fits)]
        self.reused += sum(record.trainings + record.teacher_trainings for record in records)
        self._registry.announce("evoframe_stage_started", task.stage)
        self._finish(setup, task, result)
        return True

    def _finish(self, setup: Setup, task: SearchTask, result: SearchResult) -> None:
        self._registry.announce(
            "evoframe_stage_finished", dataclasses.replace(task.stage, notices=tuple(result.notices))
        )
        self._results[setup.name][task] = result
        self._unfinished[setup.name] -= 1
        if not self._unfinished[setup.name]:
            self._summarise(setup)

    def _summarise(self, setup: Setup) -> None:
        results = self._results.pop(setup.name)
        searches: dict[str, list[SearchResult]] = {plan.label: [] for plan in setup.models}
        for task in sorted(results, key=lambda task: task.stage.search or 0):
            searches[task.plan.label].append(results[task])
        try:
            with announced(self._registry, Stage("compare", setup.name)):
                summary = Summariser(setup, searches)
        except Exception as error:  # One experiment's fault must leave the others' results.
            self.failures[setup.name] = explain(error)
        else:
            self.files |= summary.files
            self.records[setup.name] = summary.record

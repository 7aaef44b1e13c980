"""A whole run, in its stages: read, split, prepare, design, fit, score, save."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evoframe import limits
from evoframe.api import Stage
from evoframe.config.plan import ExperimentPlan, Plan
from evoframe.errors import printable
from evoframe.executors import Emit
from evoframe.executors.compilers import compiling_ahead
from evoframe.pipeline.default_splitter import with_default_splitter
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.folds import split
from evoframe.pipeline.preflight import checked_experiment, problem_of
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.pipeline.run_code import RunCode
from evoframe.pipeline.run_output import RunOutput
from evoframe.pipeline.scheduler import Scheduler, open_executor, worker_count
from evoframe.pipeline.search_stages import SearchStages
from evoframe.pipeline.table_loader import load_dataset
from evoframe.pipeline.tasks import SearchResult, SearchTask, searches_of
from evoframe.records import ResultsRecord
from evoframe.search.model import SearchModel
from evoframe.training.cpu_time import metered
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import Resources


@restrain_libraries()
def run_plan(
    plan: Plan,
    out: Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    only: Sequence[str] = (),
    is_temporary: bool = False,
) -> ResultsRecord:
    """Nobody resumes in a temporary folder, or reads its report."""
    output, cores = RunOutput(plan, out, only), worker_count(workers)
    with compiling_ahead(cores if scheduler is None and any(map(_may_search, plan.chosen(only))) else 1):
        experiments = read_and_split(plan, only)
        code = RunCode(plan.registry, experiments)
        for doubt in () if is_temporary else sorted(code.doubts):
            warnings.warn(printable(doubt), stacklevel=1)
        with (
            output.opened(experiments) as journal,
            open_executor(plan.registry, code.for_workers, journal, cores, scheduler) as executor,
        ):
            searches = Scheduler(experiments, plan.registry, code, journal, executor)
            try:
                searches.run(run_search)
            except KeyboardInterrupt:
                output.save_what_is_finished(searches)
                raise
            with plan.registry.announcing(Stage("save")):
                journal.flush()
                results = output.save(searches)
                if not is_temporary:
                    output.write_report(results, executor)
    return results


def _may_search(planned: ExperimentPlan) -> bool:
    """As far as can be told before its table is read. With a target, the default models include a search."""
    if not planned.options.models:
        return bool(planned.options.data.target or planned.options.data.builtin)
    return any(isinstance(model.model, SearchModel) for model in planned.models)


def read_and_split(plan: Plan, only: Sequence[str] = ()) -> list[Experiment]:
    """Raises every mistake in the file at once."""
    experiments = list(filter(None, (_read_and_split(plan, planned) for planned in plan.chosen(only))))
    for experiment in experiments:
        tested, dataset = sum(len(fold.test) for _, fold in experiment.folds), experiment.data.dataset
        with plan.mistakes.at("experiments", experiment.name):
            limits.PREDICTIONS.check(len(experiment.models) * tested * (problem_of(dataset, 0).outputs or 1))
    with plan.mistakes.at("experiments"):
        limits.SEARCHES.check(sum(len(experiment.models) * len(searches_of(experiment)) for experiment in experiments))
    plan.mistakes.raise_any()
    return experiments


def _read_and_split(plan: Plan, planned: ExperimentPlan) -> Experiment | None:
    name, options, registry = planned.name, planned.options, plan.registry
    dataset = splitting = None
    with plan.mistakes.at("experiments", name, "data"), registry.announcing(Stage("read", name)):
        limits.TARGETS.check(len(options.data.target))
        key, is_input = getattr(options.splitter, "column", None), options.splitter.column_is_input
        dataset = load_dataset(
            options.data, registry.components("reader"), plan.folder, key, is_input, options.features
        )
    if dataset is None:
        return None

    registry.announce("evoframe_stage_started", Stage("split", name))
    with plan.mistakes.at("experiments", name, "splitter"):
        if "splitter" not in options.model_fields_set:
            planned, dataset = with_default_splitter(plan, planned, dataset)
        splitting = split(dataset, planned.options.splitter, options.repeats, plan.seed)
    if experiment := checked_experiment(plan, planned, dataset, splitting):
        registry.announce("evoframe_stage_finished", Stage("split", name, notices=experiment.notices))
    return experiment


def run_search(task: SearchTask, data: TaskData, resources: Resources, emit: Emit) -> bytes:
    """One model on one set of search rows, and on each fold that has them. An executor calls this, on any machine."""
    emit("evoframe_stage_started", task.stage)
    with metered(spans := list[float]()):
        result = _search(task, SearchStages(task, data, resources, emit))
    return result.model_copy(update={"cpu_seconds": sum(spans)}).model_dump_json().encode()


def _search(task: SearchTask, stages: SearchStages) -> SearchResult:
    prepared = stages.prepare()
    search_rows = prepared.rows(task.search)
    design, record = stages.design(search_rows)
    fits = []
    for fold in task.fits:
        rows = search_rows if np.array_equal(fold.train, task.search) else prepared.rows(fold.train)
        predictor, context = stages.fit(design, rows, fold.train)
        fits.append(stages.score(prepared, predictor, context, fold, rows))
    notices = [*stages.notices, *prepared.target.caveats]
    return SearchResult(search=record, fits=fits, notices=notices, candidates=stages.candidates)

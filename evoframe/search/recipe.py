"""The options, settled once for some rows. The engine follows the recipe, and reads no option."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Literal, Self

import numpy as np

from evoframe import limits
from evoframe.api import Context, Fitness, Loss, Rows, Space, Strategy, UsageError
from evoframe.search.breeding import Operators
from evoframe.search.budget import MOST_WORK, Budget
from evoframe.search.byte_budget import Bytes
from evoframe.search.candidate_training import Schooling
from evoframe.search.constraints import constraints_of
from evoframe.search.effort import Effort
from evoframe.search.judges import AUDIT_PARTS, VALIDATION_PARTS, HeldOutJudge, Judge, TeacherJudge, TrainingJudge
from evoframe.search.measures import Connections, Measure
from evoframe.search.options import SearchOptions
from evoframe.search.schedules import FixedCap, Ladder, Schedule

LastFit = Literal["keep", "train_on", "afresh"]  # what becomes of the winner's weights
_POPULATION = 6
_SAMPLE, _SAMPLE_UNDER_A_CAP = 512, 2048  # rows. Where every connection counts, it pays to rank them with less noise.


@dataclass(frozen=True, kw_only=True)
class Recipe:
    effort: Effort
    class_weight: str | dict[str, float] | None
    space: Space

    strategy: Strategy
    operators: Operators
    population: int
    hurries: bool  # past the rungs that cannot hold the winner
    schedule: Schedule
    measure: Measure

    schooling: Schooling
    trainings: int  # of each candidate
    inherits: bool
    judge: type[Judge]
    fitness: Fitness
    constant_error: float  # of the best constant prediction
    budget: Budget

    finalists: int
    smallest_within: float | None
    winners: int
    members: int  # the networks that the result has of each winner
    last_fit: LastFit  # on the search's own rows

    named: frozenset[str]  # the options that differ from their defaults
    notices: tuple[str, ...]

    @classmethod
    def settle(cls, options: SearchOptions, rows: Rows) -> Self:
        effort, teacher = _effort(options, rows), len(rows) > 1 and options.teacher
        judge, measure = _judge(options, bool(teacher)), _measure(options, rows)
        space, is_taught = _space(options, rows, effort.hidden, measure), judge is TeacherJudge
        penalty = options.fitness.penalty * (effort.thrift if is_taught else 1)
        seconds = options.max_seconds and options.max_seconds / 2
        sample = _SAMPLE_UNDER_A_CAP if measure.cap else _SAMPLE
        backprop = replace(options.backprop(), trends=space.constraints.trends if space.constraints else ())
        return cls(
            effort=effort,
            class_weight=options.class_weight,
            space=space,
            strategy=options.strategy,
            operators=Operators(
                options.initializer, options.selection, options.crossover, options.mutation, options.survival
            ),
            population=options.population or _POPULATION,
            hurries=is_taught and _leaves_the_pace_open(options),
            schedule=_schedule(options, space, effort, measure),
            measure=measure,
            schooling=Schooling(backprop, teacher, effort.made_up, effort.steps, seconds, sample),
            trainings=options.trainings or 1,
            inherits=options.inherit,
            judge=judge,
            fitness=options.fitness.model_copy(update={"penalty": penalty}),
            constant_error=_constant_error(options, rows.weighted(options.class_weight)),
            budget=_budget(options, is_taught),
            finalists=max(options.finalists, options.ensemble),
            smallest_within=options.smallest_within,
            winners=options.ensemble,
            members=options.members // options.ensemble,
            last_fit="keep" if is_taught else "train_on" if options.teacher or options.inherit else "afresh",
            named=options.named,
            notices=tuple(_notices(options, rows, judge)),
        )

    def sample(self, rows: Rows, context: Context) -> Rows:
        """The weighted rows that the search works on. They keep their order, which may be that of time."""
        rows, most = rows.weighted(self.class_weight), self.effort.sample
        return rows if len(rows) <= most else rows.take(np.sort(context.rng("sample").choice(len(rows), most, False)))

    def without_effect(self, options: list[str], where: str) -> list[str]:
        """A notice for each of these options that the user has set."""
        return _without_effect(self.named, options, where)


def _effort(options: SearchOptions, rows: Rows) -> Effort:
    given = {"hidden": options.hidden, "restarts": options.restarts, "steps": options.child_steps}
    given |= {"made_up": options.made_up_rows}
    usual = Effort.suiting(rows, options.ensemble > 1, options.teacher is True)
    return usual._replace(**{name: value for name, value in given.items() if value is not None})


def _judge(options: SearchOptions, has_teacher: bool) -> type[Judge]:
    if has_teacher and options.fitness.trusts_teacher:
        return TeacherJudge
    stops_early = options.patience and not has_teacher
    return HeldOutJudge if options.fitness.validates or stops_early else TrainingJudge


def _leaves_the_pace_open(options: SearchOptions) -> bool:
    """An ensemble, or the smallest adequate network, may come from any rung."""
    return options.ensemble == 1 and options.population is options.generations is options.smallest_within is None


def _constant_error(options: SearchOptions, rows: Rows) -> float:
    if isinstance(options.loss, Loss):  # Its errors are in units of this one.
        return rows.targets.shape[1]
    misses = rows.targets - np.average(rows.targets, axis=0, weights=rows.weights)
    return float(np.average(np.square(misses).sum(1), weights=rows.weights))


def _measure(options: SearchOptions, rows: Rows) -> Measure:
    if options.max_bytes:
        return Bytes.of(rows, options.output(rows.classes), options.max_bytes, options.max_ram, options.max_connections)
    return Connections(options.max_connections and options.max_connections // options.members)


def _space(options: SearchOptions, rows: Rows, hidden: int, measure: Measure) -> Space:
    output = options.output(rows.classes)
    inputs, outputs = rows.inputs.shape[1], 1 if output == "logistic" else rows.targets.shape[1]
    limits.GENES.check((options.population or _POPULATION) * (hidden + outputs) * (inputs + hidden))
    activations = tuple(given if isinstance(given, str) else given.name for given in options.activations)
    curves = tuple(given.curve() for given in options.activations if not isinstance(given, str))
    start = options.learning_rate, options.weight_decay
    space = Space(inputs, hidden, outputs, output, activations, rows.columns, rows.refines, *start, curves)
    space = replace(space, measure=measure.of_genomes, constraints=constraints_of(options, rows))
    if options.required and space.empty().replace(connections=space.required).size > (measure.cap or inf):
        cap = "max_bytes" if options.max_bytes else "max_connections"
        raise UsageError(f"the `required` columns alone take more than `{cap}` allows. Raise it, or require fewer.")
    return space


def _schedule(options: SearchOptions, space: Space, effort: Effort, measure: Measure) -> Schedule:
    """A ladder needs inherited weights or a teacher, since fresh weights on few rows cannot tell its rungs apart."""
    any_size, cap = space.empty().replace(connections=space.allowed).size, measure.cap
    if not (options.inherit or options.teacher):
        return FixedCap(cap or any_size, effort.generations)
    if options.strategy.follows_ladder:
        return Ladder(max(effort.top, measure.top), space.outputs, cap, any_size)
    # A strategy that keeps off the ladder gets as many generations, so that strategies can be compared.
    return FixedCap(cap or any_size, Ladder(min(effort.top, any_size), space.outputs, cap, any_size).generations)


def _budget(options: SearchOptions, finalists_train_on: bool) -> Budget:
    budget = Budget(
        generations=options.generations,
        stall=options.stall or inf,
        seconds=options.max_seconds or inf,
        work=inf if options.generations else MOST_WORK,
    )
    if options.max_trainings is None:
        return budget
    candidates = options.max_trainings // (options.trainings or 1)
    kept_back = min(max(options.finalists, options.ensemble), candidates // 3) if finalists_train_on else 0
    return replace(budget, candidates=candidates, kept_back=kept_back)


def _notices(options: SearchOptions, rows: Rows, judge: type[Judge]) -> Iterator[str]:
    idle = [
        (options.teacher, ["patience"], "under a teacher"),
        (not options.teacher, ["made_up_rows", "child_steps"], "without a teacher"),
        (not rows.classes, ["label_smoothing"], "in regression"),
        (options.hidden == 0, ["activations"], "without hidden units"),
    ]
    for holds, names, where in idle:
        yield from _without_effect(options.named, names if holds else [], where)
    if judge is HeldOutJudge and not options.fitness.trusts_teacher:
        share = 1 - (1 - 1 / AUDIT_PARTS) * (1 - 1 / VALIDATION_PARTS)
        yield (
            f'The fitness "{options.fitness.name}" goes by real rows, so the search holds out {share:.0%} of its '
            "rows, to validate candidates and audit the winner."
        )


def _without_effect(named: frozenset[str], options: list[str], where: str) -> list[str]:
    return [f"`{option}` has no effect {where}." for option in options if option in named]

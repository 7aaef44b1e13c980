"""The model that searches: `design` finds the topology, and `fit` returns it with its weights."""

import dataclasses
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from evoframe import limits
from evoframe.api import Candidate, Context, Design, Rows, Space, Split
from evoframe.digests import digest
from evoframe.networks import Ensemble, Network
from evoframe.search.budget import MOST_WORK, Budget, Effort
from evoframe.search.evaluator import Evaluator
from evoframe.search.examples import Examples, TaughtExamples, real_examples, squared_error, taught_examples
from evoframe.search.final_fit import LAST_TRAINING, Blueprint, from_fresh_weights, on_all_rows, with_teacher
from evoframe.search.front import front_of, preferred, spread
from evoframe.search.loop import Search
from evoframe.search.options import SearchOptions
from evoframe.search.teacher import teach


class SearchModel(SearchOptions):
    def design(self, search: Rows, context: Context) -> Design:
        started, effort = time.monotonic(), self._effort(search)
        rows = _sample(search.weighted(self.class_weight), effort.sample, context)
        space, (examples, audit) = self._space(rows, effort.hidden), self._examples(rows, effort, context)
        budget = self._budget(effort, examples.rows, time.monotonic() - started)
        evaluator = Evaluator(context, examples, self.fitness, budget, self.trainings or 1, self.inherit)
        Search(self, space, evaluator, context).run(effort.top)
        if evaluator.stopped_by == "max_seconds":
            context.notify("`max_seconds` cut a search short, so another machine may give another result.")

        ranked = preferred(evaluator.candidates, self.smallest_within)
        best = ranked[: max(self.finalists, self.ensemble)]
        finalists = list(dict.fromkeys([*best, *spread(front_of(ranked))]))
        if audit is None:
            finalists = (
                self._trained_longer(finalists, evaluator) if isinstance(examples, TaughtExamples) else finalists
            )
            winners = preferred(finalists, self.smallest_within)[: self.ensemble]
        else:  # The audit must not choose among many, or its errors would be lucky too.
            finalists = [_audited(finalist, audit, evaluator) for finalist in finalists]
            chosen = finalists[: len(best)]
            winners = (sorted(chosen) if self.fitness.trusts_teacher and self.smallest_within is None else chosen)[
                : self.ensemble
            ]

        def blueprints(candidates: Sequence[Candidate]) -> list[dict[str, Any]]:
            return [Blueprint.of(candidate, evaluator.trainings[candidate.birth]).plain() for candidate in candidates]

        context.record(
            stopped_by=evaluator.stopped_by,
            effort=effort._asdict() | {"generations": evaluator.budget.generations},
            teacher_error=examples.teacher_error if isinstance(examples, TaughtExamples) else None,
            winner=_described(winners[0], ranked) if winners else None,
        )
        return {
            "winners": blueprints(winners),
            "front": blueprints(front_of(finalists)),
            "rows": digest(search.inputs, search.targets),
            "taught_on_all": isinstance(examples, TaughtExamples) and examples.real is None,
        }

    def fit(self, design: Design, train: Rows, context: Context) -> Network | Ensemble:
        rows, effort, count = train.weighted(self.class_weight), self._effort(train), len(design["winners"])
        blueprints = [Blueprint.read(plain) for plain in (*design["winners"], *design["front"])]
        blueprints = self._fitted(blueprints, design, rows, effort, context) if count else []
        for point in blueprints[count:]:
            if point.networks:
                context.offer(point.networks[0], point.error)
        winners = [winner for winner in blueprints[:count] if winner.networks]
        if not winners:
            context.notify(
                "Training diverged, so a constant prediction stands in. Lower `learning_rate`, or use a normalizer."
            )
            return rows.constant_network()
        winners[0].record_curve(context)
        return winners[0].networks[0] if self.ensemble == 1 else Ensemble(tuple(n for w in winners for n in w.networks))

    def _fitted(
        self, blueprints: list[Blueprint], design: Design, rows: Rows, effort: Effort, context: Context
    ) -> list[Blueprint]:
        """The search's weights are carried over only if it saw these very rows."""
        are_same = design["rows"] == digest(rows.inputs, rows.targets)
        distinct = list({blueprint.birth: blueprint for blueprint in blueprints}.values())
        if not (are_same and (self.teacher or self.inherit)):
            distinct = [dataclasses.replace(blueprint, networks=[]) for blueprint in distinct]
        sample, backprop, members = (
            _sample(rows, effort.sample, context),
            self._backprop(),
            self._members // self.ensemble,
        )
        restarts = [effort.restarts if place < len(design["winners"]) else 2 for place in range(len(distinct))]
        is_taught = are_same and design["taught_on_all"]
        if not is_taught and (lesson := teach(self.teacher, sample, effort.made_up, None, context)):
            examples = taught_examples(lesson, None, backprop, effort.steps, context)
            distinct, is_taught = with_teacher(distinct, examples, restarts, members), True
        if not distinct[0].networks and not is_taught:
            distinct = from_fresh_weights(distinct, rows, backprop, restarts, members, context)
        elif not is_taught or len(sample) < len(rows):
            distinct = on_all_rows(distinct, rows, backprop, context)
        fitted = {blueprint.birth: blueprint for blueprint in distinct}
        return [fitted[blueprint.birth] for blueprint in blueprints]

    def _examples(self, rows: Rows, effort: Effort, context: Context) -> tuple[Examples, Rows | None]:
        """Where real rows judge, others audit the finalists: the lowest of many errors is partly luck."""
        backprop, seconds = self._backprop(), self.max_seconds and self.max_seconds / 2
        if self.fitness.trusts_teacher and (lesson := teach(self.teacher, rows, effort.made_up, seconds, context)):
            return taught_examples(lesson, None, backprop, effort.steps, context), None
        used, audit = _one_split(rows, 6, context)
        seen = rows.take(used)
        training, held = split = _one_split(seen, 4, context)
        if len(held) and (lesson := teach(self.teacher, seen.take(training), effort.made_up, seconds, context)):
            examples: Examples = taught_examples(lesson, seen.take(held), backprop, effort.steps, context)
        else:
            examples = real_examples(seen, split, backprop, context)
        return examples, rows.take(audit) if len(audit) else None

    def _trained_longer(self, finalists: list[Candidate], evaluator: Evaluator) -> list[Candidate]:
        """As many as the budget allows."""
        room = 0 if evaluator.stopped_by == "max_seconds" else len(finalists)
        if self.max_trainings is not None:
            room = min(room, (self.max_trainings - evaluator.spent) // (self.trainings or 1))
        return [*evaluator.retrain(finalists[:room], LAST_TRAINING), *finalists[room:]]

    def _effort(self, rows: Rows) -> Effort:
        usual = Effort.suiting(rows, self.ensemble > 1)
        return usual._replace(
            generations=self.generations or usual.generations,
            restarts=self.restarts or usual.restarts,
            hidden=usual.hidden if self.hidden is None else self.hidden,
        )

    def _space(self, rows: Rows, hidden: int) -> Space:
        output = self._output(rows.classes)
        inputs, outputs = rows.inputs.shape[1], 1 if output == "logistic" else rows.targets.shape[1]
        limits.GENES.check(self.population * (hidden + outputs) * (inputs + hidden))
        start = self.learning_rate, self.weight_decay
        return Space(inputs, hidden, outputs, output, tuple(self.activations), rows.columns, rows.refines, *start)

    def _budget(self, effort: Effort, rows: int, seconds_spent: float) -> Budget:
        """For the generations. Up to a third of `max_trainings` is kept for the finalists."""
        most, each = self.max_trainings, self.trainings or 1
        if most is not None and self.teacher and self.fitness.trusts_teacher:
            most -= each * min(max(self.finalists, self.ensemble), most // each // 3)
        return Budget(
            generations=effort.generations,
            stall=self.stall,
            trainings=most,
            seconds=self.max_seconds and self.max_seconds - seconds_spent,
            work=None if self.generations else MOST_WORK / rows,
            connections=self.max_connections and self.max_connections // self._members,
        )


def _sample(rows: Rows, most: int, context: Context) -> Rows:
    """In their order, which may be that of time."""
    return rows if len(rows) <= most else rows.take(np.sort(context.rng("sample").choice(len(rows), most, False)))


def _one_split(rows: Rows, parts: int, context: Context) -> Split:
    """One part is held out, unless the rows cannot be cut."""
    return next(iter(context.splits(rows, parts)), (np.arange(len(rows)), np.arange(0)))


def _audited(finalist: Candidate, audit: Rows, evaluator: Evaluator) -> Candidate:
    error = squared_error(evaluator.trainings[finalist.birth][0].network, audit)
    return dataclasses.replace(finalist, error=error, cost=evaluator.cost(error, finalist.connections))


def _described(winner: Candidate, ranked: Sequence[Candidate]) -> dict[str, Any]:
    genome = winner.genome
    return {
        "cost": next(candidate.cost for candidate in ranked if candidate.birth == winner.birth),
        "rescored_cost": winner.cost,
        "expected_error": winner.error,
        "connections": winner.connections,
        "hidden": genome.topology.hidden,
        "learning_rate": genome.learning_rate,
        "weight_decay": genome.weight_decay,
    }

"""The model that searches: `design` finds the topology, and `fit` returns it with its weights."""

import time
from dataclasses import replace

import numpy as np

from evoframe import limits
from evoframe.api import Context, Design, Rows, Space, Split
from evoframe.digests import digest
from evoframe.networks import Ensemble, Network
from evoframe.search import final_fit, finalists
from evoframe.search.blueprint import Blueprint
from evoframe.search.budget import MOST_WORK, Budget
from evoframe.search.byte_budget import Device
from evoframe.search.candidate_training import Examples, real_examples, taught_examples
from evoframe.search.effort import Effort
from evoframe.search.evaluator import Evaluator
from evoframe.search.generations import Search
from evoframe.search.options import SearchOptions
from evoframe.search.teacher import teach

_RESTARTS_ON_THE_FRONT = 2
_DIVERGED = (
    "No network had a finite cost, so a constant prediction stands in. "
    "If training diverged, lower `learning_rate`, or use a normalizer."
)


class SearchModel(SearchOptions):
    def design(self, search: Rows, context: Context) -> Design:
        started, effort = time.monotonic(), self._effort(search)
        rows = _sample(search.weighted(self.class_weight), effort.sample, context)
        device = self._device(rows)
        space, examples = self._space(rows, effort.hidden, device), self._examples(rows, effort, context)
        budget = self._budget(effort, examples, time.monotonic() - started, device)
        thrift = effort.thrift if examples.is_judged_by_teacher else 1
        fitness = self.fitness.model_copy(update={"penalty": thrift * self.fitness.penalty})
        evaluator = Evaluator(context, examples, fitness, budget, self.trainings or 1, self.inherit)
        Search(self, space, evaluator, context).run(effort.top)
        if evaluator.stopped_by == "max_seconds":
            context.notify("`max_seconds` cut a search short, so another machine may give another result.")
        winners, front, facts = finalists.choose(self, evaluator, examples)
        blueprints = [Blueprint.of(c, evaluator.trainings[c.birth]) for c in (*winners, *front)]
        if device and facts:
            blueprints = device.finalists(winners[0], blueprints, rows, examples, context)
            best = blueprints[0]
            facts |= {"connections": best.topology.connections, "hidden": best.topology.hidden, "bits": best.bits}
            facts |= {"expected_error": best.error} if examples.audit is None else {}
        context.record(
            stopped_by=evaluator.stopped_by,
            effort=effort._asdict() | {"generations": evaluator.budget.generations},
            teacher_error=examples.teacher_error,
            winner=facts,
        )
        return {
            "blueprints": [blueprint.plain() for blueprint in blueprints],
            "winners": len(winners),
            "rows": digest(search.inputs, search.targets),
            "is_taught": examples.is_judged_by_teacher,
        }

    def fit(self, design: Design, train: Rows, context: Context) -> Network | Ensemble:
        rows, count = train.weighted(self.class_weight), design["winners"]
        blueprints = [Blueprint.read(plain) for plain in design["blueprints"]]
        distinct = list({blueprint.birth: blueprint for blueprint in blueprints}.values())
        fitted = {b.birth: b for b in (self._with_last_weights(distinct, design, rows, context) if count else [])}
        if device := self._device(rows):
            effort = self._effort(rows)
            sample = _sample(rows, effort.sample, context)
            fitted = {n: device.refitted(b, sample, self._backprop(), effort, context) for n, b in fitted.items()}
        for point in blueprints[count:] if count else []:
            for network in fitted[point.birth].networks[:1]:
                context.offer(network, point.error)
        winners = [fitted[winner.birth] for winner in blueprints[:count] if fitted[winner.birth].networks]
        if not winners:
            context.notify(_DIVERGED)
            return rows.constant_network()
        winners[0].record_curve(context)
        return winners[0].networks[0] if self.ensemble == 1 else Ensemble(tuple(n for w in winners for n in w.networks))

    def _examples(self, rows: Rows, effort: Effort, context: Context) -> Examples:
        """Where real rows judge, nothing trains on them, and others are kept back to audit the finalists."""
        backprop, seconds = self._backprop(), self.max_seconds and self.max_seconds / 2
        if self.fitness.trusts_teacher and (lesson := teach(self.teacher, rows, effort.made_up, seconds, context)):
            return taught_examples(lesson, None, backprop, effort.steps, context)
        used, audit = _one_split(rows, 6, context)
        training, held = _one_split(seen := rows.take(used), 4, context)
        if len(held) and (lesson := teach(self.teacher, seen.take(training), effort.made_up, seconds, context)):
            examples: Examples = taught_examples(lesson, seen.take(held), backprop, effort.steps, context)
        else:
            if self.teacher:
                context.notify("A search could hold no rows out to judge by, so it went without its teacher.")
            examples = real_examples(seen, (training, held), backprop, context)
        return replace(examples, audit=rows.take(audit) if len(audit) else None)

    def _with_last_weights(
        self, blueprints: list[Blueprint], design: Design, rows: Rows, context: Context
    ) -> list[Blueprint]:
        """The search's weights are carried over only if it saw these very rows."""
        effort, backprop, members = self._effort(rows), self._backprop(), self._members // self.ensemble
        are_same, sample = design["rows"] == digest(rows.inputs, rows.targets), _sample(rows, effort.sample, context)
        is_carried, is_taught = are_same and (self.teacher or self.inherit), are_same and design["is_taught"]
        if not is_carried:
            blueprints = [replace(blueprint, networks=[]) for blueprint in blueprints]
        winners = effort.restarts if self.ensemble == 1 else members
        restarts = [winners if n < design["winners"] else _RESTARTS_ON_THE_FRONT for n in range(len(blueprints))]
        if not is_taught and (lesson := teach(self.teacher, sample, effort.made_up, None, context)):
            examples = taught_examples(lesson, None, backprop, effort.steps, context)
            blueprints, is_taught = final_fit.with_teacher(blueprints, examples, restarts, members), True
        if not (is_carried or is_taught):
            return final_fit.from_fresh_weights(blueprints, rows, backprop, restarts, members, context)
        has_seen_all = is_taught and len(sample) == len(rows)
        return blueprints if has_seen_all else final_fit.on_all_rows(blueprints, rows, backprop, context)

    def _effort(self, rows: Rows) -> Effort:
        usual = Effort.suiting(rows, self.ensemble > 1, self.teacher is True)
        return usual._replace(
            generations=self.generations or usual.generations,
            restarts=self.restarts or usual.restarts,
            hidden=usual.hidden if self.hidden is None else self.hidden,
        )

    def _device(self, rows: Rows) -> Device | None:
        output = self._output(rows.classes)
        return Device.of(rows, output, self.max_bytes, self.max_connections) if self.max_bytes else None

    def _space(self, rows: Rows, hidden: int, device: Device | None) -> Space:
        output = self._output(rows.classes)
        inputs, outputs = rows.inputs.shape[1], 1 if output == "logistic" else rows.targets.shape[1]
        limits.GENES.check(self.population * (hidden + outputs) * (inputs + hidden))
        activations = tuple(given if isinstance(given, str) else given.name for given in self.activations)
        curves = tuple(given.curve() for given in self.activations if not isinstance(given, str))
        start = self.learning_rate, self.weight_decay
        return Space(inputs, hidden, outputs, output, activations, rows.columns, rows.refines, *start, curves, device)

    def _budget(self, effort: Effort, examples: Examples, seconds_spent: float, device: Device | None) -> Budget:
        """For the generations. Up to a third of `max_trainings` is kept for the finalists' last training."""
        most, each = self.max_trainings, self.trainings or 1
        if most is not None and examples.is_judged_by_teacher:
            most -= each * min(max(self.finalists, self.ensemble), most // each // 3)
        return Budget(
            generations=effort.generations,
            stall=self.stall,
            trainings=most,
            seconds=self.max_seconds and self.max_seconds - seconds_spent,
            work=None if self.generations else MOST_WORK / examples.rows,
            connections=device.cap if device else self.max_connections and self.max_connections // self._members,
        )


def _sample(rows: Rows, most: int, context: Context) -> Rows:
    """In their order, which may be that of time."""
    return rows if len(rows) <= most else rows.take(np.sort(context.rng("sample").choice(len(rows), most, False)))


def _one_split(rows: Rows, parts: int, context: Context) -> Split:
    """One part is held out, unless the rows cannot be cut."""
    return next(iter(context.splits(rows, parts)), (np.arange(len(rows)), np.arange(0)))

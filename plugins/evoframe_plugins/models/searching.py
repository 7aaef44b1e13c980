"""What the models that search for a topology share: the space, the budget, the finalists and the last training."""

from abc import abstractmethod

from pydantic import Field

from evoframe.api import (
    Context,
    Design,
    Fitness,
    Genome,
    Initializer,
    Job,
    OneOrMore,
    Problem,
    Rows,
    Space,
    UsageError,
    default,
    limits,
)
from evoframe.evolution import Budget, Judge, first_generation
from evoframe.networks import Activation, Ensemble, Network
from evoframe_plugins.models.descending import Descending, after_divergence, best_of, record_curve
from evoframe_plugins.models.finalists import (
    choose_finalists,
    choose_winners,
    describe,
    from_design,
    front_of,
    spread,
    to_design,
)

_FEWEST_SPLITS = 4


class Searching(Descending):
    default_normalizer = "bins"
    population: int = Field(24, ge=1)
    generations: int = Field(12, ge=1)
    """The first, random one included."""
    trainings: int = Field(4, ge=1, le=100)
    """Of each candidate, each from fresh weights and with other validation rows."""
    hidden: int = Field(64, ge=0)
    """The most hidden units."""
    activations: OneOrMore[Activation] = Field(["tanh", "relu"], min_length=1)
    weight_decay: float = Field(0.03, ge=0)
    initializer: Initializer = default("layered")
    fitness: Fitness = default("validation_error")
    finalists: int = Field(4, ge=1)
    """This many of the best are scored again from fresh weights, and the best of them wins."""
    smallest_within: float | None = Field(None, ge=0)
    """The smallest finalist wins whose error is at most this much above the lowest."""
    ensemble: int = Field(1, ge=1)
    """Above 1, average all the trainings of this many of the best genomes."""
    max_connections: int | None = Field(None, ge=1)
    """A hard cap, with the biases and all members of an ensemble counted."""
    max_trainings: int | None = Field(None, ge=1)
    """End the search at this many trainings, the finalists' included."""
    max_seconds: float | None = Field(None, gt=0)
    """End the search after this long. Its result then depends on the machine."""
    stall: int | None = Field(None, ge=1)
    """End the search after this many generations without a lower cost."""

    @abstractmethod
    def search(self, genomes: list[Genome], space: Space, judge: Judge, context: Context) -> None:
        """Have the judge score generations, the first being `genomes`, until it says stop."""

    @property
    def keeps_front(self) -> bool:
        return False

    @property
    def members(self) -> int:
        return 1 if self.ensemble == 1 else self.ensemble * self.trainings

    def check(self, problem: Problem) -> None:
        super().check(problem)
        limits.POPULATION.check(self.population)
        limits.HIDDEN_UNITS.check(self.hidden)
        if self.max_connections is not None and self.max_connections < (least := self.members * problem.outputs):
            raise UsageError(f"`max_connections` is {self.max_connections}, but the outputs' biases alone are {least}.")
        if self.max_trainings is not None and self.max_trainings < self.trainings:
            raise UsageError(f"`max_trainings` is {self.max_trainings}, but one candidate takes {self.trainings}.")

    def design(self, search: Rows, context: Context) -> Design:
        rows = self.weighted(search)
        space = Space(
            rows.inputs.shape[1],
            self.hidden,
            rows.targets.shape[1],
            self.output(rows),
            tuple(self.activations),
            rows.columns,
            rows.refines,
            self.learning_rate,
            self.weight_decay,
        )
        limits.GENES.check(self.population * (space.hidden + space.outputs) * (space.inputs + space.hidden))
        trainer = context.trainer(rows, context.splits(rows, max(self.trainings, _FEWEST_SPLITS))[: self.trainings])
        finalists = (
            self.finalists
            if self.max_trainings is None
            else min(self.finalists, self.max_trainings // self.trainings // 3)
        )
        budget = Budget(
            generations=self.generations,
            stall=self.stall,
            trainings=self.max_trainings and self.max_trainings - finalists * self.trainings,
            seconds=self.max_seconds,
            connections=self.max_connections and self.max_connections // self.members,
        )
        judge = Judge(context, trainer, self.fitness, self.backprop(), self.trainings, budget)
        self.search(
            first_generation(self.initializer, space, self.population, context.rng("first")), space, judge, context
        )
        ranked = judge.candidates
        chosen = choose_finalists(ranked, 0 if judge.stopped_by == "max_seconds" else finalists, self.smallest_within)
        rescored = judge.rescore(chosen, trainer, self.trainings)
        winners = choose_winners(ranked, rescored, self.ensemble, self.smallest_within)
        front = spread(front_of(ranked), self.population) if self.keeps_front else []
        context.record(stopped_by=judge.stopped_by, winner=describe(winners[0], ranked, rescored))
        if judge.stopped_by == "max_seconds":
            context.notify("`max_seconds` cut a search short, so another machine may give another result.")
        return {"winners": list(map(to_design, winners)), "front": list(map(to_design, front))}

    def fit(self, design: Design, train: Rows, context: Context) -> Network | Ensemble:
        rows = self.weighted(train)
        blueprints = [from_design(d, self.backprop()) for d in design["winners"]]
        trainer = context.trainer(rows, context.splits(rows, max(self.trainings, _FEWEST_SPLITS))[: self.trainings])
        for point in (from_design(d, self.backprop()) for d in design["front"]):
            best = best_of(trainer.train([Job(point.topology, point.backprop, range(self.trainings))])[0])
            if not best.diverged:
                context.offer(best.network, point.error)
        results = trainer.train([Job(b.topology, b.backprop, [r]) for b in blueprints for r in range(self.trainings)])
        trainings = [t for (t,) in results if not t.diverged]
        if not trainings:
            return after_divergence(rows, context)
        record_curve(best_of(trainings), context)
        return best_of(trainings).network if self.ensemble == 1 else Ensemble(tuple(t.network for t in trainings))

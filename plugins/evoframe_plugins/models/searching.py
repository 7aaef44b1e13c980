"""What the models that search for a topology share: the space, the budget, the finalists and the last training."""

from abc import abstractmethod
from typing import Any

from pydantic import Field, model_validator

from evoframe.api import (
    Context,
    Design,
    Fitness,
    Genome,
    Initializer,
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
from evoframe_plugins.fitnesses import ValidationError
from evoframe_plugins.models.descending import Descending, after_divergence, record_curve
from evoframe_plugins.models.effort import MOST_WORK, Effort, inner_splits, sampled
from evoframe_plugins.models.finalists import (
    choose_finalists,
    choose_winners,
    describe,
    from_design,
    front_of,
    spread,
    to_design,
)
from evoframe_plugins.models.refitting import most_typical, refit

_TRAININGS_IN_AN_ENSEMBLE = 4


class Searching(Descending):
    default_normalizer = "bins"
    weight_decay: float = Field(0.03, ge=0)
    lasso: float = Field(0.05, ge=0)
    label_smoothing: float = Field(0.05, ge=0, lt=1)
    averaging: float = Field(0.1, ge=0, le=1)
    patience: int = Field(10, ge=0)
    population: int = Field(14, ge=1)
    """The genomes in a generation."""
    generations: int | None = Field(None, ge=1)
    """The first, random one included. By default 8 to 16, as rows grow, or fewer if the trainings are long."""
    trainings: int | None = Field(None, ge=1, le=100)
    """Of each candidate, each from fresh weights and with other validation rows. By default 4 to 1, as rows grow."""
    hidden: int | None = Field(None, ge=0)
    """The most hidden units. By default 64; 128 from 10,000 rows; 256 for an ensemble."""
    activations: OneOrMore[Activation] = Field(["tanh", "relu"], min_length=1)
    """Those that a hidden unit may have."""
    initializer: Initializer = default("layered")
    """Makes the first generation."""
    fitness: Fitness = default("validation_error")
    """For an ensemble, the default has no penalty."""
    finalists: int = Field(4, ge=1)
    """This many of the best are scored again from fresh weights, and the best of them wins."""
    restarts: int | None = Field(None, ge=1, le=100)
    """The winner is trained this often on all its rows, and the most typical kept. By default 12 to 2, as rows grow."""
    smallest_within: float | None = Field(None, ge=0)
    """The smallest finalist wins whose error is at most this much above the lowest."""
    ensemble: int = Field(1, ge=1)
    """Above 1, average this many of the best, each trained `trainings` times (by default 4). No `restarts` then."""
    max_connections: int | None = Field(None, ge=1)
    """A hard cap, with the biases and all members of an ensemble counted."""
    max_trainings: int | None = Field(None, ge=1)
    """End the search at this many trainings, the finalists' included."""
    max_seconds: float | None = Field(None, gt=0)
    """End the search after this long. Its result then depends on the machine."""
    stall: int | None = Field(None, ge=1)
    """End the search after this many generations without a lower cost."""

    @model_validator(mode="before")
    @classmethod
    def _spare_ensembles_the_penalty(cls, given: Any) -> Any:
        """Whoever asks for an ensemble wants accuracy; `max_connections` bounds its size."""
        if isinstance(given, dict) and given.get("ensemble", 1) != 1:
            return {"fitness": ValidationError(penalty=0), **given}
        return given

    @abstractmethod
    def search(self, genomes: list[Genome], space: Space, judge: Judge, context: Context) -> None:
        """Have the judge score generations, the first being `genomes`, until it says stop."""

    @property
    def keeps_front(self) -> bool:
        return False

    def check(self, problem: Problem) -> None:
        super().check(problem)
        limits.POPULATION.check(self.population)
        limits.HIDDEN_UNITS.check(self.hidden or 0)
        if self.max_connections is not None and self.max_connections < (least := self._members * problem.outputs):
            raise UsageError(f"`max_connections` is {self.max_connections}, but the outputs' biases alone are {least}.")
        if self.max_trainings is not None and self.max_trainings < (self.trainings or 1):
            raise UsageError(f"`max_trainings` is {self.max_trainings}, but one candidate takes {self.trainings}.")

    def design(self, search: Rows, context: Context) -> Design:
        rows, effort = self.weighted(search), self._effort(search)
        space, (budget, finalists) = self._space(rows, effort.hidden), self._budget(effort, len(rows))
        splits = sampled(inner_splits(rows, effort.trainings, context), effort.sample, context.rng("sample"))
        judge = Judge(context, context.trainer(rows, splits), self.fitness, self.backprop(), effort.trainings, budget)
        genomes = first_generation(self.initializer, space, self.population, context.rng("first"))
        self.search(genomes, space, judge, context)
        if judge.stopped_by == "max_seconds":
            context.notify("`max_seconds` cut a search short, so another machine may give another result.")
            finalists = 0
        ranked = judge.candidates
        rescored = judge.rescore(choose_finalists(ranked, finalists, self.smallest_within))
        winners = choose_winners(ranked, rescored, self.ensemble, self.smallest_within)
        front = spread(front_of(ranked), self.population) if self.keeps_front else []
        context.record(
            stopped_by=judge.stopped_by, effort=effort._asdict(), winner=describe(winners[0], ranked, rescored)
        )
        return {"winners": list(map(to_design, winners)), "front": list(map(to_design, front))}

    def fit(self, design: Design, train: Rows, context: Context) -> Network | Ensemble:
        rows, effort = self.weighted(train), self._effort(train)
        winners, front = ([from_design(d, self.backprop()) for d in design[part]] for part in ("winners", "front"))
        refits = refit([*winners, *front], rows, effort.trainings, effort.restarts, context)
        for point, (_, trainings) in zip(front, refits[len(winners) :], strict=True):
            if trainings:
                context.offer(most_typical(trainings, rows), point.error)
        trainings = [training for done in refits[: len(winners)] for training in done.trainings]
        if not trainings:
            return after_divergence(rows, context)
        record_curve((refits[0].pilots or trainings)[0], context)
        return most_typical(trainings, rows) if self.ensemble == 1 else Ensemble(tuple(t.network for t in trainings))

    @property
    def _members(self) -> int:
        return 1 if self.ensemble == 1 else self.ensemble * (self.trainings or _TRAININGS_IN_AN_ENSEMBLE)

    def _effort(self, rows: Rows) -> Effort:
        usual = Effort.suiting(rows, self.ensemble > 1)
        return usual._replace(
            generations=self.generations or usual.generations,
            restarts=self._members // self.ensemble if self.ensemble > 1 else self.restarts or usual.restarts,
            hidden=usual.hidden if self.hidden is None else self.hidden,
            trainings=self.trainings or min(usual.trainings, self.max_trainings or usual.trainings),
        )

    def _space(self, rows: Rows, hidden: int) -> Space:
        inputs, outputs = rows.inputs.shape[1], rows.targets.shape[1]
        limits.GENES.check(self.population * (hidden + outputs) * (inputs + hidden))
        start = self.learning_rate, self.weight_decay
        return Space(
            inputs, hidden, outputs, self.output(rows), tuple(self.activations), rows.columns, rows.refines, *start
        )

    def _budget(self, effort: Effort, rows: int) -> tuple[Budget, int]:
        """The generations' budget and the number of finalists, who get at most a third of `max_trainings`."""
        finalists = self.finalists
        if self.max_trainings is not None:
            finalists = min(finalists, self.max_trainings // effort.trainings // 3)
        budget = Budget(
            generations=effort.generations,
            stall=self.stall,
            trainings=self.max_trainings and self.max_trainings - finalists * effort.trainings,
            seconds=self.max_seconds,
            work=None if self.generations else MOST_WORK / min(rows, effort.sample),
            connections=self.max_connections and self.max_connections // self._members,
        )
        return budget, finalists

"""Models that search for a topology."""

from evoframe.api import Context, Crossover, Genome, Mutation, OneOrMore, Selection, Space, Survival, default
from evoframe.evolution import Judge, Operators, evolve, first_generation
from evoframe_plugins.models.searching import Searching


class Evolved(Searching):
    """A genetic algorithm evolves the topology; back-propagation trains each candidate."""

    name = "evolved"
    selection: Selection = default("tournament")
    """Chooses the parents."""
    crossover: Crossover = default({"use": "unit", "rate": 0.2})
    """Makes a child of two parents."""
    mutation: OneOrMore[Mutation] = default(
        [
            {"use": "add_unit", "rate": 0.15},
            "remove_unit",
            {"use": "drop_input", "rate": 0.4},
            {"use": "prune", "rate": 0.7},
            {"use": "activation", "rate": 0.15},
            "settings",
        ]
    )
    """Applied in order."""
    survival: Survival = default("plus")
    """Chooses the next parents among parents and children."""

    @property
    def keeps_front(self) -> bool:
        return self.survival.keeps_front

    def search(self, genomes: list[Genome], space: Space, judge: Judge, context: Context) -> None:
        evolve(genomes, Operators(self.selection, self.crossover, self.mutation, self.survival), judge, context)


class RandomSearch(Searching):
    """The control for `evolved`: the same budget and first genomes, but every later generation is drawn anew."""

    name = "random_search"

    def search(self, genomes: list[Genome], space: Space, judge: Judge, context: Context) -> None:
        judge.close_generation(judge.score(genomes))
        while not judge.stopped_by:
            genomes = first_generation(self.initializer, space, len(genomes), context.rng("draw", judge.generation))
            judge.close_generation(judge.score(genomes))

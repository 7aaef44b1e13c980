"""Models that search for a topology. The search itself is `evoframe.search`."""

from evoframe.api import Strategy, default
from evoframe.search import SearchModel


class Evolved(SearchModel):
    """A genetic algorithm evolves the topology; back-propagation trains each candidate on what a teacher shows it."""

    name = "evolved"


class RandomSearch(SearchModel):
    """The control for `evolved`: the same teacher, budget and first genomes, but every generation is drawn anew."""

    name = "random_search"
    strategy: Strategy = default("random")

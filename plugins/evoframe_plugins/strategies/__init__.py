"""Strategies propose the genomes of a search."""

from evoframe.api import Strategy, hookimpl
from evoframe_plugins.strategies.genetic import Genetic, Pruning, Random
from evoframe_plugins.strategies.map_elites import MapElites
from evoframe_plugins.strategies.speciation import Speciation


@hookimpl
def evoframe_strategies() -> list[type[Strategy]]:
    return [Genetic, Speciation, MapElites, Random, Pruning]

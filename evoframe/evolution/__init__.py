"""The plain genetic algorithm in parts, for models that run a search of their own. A `Strategy` is usually simpler."""

from evoframe.evolution.judge import Judge
from evoframe.evolution.plain_algorithm import evolve
from evoframe.search.breeding import Operators, first_generation
from evoframe.search.budget import Budget
from evoframe.search.front import fronts

__all__ = ["Budget", "Judge", "Operators", "evolve", "first_generation", "fronts"]

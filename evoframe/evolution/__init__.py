"""The generation loop, and the judge that trains its genomes."""

from evoframe.evolution.judge import Budget, Judge
from evoframe.evolution.loop import Operators, evolve, first_generation
from evoframe.evolution.pareto import fronts

__all__ = ["Budget", "Judge", "Operators", "evolve", "first_generation", "fronts"]

"""The genetic algorithm, from fresh weights and with no ladder."""

from collections.abc import Sequence

from evoframe.api import Context, Genome
from evoframe.evolution.judge import Judge
from evoframe.search.breeding import STEPS, Operators, breed, survive


def evolve(genomes: Sequence[Genome], operators: Operators, judge: Judge, context: Context) -> None:
    """Breed from `genomes` until the judge's budget ends. The judge remembers every candidate."""
    size, lenient = len(genomes), not operators.survival.keeps_front  # A front would keep oversized parents for good.
    population = judge.score(genomes, lenient=lenient)
    judge.close_generation(population)
    while not judge.stopped_by:
        children = breed(operators, population, size, [context.rng(step, judge.generation) for step in STEPS])
        population = survive(operators.survival, population, judge.score(children, lenient=lenient), size)
        judge.close_generation(population)

"""Give the best candidates and the points of the front their last scores, and choose the winners."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from evoframe.api import Candidate
from evoframe.search.evaluator import Evaluator
from evoframe.search.front import front_of, preferred, spread
from evoframe.search.judges import Judge
from evoframe.search.recipe import Recipe


class Finalists(NamedTuple):
    winners: list[Candidate]  # none if every training diverged
    front: list[Candidate]
    facts: dict[str, Any] | None  # of the first winner


def choose(candidates: Sequence[Candidate], recipe: Recipe, judge: Judge, evaluator: Evaluator) -> Finalists:
    ranked = preferred(candidates, recipe.smallest_within)
    best = ranked[: recipe.finalists]
    finalists = list(dict.fromkeys([*best, *spread(front_of(ranked))]))
    room = evaluator.budget.room_for_finalists(evaluator.spent, len(finalists))
    finalists = list(map(evaluator.scored, finalists, judge.second_look(finalists, room)))
    # If an audit chose among many, its errors would be lucky too.
    winners = preferred(finalists[: len(best)] if judge.audits else finalists, recipe.smallest_within)[: recipe.winners]
    return Finalists(winners, front_of(finalists), _facts(winners[0], ranked) if winners else None)


def _facts(winner: Candidate, ranked: Sequence[Candidate]) -> dict[str, Any]:
    return {
        "id": winner.id,
        "cost": next(candidate.cost for candidate in ranked if candidate.id == winner.id),
        "rescored_cost": winner.cost,
        "expected_error": fmean(training.validation_error for training in winner.trainings),
        "connections": winner.connections,
        "hidden": winner.genome.topology.hidden,
        "learning_rate": winner.genome.learning_rate,
        "weight_decay": winner.genome.weight_decay,
    }

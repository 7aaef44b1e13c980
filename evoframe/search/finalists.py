"""Give the best candidates and the points of the front their last scores, and choose the winners."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from evoframe.api import Candidate
from evoframe.search.candidate_training import LAST_TRAINING, Examples
from evoframe.search.evaluator import Evaluator
from evoframe.search.front import front_of, preferred, spread
from evoframe.search.options import SearchOptions


class Finalists(NamedTuple):
    winners: list[Candidate]  # none if every training diverged
    front: list[Candidate]
    facts: dict[str, Any] | None  # of the first winner


def choose(options: SearchOptions, evaluator: Evaluator, examples: Examples) -> Finalists:
    ranked = preferred(evaluator.candidates, options.smallest_within)
    best = ranked[: max(options.finalists, options.ensemble)]
    finalists = rivals = list(dict.fromkeys([*best, *spread(front_of(ranked))]))
    if examples.audit is not None:
        finalists = evaluator.rescore_on(examples.audit, finalists)
        rivals = finalists[: len(best)]  # If the audit chose among many, its errors would be lucky too.
    elif examples.is_judged_by_teacher:
        room = len(finalists) if evaluator.stopped_by != "max_seconds" else 0
        if options.max_trainings is not None:
            room = min(room, (options.max_trainings - evaluator.spent) // (options.trainings or 1))
        finalists = rivals = [*evaluator.retrain(finalists[:room], LAST_TRAINING), *finalists[room:]]
    winners = preferred(rivals, options.smallest_within)[: options.ensemble]
    return Finalists(winners, front_of(finalists), _facts(winners[0], ranked, evaluator) if winners else None)


def _facts(winner: Candidate, ranked: Sequence[Candidate], evaluator: Evaluator) -> dict[str, Any]:
    return {
        "cost": next(candidate.cost for candidate in ranked if candidate.birth == winner.birth),
        "rescored_cost": winner.cost,
        "expected_error": fmean(training.validation_error for training in evaluator.trainings[winner.birth]),
        "connections": winner.genome.topology.connections,
        "hidden": winner.genome.topology.hidden,
        "learning_rate": winner.genome.learning_rate,
        "weight_decay": winner.genome.weight_decay,
    }

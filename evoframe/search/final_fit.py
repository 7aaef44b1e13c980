"""Give the topologies that a search has found their last weights."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from evoframe.api import Backprop, Candidate, Context, Design, Job, Rows, Trainer, Training
from evoframe.digests import digest
from evoframe.networks import Ensemble, Network
from evoframe.search.blueprint import Blueprint
from evoframe.search.candidate_training import LAST_TRAINING
from evoframe.search.judges import TeacherJudge
from evoframe.search.recipe import LastFit, Recipe

_PILOTS = 4
_PATIENCE = 3  # times the search's, which is short because it is spent on every candidate
_LONGER = 1.25  # than early stopping says: more rows bear more training, and averaged weights overfit slowly
_ROWS_TO_COMPARE = 2_000
_EPOCHS_ON_ALL_ROWS, _RATE_ON_ALL_ROWS = 10, 0.005
_RESTARTS_ON_THE_FRONT = 2
_DIVERGED = (
    "No network had a finite cost, so a constant prediction stands in. "
    "If training diverged, lower `learning_rate`, or use a normalizer."
)


def design_of(blueprints: Sequence[Blueprint], winners: int, kept: Sequence[Candidate], rows: Rows) -> Design:
    """The blueprints are those of the winners, and then of the front."""
    return {
        "blueprints": [blueprint.plain() for blueprint in blueprints],
        "winners": winners,
        "kept": [Blueprint.of(candidate).plain() for candidate in kept],
        "rows": digest(rows.inputs, rows.targets),
    }


def fit(design: Design, rows: Rows, recipe: Recipe, context: Context) -> Network | Ensemble:
    """The search's weights are of use only if it saw these very rows."""
    are_same, count = design["rows"] == digest(rows.inputs, rows.targets), design["winners"]
    blueprints = [Blueprint.read(plain) for plain in design["blueprints"]]
    distinct = list({blueprint.id: blueprint for blueprint in blueprints}.values())
    last_fit, sample = recipe.last_fit if are_same else "afresh", recipe.sample(rows, context)
    done = _with_last_weights(distinct, count, last_fit, rows, sample, recipe, context) if count else []
    fitted = {blueprint.id: recipe.measure.refitted(blueprint, sample, recipe.schooling, context) for blueprint in done}

    def calibrated(network: Any) -> Any:
        return loss.calibrated(network, rows) if (loss := recipe.schooling.loss) else network

    for point in blueprints[count:]:
        for network in fitted[point.id].networks[:1]:
            context.offer(calibrated(network), point.error)
    for kept in map(Blueprint.read, design["kept"] if are_same else []):
        context.keep(kept.id, kept.networks[0])
    if not (winners := [fitted[winner.id] for winner in blueprints[:count] if fitted[winner.id].networks]):
        context.notify(_DIVERGED)
        return calibrated(rows.weighted(recipe.class_weight).constant_network())
    winners[0].record_curve(context)
    networks = tuple(network for winner in winners for network in winner.networks)
    return calibrated(networks[0] if recipe.winners == 1 else _averaged(networks, recipe))


def _averaged(networks: tuple[Network, ...], recipe: Recipe) -> Network | Ensemble:
    """A mean of probabilities would not be additive, but a mean of log odds is."""
    is_additive = recipe.space.constraints and recipe.space.constraints.additive
    return Ensemble(networks).joined() if is_additive and recipe.space.output != "linear" else Ensemble(networks)


def _with_last_weights(
    blueprints: list[Blueprint], winners: int, how: LastFit, rows: Rows, sample: Rows, recipe: Recipe, context: Context
) -> list[Blueprint]:
    rows, schooling, members = rows.weighted(recipe.class_weight), recipe.schooling, recipe.members
    of_a_winner = recipe.effort.restarts if recipe.winners == 1 else members
    restarts = [of_a_winner if place < winners else _RESTARTS_ON_THE_FRONT for place in range(len(blueprints))]
    if how == "afresh":
        blueprints = [replace(blueprint, networks=[]) for blueprint in blueprints]
        if not schooling.teacher:
            return _from_fresh_weights(blueprints, rows, schooling.backprop, restarts, members, context)
    else:
        for notice in recipe.without_effect(["restarts"], "where the winner keeps its weights"):
            context.notify(notice)
    if schooling.teacher and how != "keep":
        judge = TeacherJudge.of(sample, replace(schooling, seconds=None), context)
        blueprints = _with_teacher(blueprints, judge, restarts, members)
    has_seen_all = schooling.teacher and len(sample) == len(rows)
    return blueprints if has_seen_all else _on_all_rows(blueprints, rows, schooling.backprop, context)


def _with_teacher(
    blueprints: Sequence[Blueprint], judge: TeacherJudge, restarts: Sequence[int], members: int
) -> list[Blueprint]:
    """One without weights starts several times. The `members` that come nearest to the teacher train on."""
    examples, backprop = judge.examples, judge.examples.backprop
    fresh = [
        [
            examples.timed(blueprint.job(backprop, number))
            for number in range(max(count, members))
            if not blueprint.networks
        ]
        for blueprint, count in zip(blueprints, restarts, strict=True)
    ]
    jobs = []
    for blueprint, trainings in zip(blueprints, _train(examples.trainer, fresh), strict=True):
        starts = blueprint.networks or [t.network for t in sorted(trainings, key=lambda t: t.validation_error)]
        longer = (blueprint.job(backprop, number, start) for number, start in enumerate(starts[:members]))
        jobs.append([examples.timed(job, length=LAST_TRAINING) for job in longer])
    done = [list(map(judge.judged, trainings)) for trainings in _train(examples.trainer, jobs)]
    return [blueprint.after(trainings, trainings) for blueprint, trainings in zip(blueprints, done, strict=True)]


def _on_all_rows(blueprints: Sequence[Blueprint], rows: Rows, backprop: Backprop, context: Context) -> list[Blueprint]:
    """A short, gentle training, so that the rows which the search held out or never sampled count too."""
    backprop = replace(backprop, epochs=min(backprop.epochs, _EPOCHS_ON_ALL_ROWS), annealing=True)
    gentle = [replace(b, learning_rate=min(b.learning_rate, _RATE_ON_ALL_ROWS)) for b in blueprints]
    jobs = [[b.job(backprop, number, start) for number, start in enumerate(b.networks)] for b in gentle]
    return list(map(Blueprint.after, blueprints, _train(context.trainer(rows), jobs)))


def _from_fresh_weights(
    blueprints: Sequence[Blueprint],
    rows: Rows,
    backprop: Backprop,
    restarts: Sequence[int],
    members: int,
    context: Context,
) -> list[Blueprint]:
    """With no teacher: pilots that stop early show how long to train, and then it trains that long on all the rows."""
    patient = replace(backprop, patience=_PATIENCE * backprop.patience)
    splits = context.splits(rows, _PILOTS)[: min(restarts[0], _PILOTS)] if backprop.patience else []
    jobs = [
        [b.job(patient, n) for n in range(min(count, len(splits)))]
        for b, count in zip(blueprints, restarts, strict=True)
    ]
    pilots, jobs = _train(context.trainer(rows, splits), jobs), []
    for blueprint, found, count in zip(blueprints, pilots, restarts, strict=True):
        epochs = min(backprop.epochs, ceil(_LONGER * fmean(t.epoch for t in found))) if found else backprop.epochs
        jobs.append([blueprint.job(replace(backprop, epochs=epochs), n) for n in range(max(count, members))])
    return [
        blueprint.after(_most_typical_first(trainings, rows)[:members], found or trainings)
        for blueprint, found, trainings in zip(blueprints, pilots, _train(context.trainer(rows), jobs), strict=True)
    ]


def _train(trainer: Trainer, groups: Sequence[Sequence[Job]]) -> list[list[Training]]:
    """All groups at once, so that they share the cores. Trainings that diverged are left out."""
    results = iter(trainer.train([job for group in groups for job in group]))
    return [[training for _ in group for training in next(results) if not training.diverged] for group in groups]


def _most_typical_first(trainings: Sequence[Training], rows: Rows) -> list[Training]:
    """Mainly by nearness to their mean prediction: the lowest training error alone favours overfitting."""
    if not trainings:
        return []
    sample = rows.inputs[:: ceil(len(rows) / _ROWS_TO_COMPARE)]
    outputs = np.array([training.network.predict(sample) for training in trainings], float)
    oddness = ((outputs - outputs.mean(0)) ** 2).sum(2).mean(1) + [t.training_error / 4 for t in trainings]
    return [trainings[place] for place in np.argsort(oddness, kind="stable")]

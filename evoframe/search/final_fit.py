"""Give the topologies that a search has found their last weights."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from statistics import fmean

import numpy as np

from evoframe.api import Backprop, Context, Job, Rows, Trainer, Training
from evoframe.search.blueprint import Blueprint
from evoframe.search.candidate_training import LAST_TRAINING, TaughtExamples

_PILOTS = 4
_PATIENCE = 3  # times the search's, which is short because it is spent on every candidate
_LONGER = 1.25  # than early stopping says: more rows bear more training, and averaged weights overfit slowly
_ROWS_TO_COMPARE = 2_000
_EPOCHS_ON_ALL_ROWS, _RATE_ON_ALL_ROWS = 10, 0.005


def with_teacher(
    blueprints: Sequence[Blueprint], examples: TaughtExamples, restarts: Sequence[int], members: int
) -> list[Blueprint]:
    """One without weights starts several times. The `members` that come nearest to the teacher train on."""
    backprop = examples.backprop
    fresh = [
        [
            examples.job(blueprint.job(backprop, number))
            for number in range(max(count, members))
            if not blueprint.networks
        ]
        for blueprint, count in zip(blueprints, restarts, strict=True)
    ]
    jobs = []
    for blueprint, trainings in zip(blueprints, _train(examples.trainer, fresh), strict=True):
        starts = blueprint.networks or [t.network for t in sorted(trainings, key=lambda t: t.validation_error)]
        longer = (blueprint.job(backprop, number, start) for number, start in enumerate(starts[:members]))
        jobs.append([examples.job(job, length=LAST_TRAINING) for job in longer])
    done = [list(map(examples.judged, trainings)) for trainings in _train(examples.trainer, jobs)]
    return [blueprint.after(trainings, trainings) for blueprint, trainings in zip(blueprints, done, strict=True)]


def on_all_rows(blueprints: Sequence[Blueprint], rows: Rows, backprop: Backprop, context: Context) -> list[Blueprint]:
    """A short, gentle training, so that the rows which the search held out or never sampled count too."""
    backprop = replace(backprop, epochs=min(backprop.epochs, _EPOCHS_ON_ALL_ROWS), annealing=True)
    gentle = [replace(b, learning_rate=min(b.learning_rate, _RATE_ON_ALL_ROWS)) for b in blueprints]
    jobs = [[b.job(backprop, number, start) for number, start in enumerate(b.networks)] for b in gentle]
    return list(map(Blueprint.after, blueprints, _train(context.trainer(rows), jobs)))


def from_fresh_weights(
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

"""Fit the weights of a found topology: learn how long to train, then train that long on all the rows."""

import dataclasses
from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evoframe.api import Context, Job, Rows, Split, Training
from evoframe.networks import Network
from evoframe_plugins.models.effort import inner_splits
from evoframe_plugins.models.finalists import Blueprint

_PATIENCE = 3  # times the search's, which is short because it is spent on every candidate
_LONGER = 1.25  # than early stopping says: more rows bear more training, and averaged weights overfit slowly
_ROWS_TO_COMPARE = 2_000


class Refit(NamedTuple):
    pilots: list[Training]  # stopped early, on inner splits
    trainings: list[Training]  # on all the rows


def refit(blueprints: Sequence[Blueprint], rows: Rows, pilots: int, restarts: int, context: Context) -> list[Refit]:
    """Trainings that diverged are left out."""

    def train(splits: Sequence[Split], jobs: Sequence[Job], count: int) -> list[list[Training]]:
        singly = [dataclasses.replace(job, replicates=[number]) for job in jobs for number in range(count)]
        done = [training for (training,) in context.trainer(rows, splits).train(singly)]
        return [[t for t in done[first : first + count] if not t.diverged] for first in range(0, len(done), count)]

    jobs = [
        Job(b.topology, dataclasses.replace(b.backprop, patience=_PATIENCE * b.backprop.patience)) for b in blueprints
    ]
    stopped: list[list[Training]] = [[] for _ in jobs]
    if jobs[0].backprop.patience:
        stopped = train(inner_splits(rows, pilots, context), jobs, pilots)
    whole = train((), [_as_long_as(job, found) for job, found in zip(jobs, stopped, strict=True)], restarts)
    return list(map(Refit, stopped, whole))


def most_typical(trainings: Sequence[Training], rows: Rows) -> Network:
    """Mainly the one nearest to their mean prediction: the lowest training error alone favours overfitting."""
    sample = rows.inputs[:: ceil(len(rows) / _ROWS_TO_COMPARE)]
    outputs = np.array([training.network.predict(sample) for training in trainings], float)
    oddness = ((outputs - outputs.mean(0)) ** 2).sum(2).mean(1)
    return trainings[int(np.argmin(oddness + [training.training_error / 4 for training in trainings]))].network


def _as_long_as(job: Job, pilots: Sequence[Training]) -> Job:
    if not pilots:
        return job
    epochs = min(job.backprop.epochs, ceil(_LONGER * fmean(pilot.epoch for pilot in pilots)))
    return Job(job.topology, dataclasses.replace(job.backprop, epochs=epochs))

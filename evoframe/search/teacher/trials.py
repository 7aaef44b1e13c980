"""Fit the teacher's members. Most tables need only two, so the others must first show that they help."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from evoframe.api import Rows, Split
from evoframe.search.teacher.columns import CodedRows
from evoframe.search.teacher.mixture import Fitted, Member, mixed
from evoframe.training.context import ModelContext

_ROWS_OF_A_TRIAL = 400  # held-out ones, at least
_LEAST_GAIN = 0.01  # of the mixture's error


@dataclass(frozen=True, eq=False)
class OnTrial:
    """A member that is fitted on the last splits, and on the others only if it lowers the error there."""

    member: Member

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        return self.member.fit(rows, splits, context)


def fit_members(
    members: Sequence[Member], rows: CodedRows, splits: Sequence[Split], seconds: float | None, context: ModelContext
) -> dict[Member, Fitted]:
    """Those that neither fail nor prove useless."""
    deadline = None if seconds is None else time.monotonic() + seconds

    def fit(tasks: dict[Member, Sequence[Split]], *, needs_one: bool) -> dict[Member, Fitted]:
        """Under a deadline they go one by one, so that only one can overrun it."""

        def one(member: Member) -> Fitted | None:
            context.check_stop()
            return member.fit(rows, tasks[member], context)

        if deadline is None:
            return {member: own for member, own in zip(tasks, context.overlapped(one, [*tasks]), strict=True) if own}
        found = dict[Member, Fitted]()
        for member in tasks:
            if ((needs_one and not found) or time.monotonic() < deadline) and (own := one(member)):
                found[member] = own
        return found

    first = len(splits) - ceil(_ROWS_OF_A_TRIAL * len(splits) / sum(len(held) for _, held in splits))
    on_trial = [member for member in members if isinstance(member, OnTrial) and first > 0]
    fitted = fit({member: splits[first:] if member in on_trial else splits for member in members}, needs_one=True)
    tried: dict[Member, Fitted] = {member: fitted.pop(member) for member in on_trial if member in fitted}
    helpful = _helpful(tried, [*fitted.values()], rows, splits, first) if fitted and tried else tried
    rest = fit(dict.fromkeys(helpful, splits[:first]), needs_one=not fitted)
    return fitted | {member: own.followed_by(tried[member]) for member, own in rest.items()}


def _helpful(
    tried: dict[Member, Fitted], sure: list[Fitted], rows: Rows, splits: Sequence[Split], first: int
) -> Iterator[Member]:
    """Each joins the mixture that the next must improve."""
    held = np.concatenate([part for _, part in splits[first:]])
    roots = np.sqrt(rows.weights[held], dtype=float)[:, None]

    def misses(outputs: Sequence[np.ndarray]) -> np.ndarray:
        return np.nan_to_num((np.concatenate(outputs) - rows.targets[held]) * roots, nan=1e6).clip(-1e6, 1e6).ravel()

    shares, _ = mixed([own.held for own in sure], rows, splits)
    miss = shares @ np.array([misses(own.held[first:]) for own in sure])
    for member, own in tried.items():
        change = misses(own.held) - miss
        better = miss + change * np.clip(-(miss @ change) / (change @ change + 1e-300), 0, 1)
        if better @ better < (1 - _LEAST_GAIN) * (miss @ miss):
            miss = better
            yield member

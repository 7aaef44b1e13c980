"""Is a score of a new run worse than that of an old one, by more than another seed could make it?"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, hypot, log, sqrt
from statistics import fmean
from typing import NamedTuple

from scipy.special import bdtr, stdtr

from evoframe.evaluation.jackknife import BATCHES, standard_error
from evoframe.evaluation.scores import summarise
from evoframe.evaluation.significance import corrected_t_test, holm, outcome

_LARGE = 0.1  # the share by which an error must grow for the rows to decide
_SEED_NOISE = 0.05  # the share by which another seed is taken to move one fold's error, on the same rows
_LARGE_FOR_SUITES = 0.25  # higher, as their tests have no correction
_SQUARED = ("mse", "r2")
_ROUNDING = 1e-6


class Side(NamedTuple):
    """What one run says of a score."""

    folds: list[float]  # [distinct fold]
    jackknife: Sequence[float]  # empty in clustering, for some plugins' metrics and in earlier versions' results
    rows: int  # that were tested
    beats_guessing: bool | None

    @property
    def mean(self) -> float:
        return sum(score / len(self.folds) for score in self.folds)


@dataclass(frozen=True)
class PairedScore:
    """One test score of both runs."""

    experiment: str
    model: str
    metric: str
    higher_is_better: bool
    of_classes: bool
    old: Side
    new: Side
    overlap: float | None  # None if the runs have different folds
    has_same_rows: bool

    @property
    def gain(self) -> float:
        return (self.new.mean - self.old.mean) * (1 if self.higher_is_better else -1)

    @property
    def gains(self) -> list[float]:
        """[fold] if the runs share them."""
        pairs = zip(self.old.folds, self.new.folds, strict=True)
        return [new - old if self.higher_is_better else old - new for old, new in pairs]

    @property
    def _error(self) -> float:
        """How far the better run is from a perfect score, which is 1 if higher is better, or else 0."""
        if not self.higher_is_better:
            return abs(min(self.old.mean, self.new.mean))
        best = max(self.old.mean, self.new.mean)
        return 1 - best if 0 < best <= 1 or self.metric == "r2" else abs(best)

    @property
    def _power(self) -> int:
        """A squared error is judged by its root, so that it is no touchier than `rmse`."""
        return 2 if self.metric in _SQUARED else 1

    @property
    def growth(self) -> float:
        """The logarithm of the worse run's error over the better one's."""
        loss = abs(self.gain)
        return log(1 + loss / (self._error + _ROUNDING * loss + 1e-300)) / self._power

    @property
    def is_large(self) -> bool:
        """Where little can be learnt, a model can lose it all and err only a little more."""
        better, worse = (self.new, self.old) if self.gain > 0 else (self.old, self.new)
        return self.growth > log(1 + _LARGE) or bool(better.beats_guessing and not worse.beats_guessing)

    def p_over_folds(self) -> float | None:
        if self.overlap is None:
            return None
        rows = standard_error(self.new.jackknife, self.old.jackknife)
        return corrected_t_test(self.new.folds, self.old.folds, self.overlap, rows).p

    def p_over_rows(self) -> float:
        """A few rows can carry a numeric error, so it is tested by its logarithm."""
        change = abs(self.gain) if self.of_classes else self.growth
        return float(2 * stdtr(BATCHES - 1, -change / (hypot(self._luck_of_rows(), self._luck_of_seeds()) + 1e-300)))

    def _luck_of_rows(self) -> float:
        """The standard error of the change. For a run without a jackknife, it is guessed from the number of rows."""
        jackknives, own = [], []
        for side, is_worse in ((self.old, self.gain > 0), (self.new, self.gain < 0)):
            error = self._error + is_worse * abs(self.gain)
            unit = 1 if self.of_classes else error * self._power + 1e-300
            jackknives.append(known := [value / unit for value in side.jackknife])
            own.append(standard_error(known) if known else sqrt((error if self.of_classes else 1) / side.rows))
        return standard_error(*jackknives) if all(jackknives) else hypot(*own) / (2 if self.has_same_rows else 1)

    def _luck_of_seeds(self) -> float:
        """Another seed gives another network, which errs a little more or less, or gets one more row wrong."""
        root = sqrt(min(len(self.old.folds), len(self.new.folds)))
        if not self.of_classes:  # With little noise in the target, seeds matter more, and the folds show how much.
            spread = summarise((self.new if self.gain > 0 else self.old).folds).sd or 0
            return max(_SEED_NOISE, spread / (self._error * self._power + 1e-300)) / root
        has_no_unit = self.higher_is_better or self.metric in ("log_loss", "brier")
        return hypot(_SEED_NOISE * self._error / root, has_no_unit / self.new.rows)


class Change(NamedTuple):
    score: PairedScore
    p: float | None
    outcome: str  # "better", "worse" or "undecided"; under a tolerance, "tolerated" takes the last one's place


def tested(scores: Sequence[PairedScore]) -> list[Change]:
    """The tests of each kind are one family, because any of them can close the gate."""
    over_folds, over_rows = holm([s.p_over_folds() for s in scores]), holm([s.p_over_rows() for s in scores])
    suites: dict[tuple[str, str], list[PairedScore]] = {}
    for score in scores:
        if score.overlap is not None:
            suites.setdefault((score.model, score.metric), []).append(score)
    changes = []
    for score, of_folds, of_rows in zip(scores, over_folds, over_rows, strict=True):
        of_suite = _p_over_suite(suites.get((score.model, score.metric), []), score.gain)
        p = min((p for p in (of_folds, *[of_rows, of_suite] * score.is_large) if p is not None), default=None)
        changes.append(Change(score, p, outcome(score.gain, p)))
    return changes


def _p_over_suite(suite: Sequence[PairedScore], direction: float) -> float | None:
    """A sign test over the folds of all experiments, if a model's error has moved far in this direction."""
    sign = copysign(1, direction)
    if not suite or sign * fmean(copysign(s.growth, s.gain) for s in suite) <= log(1 + _LARGE_FOR_SUITES):
        return None
    leads = [sign * lead for score in suite for lead in score.gains if lead]
    return min(1.0, 2 * float(bdtr(sum(lead < 0 for lead in leads), len(leads), 0.5)))


def within(scores: Sequence[PairedScore], tolerance: float) -> list[Change]:
    """Without a test: a score may lose this share of its old value."""

    def judged(score: PairedScore) -> str:
        if score.gain < -(tolerance + 1e-12) * abs(score.old.mean):
            return "worse"
        return "better" if score.gain > 0 else "tolerated"

    return [Change(score, None, judged(score)) for score in scores]

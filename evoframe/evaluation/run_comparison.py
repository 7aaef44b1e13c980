"""What changed between two runs, and whether a score became significantly worse."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evoframe.evaluation.scores import summarise
from evoframe.evaluation.significance import corrected_t_test, holm, once_per_fold, outcome, overlap
from evoframe.records import ExperimentRecord, FoldRecord, ResultsRecord


class Edit(NamedTuple):
    """A setting, a version or a size that differs."""

    place: str
    old: Any
    new: Any


class PairedScore(NamedTuple):
    """One test score of both runs, on the folds that they share and on which both define it."""

    experiment: str
    model: str
    metric: str
    higher_is_better: bool
    old: Sequence[float | None]  # [distinct fold]
    new: Sequence[float | None]
    overlap: float


class Change(NamedTuple):
    score: PairedScore
    old: float | None  # the mean
    new: float | None
    p: float | None
    outcome: str


@dataclass(frozen=True)
class Changes:
    edits: list[Edit]
    changed: list[Change]
    unchanged: int  # scores that are equal on every shared fold
    notices: list[str]  # what could not be compared
    broken: list[str]  # experiments that finished in the old run and failed in the new

    @property
    def worse(self) -> list[Change]:
        return [change for change in self.changed if change.outcome == "worse"]


def compare_runs(old: ResultsRecord, new: ResultsRecord) -> Changes:
    broken = [name for name in old.experiments if name in new.failures]
    notices = _unmatched("the experiment ", old.experiments, new.experiments | dict.fromkeys(broken))
    edits, scores = list(_edits("versions", old.run.versions, new.run.versions)), list[PairedScore]()
    for name in filter(new.experiments.__contains__, old.experiments):
        before, after = old.experiments[name], new.experiments[name]
        notices += _unmatched(f"{name}: the model ", before.models, after.models)
        notices += _unmatched(f"{name}: the metric ", before.higher_is_better, after.higher_is_better)
        edits += _edits(name, _facts(before, after), _facts(after, before))
        scores += _paired_scores(name, before, after, notices)
    changed = [score for score in scores if score.old != score.new]
    return Changes(edits, _judged(changed), len(scores) - len(changed), notices, broken)


def _unmatched(title: str, old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    sides = ("old", old, new), ("new", new, old)
    return [f"{title}{name} is only in the {run} run" for run, own, other in sides for name in own if name not in other]


def _facts(experiment: ExperimentRecord, other: ExperimentRecord) -> dict[str, Any]:
    """The settings and the sizes, without the models that `other` lacks."""
    settings, models = experiment.settings.get("models"), {}
    for label in filter(other.models.__contains__, experiment.models):
        size = experiment.models[label].connections
        models[label] = {"connections": size and size.mean and round(size.mean)}
        if isinstance(settings, dict) and isinstance(settings.get(label), dict):
            models[label] |= settings[label]
    return experiment.settings | {"rows": experiment.rows, "models": models}


def _edits(place: str, old: Any, new: Any) -> Iterator[Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        if old.get("use") != new.get("use"):  # Two components' options have nothing to do with each other.
            yield Edit(place, old.get("use"), new.get("use"))
        else:
            for key in old | new:
                yield from _edits(f"{place}.{key}", old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from _edits(f"{place}[{number}]", *pair)
    elif old != new:
        yield Edit(place, old, new)


def _places(folds: Sequence[FoldRecord]) -> dict[tuple[str, int], int]:
    """By digest and occurrence, because a splitter that does not shuffle gives the same folds in every repeat."""
    seen, places = Counter[str](), {}
    for place, fold in enumerate(folds):
        seen[fold.digest] += 1
        places[fold.digest, seen[fold.digest]] = place
    return places


def _paired_scores(name: str, old: ExperimentRecord, new: ExperimentRecord, notices: list[str]) -> list[PairedScore]:
    before, after = _places(old.folds), _places(new.folds)
    shared = [(place, after[fold]) for fold, place in before.items() if fold in after]
    if not shared:
        notices.append(f"{name}: the runs have no fold in common, as the rows, the seed or the splitter changed")
        return []
    if len(shared) < max(len(before), len(after)):
        notices.append(f"{name}: all but the {len(shared)} folds that are in both runs")
    scores, ratio = [], overlap([old.folds[place] for place, _ in shared])
    for label in filter(new.models.__contains__, old.models):
        for metric in filter(new.higher_is_better.__contains__, old.higher_is_better):
            was, now = old.models[label].test[metric].folds, new.models[label].test[metric].folds
            if defined := [(was[a], now[b], old.folds[a]) for a, b in shared if None not in (was[a], now[b])]:
                *sides, folds = zip(*defined, strict=True)
                olds, news = (once_per_fold(side, folds) for side in sides)
                scores.append(PairedScore(name, label, metric, new.higher_is_better[metric], olds, news, ratio))
            else:
                notices.append(f"{name}: the {metric} of {label} is not defined in both runs")
    return scores


def _judged(scores: Sequence[PairedScore]) -> list[Change]:
    """The tests are one family, because any of them can close the gate."""
    tests, changes = [corrected_t_test(score.new, score.old, score.overlap) for score in scores], []
    for score, test, p in zip(scores, tests, holm([test.p for test in tests]), strict=True):
        gain = test.mean and (test.mean if score.higher_is_better else -test.mean)
        changes.append(Change(score, summarise(score.old).mean, summarise(score.new).mean, p, outcome(gain, p)))
    return changes

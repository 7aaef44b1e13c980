"""What changed between two runs: their settings, their sizes and their scores."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from statistics import fmean
from typing import Any, NamedTuple

from evoframe.evaluation.gate import Change, PairedScore, Side, tested, within
from evoframe.evaluation.significance import once_per_fold, overlap
from evoframe.records import ExperimentRecord, FoldRecord, ResultsRecord


class Edit(NamedTuple):
    """A setting, a version or a size that differs."""

    place: str
    old: Any
    new: Any


@dataclass(frozen=True)
class Changes:
    edits: list[Edit]
    changed: list[Change]
    unchanged: int  # scores that are equal on every shared fold
    notices: list[str]  # what the old run has, and could not be compared
    added: list[str]  # what only the new run has
    broken: list[str]  # experiments that finished in the old run and failed in the new

    @property
    def worse(self) -> list[Change]:
        return [change for change in self.changed if change.outcome == "worse"]


def compare_runs(old: ResultsRecord, new: ResultsRecord, tolerance: float | None = None) -> Changes:
    broken = [name for name in old.experiments if name in new.failures]
    named: list[tuple[str, Mapping[str, object], Mapping[str, object]]] = [
        ("the experiment", old.experiments, new.experiments | dict.fromkeys(broken))
    ]
    notices: list[str] = []
    edits, scores = list(_edits("versions", old.run.versions, new.run.versions)), list[PairedScore]()
    for name in filter(new.experiments.__contains__, old.experiments):
        before, after = old.experiments[name], new.experiments[name]
        named.append((f"{name}: the model", before.models, after.models))
        named.append((f"{name}: the metric", before.higher_is_better, after.higher_is_better))
        edits += _edits(name, _facts(before, after), _facts(after, before))
        scores += _paired_scores(name, before, after, notices)
    notices += [f"{kind} {key} is only in the old run" for kind, was, now in named for key in was if key not in now]
    added = [f"{kind} {key} is only in the new run" for kind, was, now in named for key in now if key not in was]
    changed = [score for score in scores if score.old.folds != score.new.folds]
    judged = tested(changed) if tolerance is None else within(changed, tolerance)
    return Changes(edits, judged, len(scores) - len(changed), notices, added, broken)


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
    if not shared and not _is_split_anew(old, new):
        notices.append(f"{name}: the runs have no fold in common, as the rows or the splitter changed")
        return []
    if 0 < len(shared) < max(len(before), len(after)):
        notices.append(f"{name}: all but the {len(shared)} folds that are in both runs")
    ratio = overlap([old.folds[place] for place, _ in shared]) if shared else None
    has_same_rows = bool(shared) or min(_tested_rows(old, old.folds), _tested_rows(new, new.folds)) == old.rows
    scores = []
    for label in filter(new.models.__contains__, old.models):
        for metric in filter(new.higher_is_better.__contains__, old.higher_is_better):
            was, now = old.models[label].test[metric].folds, new.models[label].test[metric].folds
            if shared:
                pairs = [(a, b) for a, b in shared if None not in (was[a], now[b])]
                places = [a for a, _ in pairs], [b for _, b in pairs]
                differs = any((was[a] is None) != (now[b] is None) for a, b in shared)
            else:
                places = _defined(was), _defined(now)
                differs = any(places) and not all(places)
            if differs:
                where = " on some folds" * all(places)
                notices.append(f"{name}: the {metric} of {label} is not defined in both runs{where}")
            if all(places):
                sides = _side(old, label, metric, places[0]), _side(new, label, metric, places[1])
                kind = new.higher_is_better[metric], new.task == "classification"
                scores.append(PairedScore(name, label, metric, *kind, *sides, ratio, has_same_rows))
    return scores


def _is_split_anew(old: ExperimentRecord, new: ExperimentRecord) -> bool:
    """The same problem in other folds of the same size, as another seed gives them."""

    def problem(run: ExperimentRecord) -> tuple[object, ...]:
        splitter = run.settings.get("splitter")
        return run.task, run.targets, run.classes, run.rows, splitter.get("use") if isinstance(splitter, dict) else None

    sizes = [fmean(fold.test_rows for fold in run.folds) if run.folds else 0 for run in (old, new)]
    has_other_targets = old.digest and new.digest and old.digest != new.digest
    return problem(old) == problem(new) and isclose(*sizes, rel_tol=0.1) and not has_other_targets


def _defined(scores: Sequence[float | None]) -> list[int]:
    return [place for place, score in enumerate(scores) if score is not None]


def _tested_rows(experiment: ExperimentRecord, folds: Sequence[FoldRecord]) -> int:
    return max(1, min(experiment.rows, sum({fold.digest: fold.test_rows for fold in folds}.values())))


def _side(experiment: ExperimentRecord, label: str, metric: str, places: list[int]) -> Side:
    model, folds = experiment.models[label], [experiment.folds[place] for place in places]
    scores = once_per_fold([model.test[metric].folds[place] for place in places], folds)
    known = [score or 0.0 for score in scores]
    return Side(known, model.jackknife.get(metric, ()), _tested_rows(experiment, folds), model.verdict.beats)

"""Experiments as the report sees them: their records, their files, and the models worth drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile
from math import isclose
from pathlib import Path
from statistics import fmean, median

import numpy as np
import pandas as pd

from evoframe.api import TrainedModel
from evoframe.errors import UsageError
from evoframe.evaluation.jackknife import reach
from evoframe.records import Effects, ExperimentRecord, Period, Ranking, Summary
from evoframe.report.formatting import number
from evoframe.report.standings import Standings, over_experiments, over_folds
from evoframe.store import result_csvs
from evoframe.store.candidate_files import read_candidates
from evoframe.store.file_names import candidates_file, model_file, predictions_file
from evoframe.store.models import load
from evoframe.tables.cells.labels import plain_level
from evoframe.tables.messages import columns_named, quoted

_MOST_OVERLAID = 10


@dataclass(frozen=True)
class ExperimentView:
    name: str
    record: ExperimentRecord
    folder: Path
    _models: dict[str, TrainedModel] = field(default_factory=dict)
    _candidates: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def metric(self) -> str:
        return self.record.headline

    @property
    def is_log(self) -> bool:
        return bool(self.record.settings.get("data", {}).get("windows"))

    @property
    def row(self) -> str:
        """The word for one: those of a log's file are its samples."""
        return "window" if self.is_log else "row"

    @property
    def input(self) -> str:
        """The word for one."""
        return "feature" if self.is_log else "input column"

    @property
    def metric_with_direction(self) -> str:
        return f"{self.metric} ({'higher' if self.record.higher_is_better[self.metric] else 'lower'} is better)"

    def best(self, metric: str) -> list[str]:
        """The models that share the best mean on test rows."""
        return [label for label, gain in self.record.gains(metric).items() if isclose(gain, self._best_gains[metric])]

    def standings(self, metric: str) -> Standings:
        return self._standings[metric]

    def written(self, score: float | None, metric: str) -> str:
        """All of a metric's scores get the decimals that suit the best, so that they line up."""
        return number(score, like=self._best_gains[metric])

    @cached_property
    def ranked(self) -> list[str]:
        """Best first; those without a score last."""
        gains = self.record.gains(self.metric)
        return sorted(self.record.models, key=lambda label: (label not in gains, -gains.get(label, 0)))

    @cached_property
    def contenders(self) -> list[str]:
        """Best first, without the trailing baselines that only guess: they would squeeze the others into a corner."""

        def guesses(label: str) -> bool:
            return self.record.models[label].verdict.beats is False and label not in self.searched

        if not any(model.verdict.beats for model in self.record.models.values()):
            return self.ranked
        return list(dropwhile(guesses, reversed(self.ranked)))[::-1]

    @cached_property
    def searched(self) -> list[str]:
        """The models that have generations, best first."""
        return [label for label in self.ranked if any(search.history for search in self.record.models[label].searches)]

    @property
    def overlaid(self) -> list[str]:
        """As many contenders with a score as one plot can tell apart."""
        scored = self.record.gains(self.metric)
        return self.in_order([label for label in self.contenders if label in scored][:_MOST_OVERLAID])

    @property
    def overlaid_searches(self) -> list[str]:
        return self.in_order(self.searched[:_MOST_OVERLAID])

    def featured(self, count: int) -> list[str]:
        """The winning search and the best of the others."""
        return list(dict.fromkeys([*self.searched[:1], *self.contenders]))[:count]

    def in_order(self, labels: Sequence[str]) -> list[str]:
        """That of the experiment file."""
        return [label for label in self.record.models if label in labels]

    @cached_property
    def turns(self) -> dict[tuple[str, ...], list[int]]:
        """The folds' places by rotation and orientation, over all repeats. Empty if the splitter does not rotate."""
        turns: dict[tuple[str, ...], list[int]] = {}
        for place, fold in enumerate(self.record.folds):
            if fold.rotation is not None:
                turns.setdefault((fold.rotation, fold.orientation or ""), []).append(place)
        return turns

    @cached_property
    def periods(self) -> dict[tuple[Period, Period], list[int]]:
        """The folds' places by what they learnt from and were tested on. Empty unless they follow time."""
        periods: dict[tuple[Period, Period], list[int]] = {}
        for place, fold in enumerate(self.record.folds):
            if fold.periods:
                periods.setdefault(fold.periods, []).append(place)
        return periods

    @property
    def exposure(self) -> str | None:
        return next((column.name for column in self.record.data.columns if column.role == "exposure"), None)

    def reach_of_rows(self, label: str, metric: str) -> float:
        """Half the 95% interval of a single fold's score, or 0."""
        is_single = len({fold.digest for fold in self.record.folds}) == 1
        return reach(self.record.models[label].jackknife.get(metric, ())) if is_single else 0

    def is_mostly_zero(self, label: str) -> bool:
        """Whether a regression's one target is, as claims are."""
        actual, _ = self.actual_and_predicted(label, self.record.targets[0])
        return bool(len(self.record.targets) == 1 and actual.min() >= 0 and 2 * np.count_nonzero(actual) < len(actual))

    def predictions(self, label: str) -> pd.DataFrame:
        rows = self._predictions[self._predictions["model"] == label]
        if len(rows) != (expected := sum(fold.test_rows for fold in self.record.folds)):
            raise self._damaged(f"it has {len(rows):,} of the {expected:,} rows of {label}")
        return rows

    @cached_property
    def positive(self) -> int:
        """The place of the positive one of two classes. Earlier runs tell it only in their settings or a notice."""
        record = self.record
        if record.positive is not None:
            return record.classes.index(record.positive)
        if (asked := record.settings.get("data", {}).get("positive")) is not None:
            return int(plain_level(str(asked)).casefold() != plain_level(record.classes[0]).casefold())
        return int(not any(f"positive class is {quoted(record.classes[0])}" in text for text in record.data.notices))

    @property
    def is_weighted(self) -> bool:
        return "weight" in self._predictions

    @property
    def weight_note(self) -> str:
        return " Rows count by their weights." * self.is_weighted

    def weights(self, label: str) -> np.ndarray:
        return self._numbers(label, ["weight"])[:, 0] if self.is_weighted else np.ones(len(self.predictions(label)))

    def classes(self, label: str, column: str) -> np.ndarray:
        """[test row] the place of the class that this column of the predictions names."""
        places = pd.Index(self.record.classes).get_indexer(self._columns(label, [column])[column])
        if places.min() < 0:
            raise self._damaged("it names a class that the table does not have")
        return places

    def confusion(self, label: str, weights: np.ndarray | None = None) -> np.ndarray:
        """[actual, predicted] the number of test rows, or the sum of their `weights`."""
        count = len(self.record.classes)
        cells = self.classes(label, "actual") * count + self.classes(label, "prediction")
        return np.bincount(cells, weights, count**2).reshape(count, count)

    def probabilities(self, label: str) -> np.ndarray:
        return self._numbers(label, [f"probability_{name}" for name in self.record.classes])

    def actual_and_predicted(self, label: str, target: str) -> np.ndarray:
        """[2, test row] in regression."""
        suffix = f"_{target}" if len(self.record.targets) > 1 else ""
        return self._numbers(label, [f"actual{suffix}", f"prediction{suffix}"]).T

    def _columns(self, label: str, names: list[str]) -> pd.DataFrame:
        if lacking := [name for name in names if name not in self._predictions]:
            raise self._damaged(f"it lacks the {columns_named(lacking)}")
        return self.predictions(label)[names]

    def _numbers(self, label: str, names: list[str]) -> np.ndarray:
        numbers = self._columns(label, names).apply(pd.to_numeric, errors="coerce").to_numpy(float)
        if not np.isfinite(numbers).all():
            raise self._damaged("a number is missing")
        return numbers

    def _damaged(self, why: object) -> UsageError:
        return UsageError(f"{self.folder / predictions_file(self.name)} is damaged: {why}")

    def model(self, label: str) -> TrainedModel | None:
        """The final one, if it was saved."""
        final = self.record.models[label].final
        if final and final.file and label not in self._models:
            self._models[label] = load(self.folder / model_file(self.name, label))
        return self._models.get(label)

    def effects(self, label: str) -> Effects | None:
        final = self.record.models[label].final
        return final.effects if final else None

    def shown_search(self, label: str) -> tuple[str, str]:
        """The one that stands for a model's searches: its name, and its name in a caption."""
        model = self.record.models[label]
        if model.final and model.final.fold:
            name = next(name for name, search in model.named_searches.items() if model.final.fold in search.folds)
            return name, "The saved model's search"
        return ("final", "The search on all rows") if model.final else ("1", "The first search")

    def candidates(self, label: str, search: str | None = None) -> pd.DataFrame:
        """Of a model that has some on record."""
        if label not in self._candidates:
            file = self.folder / candidates_file(self.name, label)
            self._candidates[label] = read_candidates(file, self.record.models[label])
        frame = self._candidates[label]
        return frame if search is None else frame[frame["search"] == search]

    @cached_property
    def _standings(self) -> dict[str, Standings]:
        return {metric: over_folds(self.record, metric) for metric in self.record.higher_is_better}

    @cached_property
    def _best_gains(self) -> dict[str, float]:
        return {metric: max(self.record.gains(metric).values(), default=0) for metric in self.record.higher_is_better}

    @cached_property
    def _predictions(self) -> pd.DataFrame:
        file = self.folder / predictions_file(self.name)
        try:
            rows = result_csvs.predictions(file, self.record)
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}") from None
        except ValueError as error:
            raise self._damaged(error) from None
        if not {"model", "row"} <= set(rows):
            raise self._damaged("it lacks its header")
        return rows


@dataclass(frozen=True)
class Study:
    """Several experiments that share models."""

    ranking: Ranking
    experiments: list[ExperimentView]

    @cached_property
    def standings(self) -> Standings:
        return over_experiments(self.ranking, {experiment.name: experiment.record for experiment in self.experiments})

    def size(self, label: str) -> float | None:
        """The median over the experiments of its mean number of connections."""
        sizes = [size for experiment in self.experiments if (size := experiment.record.models[label].size) is not None]
        return median(sizes) if sizes else None


def mean_at(summary: Summary, places: list[int]) -> float | None:
    scores = [score for place in places if (score := summary.folds[place]) is not None]
    return fmean(scores) if scores else None

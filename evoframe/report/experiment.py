"""One experiment as the report sees it: its record, its files, and the models worth drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from math import isclose
from pathlib import Path
from statistics import fmean

import pandas as pd

from evoframe.api import TrainedModel
from evoframe.errors import UsageError
from evoframe.evaluation.standings import Standings, over_folds
from evoframe.records import ExperimentRecord, Summary
from evoframe.report.wording import number
from evoframe.store import tables
from evoframe.store.folder import model_file, predictions_file
from evoframe.store.models import load

_MOST_OVERLAID = 10


@dataclass(frozen=True)
class Experiment:
    name: str
    record: ExperimentRecord
    folder: Path

    @property
    def metric(self) -> str:
        return self.record.headline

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
            verdict = self.record.models[label].verdict
            return False in (verdict.beats_majority, verdict.beats_mean) and label not in self.searched

        if not any(model.verdict.beats_majority or model.verdict.beats_mean for model in self.record.models.values()):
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

    def predictions(self, label: str) -> pd.DataFrame:
        rows = self._predictions[self._predictions["model"] == label]
        if len(rows) != (expected := sum(fold.test_rows for fold in self.record.folds)):
            raise self.damaged_predictions(f"it has {len(rows):,} of the {expected:,} rows of {label}")
        return rows

    def damaged_predictions(self, why: object) -> UsageError:
        return UsageError(f"{self.folder / predictions_file(self.name)} is damaged: {why}")

    def model(self, label: str) -> TrainedModel | None:
        """The final one, if it was saved."""
        final = self.record.models[label].final
        return load(self.folder / model_file(self.name, label)) if final and final.file else None

    @cached_property
    def _standings(self) -> dict[str, Standings]:
        return {metric: over_folds(self.record, metric) for metric in self.record.higher_is_better}

    @cached_property
    def _best_gains(self) -> dict[str, float]:
        return {metric: max(self.record.gains(metric).values(), default=0) for metric in self.record.higher_is_better}

    @cached_property
    def _predictions(self) -> pd.DataFrame:
        file, targets = self.folder / predictions_file(self.name), self.record.targets
        columns = [name for target in targets for name in actual_and_predicted(target, targets)]
        try:
            return tables.predictions(file, self.record, ["model", "row", *columns])
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}") from None
        except ValueError as error:
            raise self.damaged_predictions(error) from None


def actual_and_predicted(target: str, targets: list[str]) -> tuple[str, str]:
    suffix = f"_{target}" if len(targets) > 1 else ""
    return f"actual{suffix}", f"prediction{suffix}"


def mean_at(summary: Summary, places: list[int]) -> float | None:
    scores = [score for place in places if (score := summary.folds[place]) is not None]
    return fmean(scores) if scores else None

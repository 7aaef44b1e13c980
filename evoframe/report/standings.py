"""How models stand against each other, over the folds of one experiment or over several experiments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from evoframe.evaluation.rank_tests import rank_tests, relative
from evoframe.evaluation.significance import compare_models, once_per_fold
from evoframe.records import Comparison, ExperimentRecord, Ranking, RankTest

Test = Comparison | RankTest


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Standings:
    gains: pd.DataFrame  # [fold or experiment, model], higher is better
    order: list[str]  # best first
    tests: dict[frozenset[str], Test]  # of every pair
    baseline: str | None

    @cached_property
    def mean_ranks(self) -> pd.Series:
        """Where every model has a score. 1 is best."""
        return self.gains.dropna().rank(axis=1, ascending=False).mean()

    @property
    def references(self) -> list[str]:
        """The models that the others are set against: the best, and the baseline."""
        labels = dict.fromkeys([*self.order[:1], self.baseline]) if len(self.order) > 1 else {}
        return [label for label in labels if label in self.order and label is not None]

    @cached_property
    def leaders(self) -> list[str]:
        """The best, and those that a test could not tell from it. Where no test is possible, only its equals."""

        def keeps_up(label: str) -> bool:
            if self.p(label, best := self.order[0]) is None:
                return self.gains[label].equals(self.gains[best])
            return not self.differ(label, best)

        return list(filter(keeps_up, self.order))

    def p(self, label: str, against: str) -> float | None:
        test = self.tests.get(frozenset((label, against)))
        return test.p if test else None

    def differ(self, label: str, against: str) -> bool:
        return self.tests[frozenset((label, against))].outcome != "undecided"

    def tally(self, label: str, against: str) -> Tally:
        leads = self.gains[label] - self.gains[against]
        return Tally(int((leads > 0).sum()), int((leads == 0).sum()), int((leads < 0).sum()))

    def cliques(self, labels: list[str]) -> list[list[str]]:
        """The longest runs of these models in which no two differ significantly."""
        runs, end = [], 0
        for start in range(len(labels)):
            reached = end = max(end, start + 1)
            while end < len(labels) and not any(self.differ(label, labels[end]) for label in labels[start:end]):
                end += 1
            if end > reached:
                runs.append(labels[start:end])
        return runs


def over_folds(experiment: ExperimentRecord, metric: str) -> Standings:
    means, higher = experiment.gains(metric), experiment.higher_is_better[metric]
    order = sorted(means, key=means.__getitem__, reverse=True)
    scores = {label: once_per_fold(experiment.models[label].test[metric].folds, experiment.folds) for label in order}
    gains = pd.DataFrame(scores, dtype=float) * (1 if higher else -1)
    every_pair = compare_models(experiment.models, {metric: higher}, experiment.folds, list(combinations(order, 2)))
    tests = _by_pair(every_pair, (test for test in experiment.comparisons if test.metric == metric))
    return Standings(relative(gains), order, tests, experiment.settings.get("baseline"))


def over_experiments(ranking: Ranking, experiments: Mapping[str, ExperimentRecord]) -> Standings:
    records, order = [experiments[name] for name in ranking.experiments], list(ranking.mean_ranks)
    order.sort(key=ranking.mean_ranks.__getitem__)
    gains = relative(pd.DataFrame([record.gains(record.headline) for record in records], columns=order))
    every_pair = rank_tests(gains, list(combinations(order, 2)), ranking.friedman_p)
    baselines = {record.settings.get("baseline") for record in records}
    return Standings(
        gains, order, _by_pair(every_pair, ranking.tests), baselines.pop() if len(baselines) == 1 else None
    )


def _by_pair(every_pair: Iterable[Test], recorded: Iterable[Test]) -> dict[frozenset[str], Test]:
    """A run may have tested only some pairs. Its tests stand, so that a pair has one p-value wherever it is shown."""
    return {frozenset((test.model, test.against)): test for test in (*every_pair, *recorded)}

"""Several experiments that share models, as the report sees them."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

from evoframe.evaluation.standings import Standings, over_experiments
from evoframe.records import Ranking
from evoframe.report.experiment import Experiment


@dataclass(frozen=True)
class Study:
    ranking: Ranking
    experiments: list[Experiment]

    @cached_property
    def standings(self) -> Standings:
        return over_experiments(self.ranking, {experiment.name: experiment.record for experiment in self.experiments})

    def size(self, label: str) -> float | None:
        """The median over the experiments of its mean number of connections."""
        sizes = [size for experiment in self.experiments if (size := experiment.record.models[label].size) is not None]
        return median(sizes) if sizes else None

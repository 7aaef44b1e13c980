"""The kind that offers the search features of a log's windows."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from evoframe.api.component import Component
from evoframe.preparation.logs.signals import Channel
from evoframe.preparation.logs.statistics import Statistic


class Feature(Component):
    @abstractmethod
    def offer(self, channels: Sequence[Channel], length: int) -> Mapping[str, Statistic]:
        """By name, for windows of so many samples. Equal signals are computed once, whoever offers them."""

"""The kind that writes a model in another format."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from evoframe.api.component import Component
from evoframe.api.trained_model import TrainedModel


@dataclass(frozen=True)
class Export:
    files: Mapping[str, bytes] = field(repr=False)  # by name; they are written to one folder
    summary: str = ""  # shown to the user


class Exporter(Component):
    # It prints `model.lowered()`, so it can write every step, unit and link, also those of later versions.
    any_model: ClassVar[bool] = False
    # Otherwise, those that it can write, with "curve" for all that plugins add. Any other is refused.
    # If it does not say, anything beyond tanh, sigmoid and relu is exported with a warning.
    known_activations: ClassVar[tuple[str, ...] | None] = None
    reads_logs: ClassVar[bool] = False  # If not, a model of a log's windows is refused.
    only_graphs: ClassVar[bool] = False  # If so, RBF networks and maps are refused.

    @abstractmethod
    def export(self, model: TrainedModel, file_name: str) -> Export:
        """The file of this name, and any that belong beside it."""

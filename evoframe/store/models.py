"""Model files."""

import json
import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np
from pydantic import ModelWrapValidatorHandler, field_serializer, model_validator

from evoframe.api import TrainedModel
from evoframe.digests import digest
from evoframe.errors import UsageError
from evoframe.networks import Codebook
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.stored import AnyNetwork, StoredNetwork, graphs_in, stored
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.intervals import Intervals
from evoframe.preparation.steps import Stored
from evoframe.preparation.target import Target
from evoframe.store.json_files import json_bytes, read_json
from evoframe.tables.messages import some
from evoframe.tables.options import ReadOptions

FORMAT: Final = 3


class _EditedError(Exception):
    """The content does not match its checksum."""


class ModelFile(Stored):
    format: Literal[1, 2, 3]  # Each adds keys, whose defaults give the earlier meaning.
    checksum: str | None = None  # none in format 1, or after a deliberate edit
    target: Target
    reading: ReadOptions
    preparation: Preparation
    network: StoredNetwork

    @field_serializer("reading")
    def _only_what_was_set(self, reading: ReadOptions) -> dict[str, Any]:
        return reading.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def model(self) -> TrainedModel:
        return TrainedModel(self.preparation, self.network.build(), self.target, self.reading)

    @model_validator(mode="after")
    def _check_that_the_parts_fit(self) -> Self:
        network, target = self.model.network, self.target
        with np.errstate(all="ignore"):
            outputs = network.predict(np.zeros((1, len(self.preparation.names))))
        if outputs.shape != ((1,) if target.task == "clustering" else (1, target.outputs)):
            raise ValueError("the network's outputs do not suit the target")
        if isinstance(network, RoundedNetwork):
            network.integer.check_against(self.preparation, target)
        if target.exposure is not None and self.preparation.columns.get(target.exposure) != "numeric":
            raise ValueError("the exposure must be one of the numeric columns")
        if why := wrong_outputs(network, target):
            raise ValueError(why)
        if len(target.unit_labels) not in (0, len(network.vectors) if isinstance(network, Codebook) else 0):
            raise ValueError("every unit of the map needs a label")
        # JSON can spell half a character, which no other format could hold.
        json.dumps(self.model_dump(exclude={"network"}), ensure_ascii=False).encode()
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _check_the_sum(cls, content: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if (file := validate(content)).checksum is not None and file.checksum != _checksum(content):
            raise _EditedError
        return file


def _checksum(content: dict[str, Any]) -> str:
    """Of the values, and not of how a JSON tool lays them out or spells their numbers. Only columns have an order."""

    def number(text: str) -> float:
        return float(text) + 0.0  # Adding 0 turns -0.0 into 0.0.

    values = json.loads(json.dumps(content | {"checksum": None}), parse_int=number, parse_float=number)
    return digest(json.dumps([values, list(content["preparation"]["columns"])], sort_keys=True).encode())


def wrong_outputs(network: AnyNetwork, target: Target) -> str | None:
    """Why the network's kind of output cannot stand for this target, if it cannot."""
    for graph in graphs_in(network):
        topology, weights = graph.topology, graph.weights
        is_constant_shares = not topology.mask.any() and weights.min() >= 0 and weights.any()
        if target.task == "classification" and topology.output == "linear" and not is_constant_shares:
            return "a classifier's outputs must be probabilities, but they are linear"
        if target.task == "regression" and topology.output in ("softmax", "logistic"):
            return f"a regressor's outputs must be quantities, but they are {topology.output}"
    return None


def model_bytes(model: TrainedModel) -> bytes:
    network = stored(model.network)
    file = ModelFile(
        format=FORMAT, target=model.target, reading=model.reading, preparation=model.preparation, network=network
    )
    content = file.model_dump(mode="json")
    return json_bytes(content | {"checksum": _checksum(content)})


def model_in(content: str) -> TrainedModel:
    return ModelFile.model_validate(json.loads(content)).model


def with_intervals(model: TrainedModel, intervals: Intervals) -> str:
    """A model's file, now that its folds are finished."""
    return model_bytes(replace(model, target=model.target.model_copy(update=intervals._asdict()))).decode()


def load(path: str | Path) -> TrainedModel:
    """Open a model that a run has saved. It needs none of the plugins that made it."""
    path = Path(path)
    if os.path.isdir(path):  # noqa: PTH112  (unlike Path's, it does not raise for an impossible name)
        found = sorted(path.glob("models/*/*.json")) or sorted(path.glob("*.json"))
        raise UsageError(f"{path} is a folder. Name one model's file{f': {some(found)}' if found else ''}.")
    try:
        return read_json(path, ModelFile, FORMAT, "an evoframe model").model
    except _EditedError:
        raise UsageError(
            f"{path} is damaged or was edited: it does not match its checksum. "
            'Restore the file or, to accept a deliberate edit, delete its "checksum" line.'
        ) from None

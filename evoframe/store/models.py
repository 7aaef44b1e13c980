"""Model files."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np
from pydantic import field_serializer, model_validator

from evoframe.api import TrainedModel
from evoframe.data.options import ReadOptions
from evoframe.data.preparation import Preparation
from evoframe.data.steps import Stored
from evoframe.data.target import Target
from evoframe.data.wording import some
from evoframe.errors import UsageError
from evoframe.networks import Codebook
from evoframe.networks.stored import StoredNetwork, stored
from evoframe.store.formats import json_bytes, read_json

FORMAT: Final = 2


class ModelFile(Stored):
    format: Literal[1, 2]  # 2 adds the logistic output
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
        if len(target.unit_labels) not in (0, len(network.vectors) if isinstance(network, Codebook) else 0):
            raise ValueError("every unit of the map needs a label")
        # JSON can spell half a character, which no other format could hold.
        json.dumps(self.model_dump(exclude={"network"}), ensure_ascii=False).encode()
        return self


def model_bytes(model: TrainedModel) -> bytes:
    network = stored(model.network)
    file = ModelFile(
        format=FORMAT, target=model.target, reading=model.reading, preparation=model.preparation, network=network
    )
    return json_bytes(file.model_dump(mode="json"))


def load(path: str | Path) -> TrainedModel:
    """Open a model that a run has saved. It needs none of the plugins that made it."""
    path = Path(path)
    if os.path.isdir(path):  # noqa: PTH112  (unlike Path's, it does not raise for an impossible name)
        found = sorted(path.glob("models/*/*.json")) or sorted(path.glob("*.json"))
        raise UsageError(f"{path} is a folder. Name one model's file{f': {some(found)}' if found else ''}.")
    return read_json(path, ModelFile, FORMAT, "an evoframe model").model

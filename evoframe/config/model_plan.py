"""Turn one model's options into components. This needs no experiment."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evoframe.api import Encoder, Model, Normalizer, Reducer
from evoframe.api.faults import call
from evoframe.config.grid import Variant
from evoframe.config.mistakes import KeyPath, Mistakes
from evoframe.config.schema import InheritedOptions
from evoframe.evaluation.thresholds import ThresholdGoal
from evoframe.options import Options
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.preparation.target import TargetNormalizer
from evoframe.registry import Registry
from evoframe.tables.dataset import Dataset

_MOST_NUMBERS_WITH_BINS = 150  # columns. Beyond them, bins would take the room of rows.


@dataclass(frozen=True)
class ModelPlan:
    label: str
    path: KeyPath  # where it is written
    model: Model
    encoder: Encoder
    normalizer: Normalizer
    reducer: Reducer | None
    threshold: float | ThresholdGoal | None = None
    wide_normalizer: Normalizer | None = None  # takes the place of a default one, on a wide table or a log
    target_normalizer: TargetNormalizer | None = None  # "z_score" unless it is set
    floor: bool = True

    def for_table(self, dataset: Dataset) -> "ModelPlan":
        is_wide = sum(not column.has_levels for column in dataset.inputs) > _MOST_NUMBERS_WITH_BINS
        is_wide |= isinstance(dataset, LogDataset)
        return replace(self, normalizer=self.wide_normalizer) if is_wide and self.wide_normalizer else self


class Planner:
    def __init__(self, registry: Registry, mistakes: Mistakes) -> None:
        self.registry, self.mistakes = registry, mistakes

    def model(self, variant: Variant, inherited: InheritedOptions, path: KeyPath) -> ModelPlan | None:
        options = dict(variant.options)
        overrides = {key: options.pop(key) for key in InheritedOptions.model_fields if key in options}
        own = model = None
        with self.mistakes.at(*path, given=overrides, moved=variant.moved):
            own = InheritedOptions.model_validate(overrides, context=self.registry.build)
        with self.mistakes.at(*path, given=options, moved=variant.moved):
            model = self.component(Model, options)
        if path and path[-1] == options["use"] and path[-1] not in self.registry.components("model"):
            self.mistakes.add(path, 'A label of your own needs `use` beside it, as in use = "mlp".')
        if own is None or model is None:
            return None
        encoder = own.encoder or inherited.encoder or self.component(Encoder, model._usual_encoder)
        reducer = own.reducer if "reducer" in overrides else inherited.reducer
        usual = model._usual_normalizers
        if reducer and self._refines(usual[0]):  # A reducer would take a column's inputs for separate ones.
            usual = [Model.default_normalizer] * 2
        normalizer, wide = (own.normalizer or inherited.normalizer or self.component(Normalizer, one) for one in usual)
        threshold = own.threshold or inherited.threshold
        of_targets = own.target_normalizer or inherited.target_normalizer
        floor = (inherited.floor if own.floor is None else own.floor) is not False
        return ModelPlan(variant.label, path, model, encoder, normalizer, reducer, threshold, wide, of_targets, floor)

    def _refines(self, normalizer: Any) -> bool:
        return len(call(self.component(Normalizer, normalizer).normalize, np.arange(100.0))) > 1

    def component(self, base: type[Options], choice: Any) -> Any:
        return base.model_validate(choice, context=self.registry.build)

"""The keys of an experiment file."""

from typing import Any

from pydantic import Field

from evoframe.api import Encoder, Metric, Normalizer, OneOrMore, Reducer, Splitter, default
from evoframe.data.options import DataOptions
from evoframe.options import Options

DEFAULT_ENCODER = "one_hot"
DEFAULT_METRICS = {
    "classification": ["accuracy", "balanced_accuracy", "log_loss", "confusion"],
    "regression": ["rmse", "mae", "r2"],
    "clustering": ["quantization_error", "cohesion", "separation"],
}
DEFAULT_MODELS = {
    "classification": ["evolved", "majority", "linear"],
    "regression": ["evolved", "mean", "linear"],
    "clustering": ["kohonen"],
}


class FileOptions(Options):
    seed: int = 0
    plugins: OneOrMore[str] = []
    defaults: dict[str, Any] = {}
    experiments: dict[str, Any] = {}


class ColumnOptions(Options):
    encoder: Encoder | None = None
    normalizer: Normalizer | None = None


class PreparationOptions(ColumnOptions):
    """What a model may override."""

    reducer: Reducer | None = None


class ExperimentOptions(PreparationOptions):
    data: DataOptions
    splitter: Splitter = default("kfold")
    metrics: OneOrMore[Metric] = []
    repeats: int = Field(1, ge=1)
    baseline: str | None = None
    final: bool = True
    columns: dict[str, ColumnOptions] = {}
    models: dict[str, Any] = {}

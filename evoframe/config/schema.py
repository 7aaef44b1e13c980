"""The keys of an experiment file."""

from typing import Any, Literal

from pydantic import Field, field_validator

from evoframe.api import Encoder, Feature, Metric, Normalizer, OneOrMore, Reducer, Splitter, default
from evoframe.evaluation.thresholds import ThresholdGoal
from evoframe.options import Options
from evoframe.preparation.target import TargetNormalizer
from evoframe.search.options import Direction, SearchOptions
from evoframe.tables.messages import literal
from evoframe.tables.options import DataOptions

DEFAULT_FEATURES = ["sums", "extremes", "changes", "crossings", "parts", "agreement", "contrasts", "bands"]
DEFAULT_METRICS = {
    "classification": ["log_loss", "roc_auc", "accuracy", "balanced_accuracy", "confusion"],
    "regression": ["rmse", "mae", "r2"],
    "clustering": ["quantization_error", "cohesion", "separation"],
}
DEFAULT_MODELS = {
    "classification": ["evolved", "majority", "linear"],
    "regression": ["evolved", "mean", "linear"],
    "clustering": ["kohonen"],
}


class FileOptions(Options):
    title: str | None = Field(default=None, max_length=200)
    seed: int = 0
    plugins: OneOrMore[str] = []
    defaults: dict[str, Any] = {}
    experiments: dict[str, Any] = {}


class _Preparing(Options):
    encoder: Encoder | None = None
    normalizer: Normalizer | None = None


class ColumnOptions(_Preparing):
    monotone: Direction | None = None
    required: bool = False


class InheritedOptions(_Preparing):
    """What a model may override."""

    reducer: Reducer | None = None
    threshold: float | ThresholdGoal | None = None
    floor: bool | None = None  # Unless it is false, targets that are never negative give no prediction below 0.
    target_normalizer: TargetNormalizer | None = None

    @field_validator("reducer", mode="before")
    @classmethod
    def _take_none(cls, given: Any) -> Any:
        """TOML has no null with which to switch an inherited reducer off."""
        return None if given in ("none", {"use": "none"}) else given

    @field_validator("threshold", mode="before")
    @classmethod
    def _take_number_or_goal(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return ThresholdGoal.model_validate(given)
        if given is not None and not (isinstance(given, float) and 0 < given < 1):
            raise ValueError("give a probability between 0 and 1, or a goal such as { recall = 0.95 }")
        return given


class ExperimentOptions(InheritedOptions):
    data: DataOptions
    splitter: Splitter = default("kfold")  # If it is not set, a run chooses by the table.
    features: OneOrMore[Feature] = default(DEFAULT_FEATURES)  # of a log
    metrics: OneOrMore[Metric] = []
    repeats: int = Field(1, ge=1)
    baseline: str | None = None
    final: bool | Literal["tested"] = True
    segments: OneOrMore[str | int] = []
    columns: dict[str, ColumnOptions] = {}
    models: dict[str, Any] = {}

    @classmethod
    def _about_unknown(cls, key: str | int) -> str:
        if key in SearchOptions.model_fields:
            return f"this is an option of a model. Put it under one, as in `models.evolved.{key}`."
        return super()._about_unknown(key)

    @field_validator("final", mode="before")
    @classmethod
    def _take_final(cls, given: Any) -> Any:
        if not isinstance(given, bool) and given != "tested":
            raise ValueError('give true, false, or "tested" to save the very model that was tested')
        return given

    @field_validator("features", mode="before")
    @classmethod
    def _take_default(cls, given: Any) -> Any:
        listed = given if isinstance(given, list | tuple) else [given]
        return [feature for entry in listed for feature in (DEFAULT_FEATURES if entry == "default" else [entry])]

    @field_validator("data", mode="before")
    @classmethod
    def _take_data(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise ValueError(f'give a table, as in data = {{ path = {literal(given)}, target = "COLUMN" }}')
        if hasattr(given, "columns"):
            raise ValueError('give a dict, as in {"frame": frame, "target": "COLUMN"}')
        if isinstance(given, dict) and given.get("frame") is not None:
            from evoframe.frames import GivenFrame

            return given | {"frame": GivenFrame(given["frame"])}
        return given

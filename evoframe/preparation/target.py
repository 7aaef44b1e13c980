"""The two ways between a table's target and a network's outputs."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from evoframe.errors import UsageError
from evoframe.preparation.intervals import Residuals, Spreads, margins, spreads_at
from evoframe.preparation.steps import Affine, Stored, towards_one
from evoframe.tables.dataset import Dataset, Task
from evoframe.tables.table import Column

Link = Literal["identity", "log"]
TargetNormalizer = Literal["z_score", "min_max"]
_LARGEST_LOG = 700.0
_FENCE = 5  # interquartile ranges beyond the quartiles
_BENT = (
    "`class_weight` bends the probabilities: they overstate the classes that it favours. "
    "For true ones, remove it, and decide by `threshold` or by costs."
)


class Target(Stored):
    task: Task
    names: tuple[str, ...]
    classes: tuple[str, ...] = ()
    positive: str | None = None  # of two classes. Earlier formats leave it to the second
    scales: tuple[Affine, ...] = ()  # [target] from its own units to those of training, both on the link's scale
    link: Link = "identity"  # With "log", a prediction is the exponential of what its scale gives back.
    floor: float | None = None  # of every prediction and interval
    exposure: str | None = None  # the column that multiplies the predictions
    costs: tuple[tuple[float, ...], ...] | None = None  # [actual][predicted], if they steer the decision
    unit_labels: tuple[str, ...] = ()  # [unit] of a map whose table had labels
    residuals: Residuals = ()  # of a regression, on rows that its fit did not see
    spreads: Spreads = ()  # the units of the residuals
    class_weighted: bool = False  # its training favoured some classes

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.task == "classification" and len(set(self.classes)) != max(2, len(self.classes)):
            raise ValueError("classification needs two or more different classes")
        if self.positive not in (None, *self.classes):
            raise ValueError("the positive class must be one of the classes")
        if self.task == "regression" and not 0 < len(self.names) == sum(scale.scale != 0 for scale in self.scales):
            raise ValueError("regression needs a scale for each target")
        if self.task != "regression" and (self.link, self.floor, self.exposure) != ("identity", None, None):
            raise ValueError("only regression has a link, a floor or an exposure")
        if self.costs is not None and {len(self.costs), *map(len, self.costs)} != {len(self.classes)}:
            raise ValueError("costs need a row and a column for each class")
        if self.residuals and [*map(len, self.residuals)] != [len(self.residuals[0])] * len(self.scales):
            raise ValueError("every target needs the same number of residuals")
        if any(not ranked or ranked[0] < 0 or list(ranked) != sorted(ranked) for ranked in self.residuals):
            raise ValueError("residuals must rise from 0")
        if len(self.spreads) not in (0, len(self.scales)) or not all(map(_is_spread_curve, self.spreads)):
            raise ValueError("every target needs spreads above 0, at rising predictions")
        return self

    @classmethod
    def fit(
        cls,
        dataset: Dataset,
        rows: np.ndarray,
        costs: np.ndarray | None,
        link: Link | None = None,
        normalizer: TargetNormalizer | None = None,
        floor: bool = True,
    ) -> Self:
        """`link` is that of a plugin's loss. Such a loss may ignore outliers, so they do not set a z-score's scale."""
        columns = dataset.targets if dataset.task == "regression" else ()
        exposure = 1 if dataset.exposure is None else dataset.exposure.values[rows].mean()
        values = [column.values[rows] / exposure for column in columns]
        has_floor = floor and link != "log" and values and min(map(np.min, values)) >= 0
        if link == "log":
            scales = tuple(_logarithmic(column.take(rows), exposure, normalizer) for column in columns)
        elif normalizer == "min_max":
            scales = tuple(map(_from_zero_to_one, values))
        else:
            scales = tuple(map(_standardising, map(_fenced, values) if link else values))
        return cls(
            task=dataset.task,
            names=tuple(column.name for column in dataset.targets),
            classes=dataset.classes,
            positive=dataset.positive,
            scales=scales,
            link=link or "identity",
            floor=0.0 if has_floor else None,
            exposure=None if dataset.exposure is None else dataset.exposure.name,
            costs=None if costs is None else costs.tolist(),
        )

    def with_threshold(self, threshold: float, positive: str) -> Self:
        """With the costs under which `positive` is predicted from this probability up."""
        # A hair lower, since a tie would go to the first class, whichever that is.
        false_alarm = threshold * (1 - 1e-12) - 1e-300
        miss = 1 - false_alarm
        costs = ((0, miss), (false_alarm, 0)) if positive == self.classes[0] else ((0, false_alarm), (miss, 0))
        return self.model_copy(update={"costs": tuple(tuple(map(float, row)) for row in costs)})

    @property
    def outputs(self) -> int:
        return len(self.classes) if self.task == "classification" else len(self.scales)

    @property
    def caveats(self) -> list[str]:
        """For whoever gets its probabilities."""
        return [_BENT] if self.class_weighted else []

    @property
    def desired_scales(self) -> tuple[Affine, ...]:
        """[target] from its own units to those of `encode`. As 0 has no logarithm, that takes none."""
        return tuple(Affine(scale=np.exp(-s.centre)) for s in self.scales) if self.link == "log" else self.scales

    def encode(self, actual: np.ndarray) -> np.ndarray:
        """The desired outputs, float32[row, output]."""
        if self.task == "classification":
            return np.eye(self.outputs, dtype=np.float32)[actual]
        desired = np.empty((len(actual), self.outputs), np.float32)
        for place, scale in enumerate(self.desired_scales):
            desired[:, place] = scale.apply(actual[:, place])
        return desired

    def decode(self, outputs: np.ndarray, exposures: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray | None]:
        """The predictions and, for classes, their probabilities: the outputs scaled to a sum of 1."""
        if self.task == "clustering":
            return outputs, None
        outputs = outputs.astype(np.float64)
        if self.task == "regression":
            values = np.column_stack([scale.invert(outputs[:, place]) for place, scale in enumerate(self.scales)])
            values = np.exp(np.minimum(values, _LARGEST_LOG)) if self.link == "log" else values
            values = values if self.floor is None else np.maximum(values, self.floor)
            return values if exposures is None else values * exposures[:, None], None
        probabilities = outputs / outputs.sum(1, keepdims=True)
        return probabilities.argmax(1) if self.costs is None else (probabilities @ self.costs).argmin(1), probabilities

    def bounds(self, predicted: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper ends of the intervals, each [row, target]."""
        reach, floor = (
            self.margins(level) * spreads_at(self.spreads, predicted),
            0 if self.link == "log" else self.floor,
        )
        return predicted - reach if floor is None else np.maximum(predicted - reach, floor), predicted + reach

    def margins(self, level: float) -> np.ndarray:
        """[target] the spreads from a prediction to either end of its interval."""
        if self.task != "regression":
            raise UsageError(f"intervals are for regression, but the model is for {self.task}.")
        return margins(self.residuals, level)


def _is_spread_curve(points: tuple[tuple[float, float], ...]) -> bool:
    return bool(points) and list(points) == sorted(points) and all(spread > 0 for _, spread in points)


def _standardising(values: np.ndarray) -> Affine:
    factor = towards_one(np.abs(values).max())
    values = values * factor
    spread = max(values.std() / factor, 1e-307) if np.ptp(values) else 1
    return Affine(centre=values.mean() / factor, scale=1 / spread)


def _from_zero_to_one(values: np.ndarray) -> Affine:
    half_range = values.max() / 2 - values.min() / 2  # The whole could overflow.
    return Affine(centre=values.min(), scale=0.5 / max(half_range, 1e-307) if half_range else 1)


def _fenced(values: np.ndarray) -> np.ndarray:
    low, high = np.quantile(values, [0.25, 0.75])
    return values.clip(low - _FENCE * (high - low), high + _FENCE * (high - low)) if high > low else values


def _logarithmic(column: Column, exposure: float, normalizer: TargetNormalizer | None) -> Affine:
    """The link has fixed the zero, so the mean or the largest value becomes 1."""
    name, values = column.name, column.values
    if values.min() < 0:
        raise UsageError(
            f'a loss with the log link predicts nothing below 0, but the target "{name}" goes down to {values.min():g}.'
        )
    return Affine(
        centre=np.log((values.max() if normalizer == "min_max" else _standardising(values).centre) / exposure or 1)
    )


def actual_values(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """[row, target] in regression; otherwise [row] its class, or -1 where it has none."""
    if dataset.task == "regression":
        return np.column_stack([column.values[rows] for column in dataset.targets])
    return np.full(len(rows), -1) if dataset.labels is None else dataset.labels[rows]

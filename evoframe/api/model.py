"""Models, and what they are given: prepared rows and a context."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np

from evoframe.api.component import Component
from evoframe.api.splitter import RowFacts
from evoframe.errors import UsageError, unknown
from evoframe.networks.backprop import Backprop, Split, Training
from evoframe.networks.network import Network
from evoframe.networks.topology import Topology, frozen
from evoframe.preparation.inputs import RawRows
from evoframe.preparation.steps import Affine
from evoframe.preparation.target import Link
from evoframe.records import CandidateRecord, Generation
from evoframe.tables.dataset import Task
from evoframe.tables.roles.row_weights import relative

Design = dict[str, Any]  # anything that JSON can hold
DEFAULT_ENCODER = {"use": "target", "max_levels": 100, "least_share": 0}  # `one_hot`, unless that would lump levels
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_ClassWeight = str | Mapping[str, float] | None  # "balanced", or weights by class


@dataclass(frozen=True)
class Problem:
    """What is known before any training, for a component to check its options against."""

    task: Task
    classes: tuple[str, ...]
    outputs: int
    rows: int  # the fewest that a model is given
    most_rows: int = 0  # those of the whole table

    def check_class_weight(self, class_weight: _ClassWeight) -> None:
        """Raise `UsageError` unless `Rows.weighted` can take it."""
        if class_weight is not None and not self.classes:
            raise UsageError(f"`class_weight` is for classification, but the task is {self.task}.")
        if isinstance(class_weight, Mapping) and (wrong := [name for name in class_weight if name not in self.classes]):
            raise UsageError("\n".join(f"`class_weight`: {unknown('class', name, self.classes)}" for name in wrong))
        if isinstance(class_weight, Mapping) and not any(class_weight.get(name, 1) for name in self.classes):
            raise UsageError("`class_weight` is 0 for every class, so there is nothing to learn.")

    def check_loss(self, loss: str | Component | None) -> None:
        """Raise `UsageError` unless it suits the task."""
        if loss == "cross_entropy" and not self.classes:
            raise UsageError('`loss` is "cross_entropy", which is for classification. The default is "squared_error".')
        if isinstance(loss, Component) and self.classes:
            raise UsageError(
                f'`loss` is "{loss.name}", which is for regression. Choices: cross_entropy, squared_error.'
            )


@dataclass(frozen=True, eq=False)
class Rows:
    """Prepared rows. Their arrays are read-only."""

    task: Task
    inputs: np.ndarray  # float32[row, input]
    targets: np.ndarray  # float32[row, output]: 1 for the row's class, or standardised values; none in clustering
    weights: np.ndarray  # [row] how much it counts
    classes: tuple[str, ...]
    names: tuple[str, ...]  # [input]
    columns: tuple[int, ...]  # [input] as in `Space`
    refines: tuple[bool, ...]
    _facts: RowFacts = field(repr=False)
    _raw: RawRows | None = field(default=None, repr=False)  # what `inputs` were computed from
    _scales: tuple[Affine, ...] = field(default=(), repr=False)  # [target] from its own units to those of `targets`
    _has_costs: bool = field(default=False, repr=False)  # whether costs decide among more than two classes
    _link: Link = field(default="identity", repr=False)  # With "log", outputs are the logarithms of `targets`.
    # [row] A row's own target is this times its entry in `targets`, and `weights` includes it.
    exposures: np.ndarray | None = None
    learnt: tuple[bool, ...] = ()  # [input] whether it was fitted to the target; if empty, none was
    _positive: str | None = field(default=None, repr=False)  # one of two classes

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def labels(self) -> np.ndarray:
        """[row] its index into `classes`."""
        return self.targets.argmax(1)

    def replace(self, **changes: Any) -> Self:
        if "inputs" in changes:
            changes.setdefault("_raw", None)
        return dataclasses.replace(self, **changes)

    def take(self, rows: np.ndarray) -> "Rows":
        """Those with these indices."""
        arrays = {name: frozen(getattr(self, name)[rows]) for name in ("inputs", "targets", "weights")}
        arrays |= {} if self.exposures is None else {"exposures": frozen(self.exposures[rows])}
        return self.replace(**arrays, _facts=self._facts.take(rows), _raw=self._raw and self._raw.take(rows))

    def weighted(self, class_weight: _ClassWeight) -> "Rows":
        """With "balanced" every class weighs the same; a dict gives weights by class. Both multiply the rows' own."""
        if class_weight is None:
            return self
        if isinstance(class_weight, str):
            weights = self.weights / np.bincount(self.labels, self.weights)[self.labels]
        else:
            by_class = np.array([class_weight.get(name, 1.0) for name in self.classes])
            # Next to nothing stands for 0, so that a split with only such rows still has a mean.
            weights = self.weights * np.maximum(by_class, 1e-18 * by_class.max())[self.labels]
        return self.replace(weights=relative(weights))

    def constant_network(self) -> Network:
        """The classes' shares, or the targets' means, whatever the inputs."""
        means = np.average(self.targets.astype(float), axis=0, weights=self.weights)
        no_weights = np.zeros((len(means), self.inputs.shape[1]))
        if self.classes:
            return Network.linear(no_weights, np.log(means.clip(np.exp(-30))), "softmax")
        return Network.linear(no_weights, np.log(means.clip(np.exp(-30))) if self._link == "log" else means, "linear")

    @property
    def _target_scales(self) -> tuple[Affine, ...]:
        return self._scales or (Affine(),) * self.targets.shape[1]

    def _in_own_units(self, targets: np.ndarray) -> np.ndarray:
        """Rounding must not turn a 0 negative."""
        scales = self._target_scales
        values = np.column_stack(
            [scale.invert(own) for scale, own in zip(scales, targets.T.astype(float), strict=True)]
        )
        return np.where(np.abs(values) < [1e-6 * abs(scale.centre) for scale in scales], 0, values)


@dataclass(frozen=True)
class Job:
    """Train a topology once for each replicate. Its number picks the fresh weights, and the split in rotation."""

    topology: Topology
    backprop: Backprop
    replicates: Sequence[int] = (0,)
    weights: np.ndarray | None = field(default=None, compare=False)  # [connection] to start from; NaN is drawn afresh
    _grid: np.ndarray | None = field(default=None, compare=False, repr=False)  # to train with rounded weights


class Trainer(Protocol):
    def train(self, jobs: Sequence[Job], deadline: float | None = None) -> list[list[Training]]:
        """Run the jobs on all cores. At `deadline`, by `time.monotonic`, those after the first give no trainings."""


class Predictor(Protocol):
    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """[row, output] like the targets (for classes, not negative), or in clustering [row] whole numbers."""


class Context(Protocol):
    """A model's access to randomness, to the cores and to the record of the run."""

    def rng(self, *purpose: str | int) -> np.random.Generator:
        """The same generator for the same seed, rows and purpose, whichever model or worker asks."""

    def splits(self, rows: Rows, count: int) -> list[Split]:
        """Training and validation rows that respect classes, groups and time as the outer folds do."""

    def trainer(self, rows: Rows, splits: Sequence[Split] = ()) -> Trainer:
        """With no splits, it trains on all the rows and validates on none."""

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """On all cores. The function must not train, and should spend its time outside Python's lock."""

    def record_generation(self, generation: Generation) -> None: ...

    def record_candidates(self, candidates: Sequence[CandidateRecord]) -> None:
        """All that a search has trained."""

    def record_curve(self, training: np.ndarray, validation: np.ndarray | None, kept: int) -> None:
        """The errors after each epoch, and the epoch whose weights were kept."""

    def record(self, **facts: Any) -> None:
        """Keep plain data with the fold's results."""

    def offer(self, predictor: Predictor, error: float) -> None:
        """A point of a front of error against size. It is scored and saved beside the model."""

    def keep(self, candidate: int, network: Network) -> None:
        """The network of the candidate with this id. It is saved beside the final model."""

    def notify(self, message: str) -> None:
        """Tell the user something that the scores do not."""

    def check_stop(self) -> None:
        """Call this in long loops: it raises if the run is being stopped."""


class Model(Component):
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    default_normalizer: ClassVar[Any] = "robust"  # for an experiment that names none
    is_constant: ClassVar[bool] = False  # A baseline that reads no column is exempt from the columns' constraints.

    @property
    def _usual_encoder(self) -> Any:
        return DEFAULT_ENCODER

    @property
    def _usual_normalizers(self) -> Sequence[Any]:
        """For most tables, and for wide ones."""
        return self.default_normalizer, self.default_normalizer

    @property
    def _loss_link(self) -> Link | None:
        """The link of its option `loss`, if that holds a plugin's."""
        return getattr(getattr(self, "loss", None), "link", None)

    def check(self, problem: Problem) -> None:
        """Raise `UsageError` if the options do not suit the table."""

    def design(self, search: Rows, context: Context) -> Design:
        """Decide all but the weights. Folds with the same search rows share one design."""
        return {}

    @abstractmethod
    def fit(self, design: Design, train: Rows, context: Context) -> Predictor:
        """Fit the weights. One of evoframe's network types is also saved, and can be exported."""

"""The direct encoding of a topology, with the weights that it has learnt."""

import copy
import dataclasses
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from evoframe.api.constraints import Constraints
from evoframe.networks.activations import ActivationCurve, curves_for
from evoframe.networks.sensitivity import Sensitivity
from evoframe.networks.signs import are_rising, cell_signs
from evoframe.networks.topology import (
    Output,
    Topology,
    checked_mask,
    feed_forward_cells,
    frozen,
    of_live_units,
    weight_cells,
    working_units,
)

_OF_THE_WIRING = {"_working", "_cells", "topology", "size", "allowed"}  # cached properties that copies can share


class Measure(Protocol):
    """Counts a topology's size otherwise than by its connections alone."""

    @property
    def input_prices(self) -> np.ndarray:
        """[input] as so many connections."""

    def size(self, topology: Topology) -> int: ...

    def without_spare_inputs(self, genome: "Genome", size: int, rng: np.random.Generator) -> "Genome":
        """Without those that must go whole for it to come down to this size."""


class Origin(NamedTuple):
    """Where a genome comes from. The search keeps this up to date."""

    parents: tuple[int, ...] = ()  # the ids of the candidates that it descends from
    operators: tuple[str, ...] = ()  # the names of those that have changed it since, in their order
    is_edited: bool = False  # whether it has a change that is not yet put down to an operator


@dataclass(frozen=True)
class Space:
    """What all the genomes of one search share."""

    inputs: int
    hidden: int
    outputs: int
    output: Output
    activations: tuple[str, ...]  # those that a hidden unit may have
    columns: tuple[int, ...]  # [input] a number for the table's column that it comes from
    refines: tuple[bool, ...]  # [input] whether it only refines another one, as a bin refines the plain value
    learning_rate: float  # where a search starts
    weight_decay: float
    curves: tuple[ActivationCurve, ...] = ()  # for the activations that are not compiled
    measure: Measure | None = field(default=None, repr=False, compare=False)  # None counts connections
    constraints: Constraints | None = None  # The search mends a genome that breaks them, before it is trained.

    @property
    def allowed(self) -> np.ndarray:
        """The cells of `connections` that keep a genome feed-forward."""
        return feed_forward_cells(self.inputs, self.hidden, self.outputs)

    @cached_property
    def required(self) -> np.ndarray:
        """The cells of `connections` that the constraints keep in every genome."""
        cells = np.zeros_like(self.allowed)
        cells[self.hidden :, self.constraints.required if self.constraints else ()] = True
        return frozen(cells)

    def empty(self) -> "Genome":
        """A genome with no connection, for an initializer to fill."""
        activations = self.activations[:1] * self.hidden
        return Genome(self, np.zeros_like(self.allowed), activations, self.learning_rate, self.weight_decay)


@dataclass(frozen=True, eq=False)
class Genome:
    """Immutable: `replace` gives a changed copy. Every unit has a bias, and dead units stay in the genome."""

    space: Space = field(repr=False)
    connections: np.ndarray  # bool[hidden + outputs, inputs + hidden]
    activations: tuple[str, ...]  # [hidden]
    learning_rate: float
    weight_decay: float
    # Like `connections`: the size of each weight when this genome, or the one it was copied from, was trained.
    strengths: np.ndarray | None = field(default=None, repr=False)
    # Like `connections`: the weights that training starts from. 0 for a new connection, and where there is none.
    weights: np.ndarray | None = field(default=None, repr=False)
    biases: np.ndarray | None = field(default=None, repr=False)  # [hidden + outputs] NaN for a unit that starts afresh
    origin: Origin = field(default=Origin(), repr=False)
    _ancestor: Sensitivity | None = field(default=None, repr=False)  # of the trained network that it descends from

    def __post_init__(self) -> None:
        shape = self.space.allowed.shape
        if np.shape(self.connections) != shape or len(self.activations) != self.space.hidden:
            raise ValueError(
                f"a genome of this search has connections of shape {shape} and {self.space.hidden} "
                f"activations, not {np.shape(self.connections)} and {len(self.activations)}"
            )
        for name in ("strengths", "weights"):
            if (values := getattr(self, name)) is not None and getattr(values, "shape", None) != shape:
                raise ValueError(f"`{name}` must be None, or an array of the shape of `connections`")
        if not (0 < self.learning_rate < np.inf and 0 <= self.weight_decay < np.inf):
            raise ValueError("the learning rate must be positive and the weight decay not negative, both finite")
        object.__setattr__(self, "learning_rate", float(self.learning_rate))
        object.__setattr__(self, "weight_decay", float(self.weight_decay))
        object.__setattr__(self, "activations", tuple(self.activations))
        object.__setattr__(self, "connections", checked_mask(self.connections, self.space.hidden))
        curves_for(self.activations, self.space.curves)
        if self.weights is not None:
            weights, biases = np.multiply(self.weights, self.connections, dtype=np.float32), np.array(self.biases, "f")
            if biases.shape != (len(weights),) or np.isinf(biases).any() or not np.isfinite(weights).all():
                raise ValueError("`weights` must be finite, and go with `biases`: one for each unit, finite or NaN")
            object.__setattr__(self, "weights", frozen(weights))
            object.__setattr__(self, "biases", frozen(biases))

    @cached_property
    def allowed(self) -> np.ndarray:
        """The cells of `connections` that keep it feed-forward, and within the constraints."""
        if (constraints := (space := self.space).constraints) is None:
            return space.allowed
        return frozen(space.allowed & constraints.addable(self.expressed(), self.rising, space.columns))

    @property
    def rising(self) -> np.ndarray:
        """bool[hidden]: the units whose activation never falls."""
        return are_rising(self.activations, self.space.curves)

    @property
    def live(self) -> np.ndarray:
        """bool[hidden]: the units on a path from an input to an output."""
        return self._working[0]

    @cached_property
    def _working(self) -> tuple[np.ndarray, int]:
        return working_units(self.connections, self.space.hidden)

    @cached_property
    def _cells(self) -> np.ndarray:
        """bool[hidden + outputs, bias + inputs + hidden]: the topology's weights, in their order."""
        return weight_cells(self.connections, self.live)

    @cached_property
    def topology(self) -> Topology:
        """The network that is trained, hashed and counted: without the dead units."""
        return of_live_units(self.connections, self.activations, self.space.output, self.space.curves, self.live)

    @cached_property
    def size(self) -> int:
        """What the search's ladder, cap and cost count: its connections, or under `max_bytes` its bytes."""
        return self._working[1] if self.space.measure is None else self.space.measure.size(self.topology)

    @cached_property
    def key(self) -> tuple[str, float, float]:
        """Equal for genomes that train alike from equal weights."""
        return self.topology.digest, self.learning_rate, self.weight_decay

    @property
    def harms(self) -> np.ndarray:
        """Like `connections`: how much the loss would rise without each one. 0 where that is not known."""
        if self._ancestor is not None:
            return self._ancestor.harms
        return np.zeros(self.connections.shape) if self.strengths is None else self.strengths.astype(float)

    @property
    def gains(self) -> np.ndarray:
        """Like `connections`: how much the loss would fall with each missing one. 0 where that is not known."""
        if self._ancestor is None:
            return np.zeros(self.connections.shape)
        if not (trends := self.space.constraints and self.space.constraints.trends):
            return self._ancestor.gains
        # A weight that would need the wrong sign gains nothing.
        return self._ancestor.gains * (cell_signs(self.expressed(), trends, self.weights) * self._ancestor.slopes <= 0)

    def expressed(self) -> np.ndarray:
        """A copy of `connections` without those of dead units."""
        return self._cells[:, 1:].copy()

    def harms_of(self, connections: np.ndarray) -> np.ndarray:
        """For the true cells of `connections`. One that has not been trained yet counts as average."""
        harms = self.harms[connections].astype(float)
        return np.where(harms > 0, harms, harms[harms > 0].mean()) if harms.any() else np.ones(len(harms))

    def replace(self, **changes: Any) -> "Genome":
        """Connections that stay keep their weights."""
        changes.setdefault("origin", self.origin._replace(is_edited=True))
        changed = dataclasses.replace(self, **changes)
        if changes.keys().isdisjoint(("space", "connections", "activations")):
            vars(changed).update((name, known) for name, known in vars(self).items() if name in _OF_THE_WIRING)
        return changed

    def made_by(self, operator: str, *sources: "Genome") -> "Genome":
        """With that operator last in its origin, unless it is just one of the genomes that the operator was given."""
        if any(self is source for source in sources):
            return self
        origins = [source.origin for source in sources or [self]]
        parents = tuple(dict.fromkeys(parent for origin in origins for parent in origin.parents))
        return self.descending_from(Origin(parents, (*origins[0].operators, operator)))

    def descending_from(self, origin: Origin) -> "Genome":
        """As `replace(origin=origin)`, but without checking the rest again."""
        object.__setattr__(same := copy.copy(self), "origin", origin)
        return same

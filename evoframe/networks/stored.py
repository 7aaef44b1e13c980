"""Networks as they stand in a model file."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from evoframe import limits
from evoframe.networks.activations import ActivationCurve
from evoframe.networks.codebook import Codebook, Lattice
from evoframe.networks.integer.network import IntegerNetwork, RoundedNetwork
from evoframe.networks.network import Ensemble, Network
from evoframe.networks.rbf import RadialLayer, RbfNetwork
from evoframe.networks.topology import Output, Topology
from evoframe.preparation.steps import Stored

AnyNetwork = Network | Ensemble | RbfNetwork | Codebook
Float32 = Annotated[float, Field(ge=-3.4e38, le=3.4e38)]


def _short(values: np.ndarray) -> list:
    """The fewest digits that give the same float32 again."""
    return values.astype(str).astype(float).tolist()


class StoredUnit(Stored):
    bias: Float32
    sources: list[int]  # rising; inputs count from 0, and the hidden units follow them
    weights: list[Float32]


class StoredCurve(Stored):
    reach: float
    heights: list[Float32]


class StoredGraph(Stored):
    kind: Literal["graph"] = "graph"
    inputs: int = Field(ge=0)
    activations: tuple[str, ...]
    output: Output
    units: list[StoredUnit]  # hidden, then outputs
    curves: dict[str, StoredCurve] = {}  # for the activations that are not compiled
    integer: IntegerNetwork | None = None  # if it was trained for integers

    @model_serializer(mode="wrap")
    def _without_null(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in serialize(self).items() if value is not None}

    @classmethod
    def of(cls, network: Network) -> Self:
        topology = network.topology
        units = [
            StoredUnit(bias=_short(row[:1])[0], sources=reads.nonzero()[0].tolist(), weights=_short(row[1:][reads]))
            for row, reads in zip(network.matrix(), topology.mask, strict=True)
        ]
        curves = {c.name: StoredCurve(reach=c.reach, heights=_short(np.array(c.heights, "f"))) for c in topology.curves}
        return cls(
            inputs=topology.inputs,
            activations=topology.activations,
            output=topology.output,
            units=units,
            curves=curves,
            integer=network.integer if isinstance(network, RoundedNetwork) else None,
        )

    def build(self) -> Network:
        hidden = len(self.activations)
        limits.INPUTS.check(self.inputs)
        limits.HIDDEN_UNITS.check(hidden)
        limits.TARGETS.check(len(self.units) - hidden)
        mask = np.zeros((len(self.units), self.inputs + hidden), bool)
        for reads, unit in zip(mask, self.units, strict=True):
            reads[[source for source in unit.sources if 0 <= source < len(reads)]] = True
            if reads.nonzero()[0].tolist() != unit.sources or len(unit.sources) != len(unit.weights):
                raise ValueError("a unit needs rising sources that exist, and a weight for each")
        weights = [weight for unit in self.units for weight in (unit.bias, *unit.weights)]
        curves = tuple(ActivationCurve(name, curve.reach, tuple(curve.heights)) for name, curve in self.curves.items())
        parts = Topology(mask, self.activations, self.output, curves), np.array(weights)
        return Network(*parts) if self.integer is None else RoundedNetwork(*parts, self.integer)


class StoredEnsemble(Stored):
    kind: Literal["ensemble"] = "ensemble"
    members: list[StoredGraph]

    def build(self) -> Ensemble:
        # A short file can describe huge connection matrices.
        limits.GENES.check(sum(len(member.units) * (member.inputs + len(member.units)) for member in self.members))
        return Ensemble(tuple(member.build() for member in self.members))


class StoredRbf(Stored):
    kind: Literal["rbf"] = "rbf"
    centres: list[list[Float32]]
    widths: list[Float32]
    head: StoredGraph

    def build(self) -> RbfNetwork:
        return RbfNetwork(RadialLayer(np.array(self.centres), np.array(self.widths)), self.head.build())


class StoredCodebook(Stored):
    kind: Literal["codebook"] = "codebook"
    vectors: list[list[Float32]]
    clusters: list[int]
    lattice: Lattice | None

    def build(self) -> Codebook:
        return Codebook(np.array(self.vectors), np.array(self.clusters), self.lattice)


StoredNetwork = Annotated[StoredGraph | StoredEnsemble | StoredRbf | StoredCodebook, Field(discriminator="kind")]


def graphs_in(network: AnyNetwork) -> tuple[Network, ...]:
    """The graph networks whose mean gives its outputs. An RBF network has one, after its centres; a map has none."""
    match network:
        case Network():
            return (network,)
        case Ensemble(members):
            return members
        case RbfNetwork(_, head):
            return (head,)
        case Codebook():
            return ()


def stored(network: AnyNetwork) -> StoredNetwork:
    match network:
        case Network():
            return StoredGraph.of(network)
        case Ensemble():
            return StoredEnsemble(members=[StoredGraph.of(member) for member in network.members])
        case RbfNetwork(layer, head):
            return StoredRbf(centres=_short(layer.centres), widths=_short(layer.widths), head=StoredGraph.of(head))
        case Codebook(vectors, clusters, lattice):
            return StoredCodebook(vectors=_short(vectors), clusters=clusters.tolist(), lattice=lattice)

"""A finalist as plain data, which passes from `design` to `fit`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evoframe.api import Backprop, Candidate, Context, Job, Training
from evoframe.networks import ActivationCurve, IntegerNetwork, Network, Topology
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.integer.program import WIDE, Bits


@dataclass(frozen=True)
class Blueprint:
    id: int  # of its candidate
    topology: Topology
    learning_rate: float
    weight_decay: float
    error: float
    networks: list[Network]  # none if it needs fresh weights, or has diverged
    curve: np.ndarray  # as `Training.curve`
    kept: int
    bits: Bits = WIDE  # of its weights, under `max_bytes`

    @classmethod
    def of(cls, candidate: Candidate) -> Self:
        genome, first = candidate.genome, candidate.trainings[0]
        settings = genome.learning_rate, genome.weight_decay
        networks = [training.network for training in candidate.trainings if not training.diverged]
        return cls(candidate.id, genome.topology, *settings, candidate.error, networks, first.curve, first.epoch)

    def plain(self) -> dict[str, Any]:
        mask = self.topology.mask
        curves = [(curve.name, curve.reach, curve.heights) for curve in self.topology.curves]
        topology = mask.shape, np.flatnonzero(mask), self.topology.activations, self.topology.output, curves
        networks = [
            (n.weights, n.integer.model_dump() if isinstance(n, RoundedNetwork) else None) for n in self.networks
        ]
        return vars(self) | {"topology": topology, "networks": networks}

    @classmethod
    def read(cls, plain: dict[str, Any]) -> Self:
        shape, cells, activations, output, curves = plain["topology"]
        mask = np.zeros(shape, bool)
        mask.flat[cells] = True
        topology = Topology(mask, activations, output, tuple(ActivationCurve(*curve) for curve in curves))
        networks = [
            RoundedNetwork(topology, weights, IntegerNetwork(**integer)) if integer else Network(topology, weights)
            for weights, integer in plain["networks"]
        ]
        return replace(cls(**plain), topology=topology, networks=networks, curve=np.array(plain["curve"], float))

    def job(self, backprop: Backprop, replicate: int, start: Network | None = None) -> Job:
        backprop = replace(backprop, learning_rate=self.learning_rate, weight_decay=self.weight_decay)
        return Job(self.topology, backprop, [replicate], None if start is None else start.weights)

    def after(self, trainings: Sequence[Training], shown: Sequence[Training] = ()) -> Self:
        """With their networks, and the curve of the first that is `shown`."""
        blueprint = replace(self, networks=[training.network for training in trainings])
        return replace(blueprint, curve=shown[0].curve, kept=shown[0].epoch) if shown else blueprint

    def record_curve(self, context: Context) -> None:
        training, validation = self.curve.T
        context.record_curve(training, None if np.isnan(validation).all() else validation, self.kept)

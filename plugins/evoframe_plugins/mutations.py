"""Mutations change a child. A genome has one shape throughout, so units are woken and silenced, not inserted."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from evoframe.api import Genome, Mutation, hookimpl


class _ByChance(Mutation):
    rate: float = Field(0.3, ge=0, le=1)
    """The chance that a genome is changed."""

    @abstractmethod
    def change(self, genome: Genome, rng: np.random.Generator) -> Genome: ...

    def mutate(self, genome: Genome, rng: np.random.Generator) -> Genome:
        return self.change(genome, rng) if rng.random() < self.rate else genome


def _some(count: int, share: float, rng: np.random.Generator) -> int:
    """From 1 to that share of `count`: in a large network, one change would be lost in the noise of training."""
    return 1 + int(rng.random() * share * count)


def _weakest(items: np.ndarray, worth: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Some of the items of least worth. The noise lets siblings try different cuts."""
    return items[np.argsort(worth * rng.lognormal(0, 0.2, len(items)))[: _some(len(items), share, rng)]]


class Flip(_ByChance):
    """Switch a few random connections on or off."""

    name = "flip"
    rate: float = Field(1.0, ge=0, le=1)
    share: float = Field(0.01, ge=0, le=1)
    """The chance of each possible connection; at least one is switched."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        connections, cells = genome.connections.copy(), np.flatnonzero(genome.allowed)
        connections.flat[rng.choice(cells, max(1, rng.binomial(len(cells), self.share)), replace=False)] ^= True
        return genome.replace(connections=connections)


class Grow(_ByChance):
    """Add the connections whose gradient promises most. On the ladder, the least useful ones then make room."""

    name = "grow"
    rate: float = Field(1.0, ge=0, le=1)
    share: float = Field(0.2, ge=0, le=1)
    """Up to this share of the connections is added; at least one."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        space, connections = genome.space, genome.expressed()
        units = np.concatenate([np.flatnonzero(genome.live), space.hidden + np.arange(space.outputs)])
        free = (genome.allowed & ~connections)[units] & np.concatenate([np.ones(space.inputs, bool), genome.live])
        gains = (genome.gains[units] + 1e-30) * np.exp(rng.standard_normal(free.shape, np.float32) / 2) * free
        count = _some(genome.topology.connections, self.share, rng)
        # The best sources for one unit are often alike, so each unit gets few.
        best = np.argsort(-gains)[:, : max(2, 2 * count // len(units))]
        rows, ranks = np.unravel_index(np.argsort(-np.take_along_axis(gains, best, 1), None)[:count], best.shape)
        connections[units[rows], best[rows, ranks]] |= free[rows, best[rows, ranks]]
        return genome.replace(connections=connections)


class AddUnit(_ByChance):
    """Wake unused units, each wired like a random live one, or from the inputs to the outputs if there is none."""

    name = "add_unit"
    share: float = Field(0.4, ge=0, le=1)
    """Up to this share of the live units is added; at least one."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        space, connections, activations = genome.space, genome.expressed(), list(genome.activations)
        live, free = np.flatnonzero(genome.live), np.flatnonzero(~genome.live).tolist()
        for _ in range(min(len(free), _some(len(live), self.share, rng))):
            if len(live):
                like = live[rng.integers(len(live))]
                unit = min(free, key=lambda other: abs(other - like))
                reads, readers = connections[like].copy(), connections[:, space.inputs + like].copy()
                activations[unit] = activations[like]
            else:
                unit = free[len(free) // 2]
                reads, readers = np.zeros_like(connections[0]), np.zeros_like(connections[:, 0])
                reads[: space.inputs] = ~np.array(space.refines, bool)
            free.remove(unit)
            connections[unit] = reads & space.allowed[unit]
            connections[:, space.inputs + unit] = readers & space.allowed[:, space.inputs + unit]
            if not connections[:, space.inputs + unit].any():
                connections[space.hidden :, space.inputs + unit] = True
        return genome.replace(connections=connections, activations=activations)


class RemoveUnit(_ByChance):
    """Silence hidden units, most likely those whose loss does least harm."""

    name = "remove_unit"
    share: float = Field(0.4, ge=0, le=1)
    """Up to this share of the live units goes; at least one."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        connections, live = genome.expressed(), np.flatnonzero(genome.live)
        worth = np.bincount(connections.nonzero()[1], genome.harms_of(connections))[genome.space.inputs + live]
        connections[:, genome.space.inputs + _weakest(live, worth, self.share, rng)] = False
        return genome.replace(connections=connections)


class DropInput(_ByChance):
    """Disconnect inputs, most likely those whose loss does least harm."""

    name = "drop_input"
    share: float = Field(0.4, ge=0, le=1)
    """Up to this share of the used inputs goes; at least one."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        connections, inputs = genome.expressed(), genome.space.inputs
        sources = connections.nonzero()[1]
        used = np.unique(sources[sources < inputs])
        worth = np.bincount(sources, genome.harms_of(connections))[used] / np.bincount(sources)[used]
        connections[:, _weakest(used, worth, self.share, rng)] = False
        return genome.replace(connections=connections)


class Prune(_ByChance):
    """Remove connections, most likely those whose loss does least harm."""

    name = "prune"
    share: float = Field(0.5, ge=0, le=1)
    """Up to this share of the connections goes; at least one."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        connections = genome.expressed()
        cells = np.flatnonzero(connections)
        connections.flat[_weakest(cells, genome.harms_of(connections), self.share, rng)] = False
        return genome.replace(connections=connections)


class ChangeActivation(_ByChance):
    """Give a random run of hidden units one of the search's `activations`."""

    name = "activation"

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        live, choices = np.flatnonzero(genome.live), genome.space.activations
        if not len(live):
            return genome
        first, last = np.sort(rng.choice(live, 2))
        others = [name for name in choices if name != genome.activations[first]] or choices
        activations = list(genome.activations)
        activations[first : last + 1] = [others[rng.integers(len(others))]] * (last + 1 - first)
        return genome.replace(activations=activations)


class ChangeSettings(_ByChance):
    """Scale the learning rate and the weight decay by random factors."""

    name = "settings"
    spread: float = Field(0.4, gt=0, le=5)
    """The standard deviation of the learning rate's logarithm; that of the weight decay's is twice as large."""

    def change(self, genome: Genome, rng: np.random.Generator) -> Genome:
        return genome.replace(
            learning_rate=float(np.clip(genome.learning_rate * rng.lognormal(0, self.spread), 1e-6, 10)),
            weight_decay=min(genome.weight_decay * rng.lognormal(0, 2 * self.spread), 10),
        )


@hookimpl
def evoframe_mutations() -> list[type[Mutation]]:
    return [Flip, Grow, AddUnit, RemoveUnit, DropInput, Prune, ChangeActivation, ChangeSettings]

"""A search under `max_bytes`: how it measures a genome, and how its finalists become networks of integers."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, Self

import numpy as np

from evoframe.api import Candidate, Context, Genome, Job, Rows, Training, UsageError
from evoframe.networks import Network, Topology
from evoframe.networks.integer import program
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.integer.quantization import Rounding
from evoframe.networks.integer.topology_meter import Meter
from evoframe.networks.integer.unit_functions import with_stand_ins
from evoframe.networks.topology import Output
from evoframe.preparation.inputs import Preparation
from evoframe.search.blueprint import Blueprint
from evoframe.search.candidate_training import Schooling, taught_examples
from evoframe.search.cuts import NOISE, cut
from evoframe.search.inheritance import first_weights
from evoframe.search.judges import Judge, TeacherJudge
from evoframe.search.teacher import Lesson
from evoframe.search.teacher.made_up_rows import make_up

_USUAL_BITS: program.Bits = 4  # The search counts with the narrowest; the winner is then cut to try wider ones.
_LEAST_KEPT = 0.45  # of the winner's connections, when it is cut to make room for wider weights
_OF_A_WINNER, _OF_A_POINT = 5, 2  # times a child's steps, for each of the two trainings
_RATE = 0.25  # times the usual one, with the rounding in place: the scales are fixed by then
_ROWS_TO_COMPARE = 1_000
_WEIGHT_OF_RAM = 0.25  # in the price of a feature, against the same share of the flash
_NOISE_OF_A_KIND = 1.0  # in the logarithm of its harm, which is a rough guess, so that siblings keep different kinds
_TOP_OF_A_LOG = 5  # times the cap: alike features hide each other's worth, so they must go over several rungs
_ROOM_TO_LEARN = 200  # bytes, for the code of bins and tanh, and a few dozen connections
_FLASH_FOR_A_BYTE_OF_RAM, _LEAST_RAM = 4, 256  # A chip with little flash has less RAM still.


def check_budget(max_bytes: int, output: Output, outputs: int) -> None:
    """Refuse one that is too small whatever the preparation."""
    meter = Meter(Preparation(columns={}, inputs=()), output, outputs, has_costs=False)
    _check_room(max_bytes, min(meter.footprint(meter.constant.topology, bits).flash for bits in meter.widths))


def _check_room(max_bytes: int, least: int) -> None:
    if max_bytes < least:
        raise UsageError(
            f"`max_bytes` is {max_bytes:,}, but a network that reads nothing takes at least {least:,} bytes. "
            f"Try {least + _ROOM_TO_LEARN:,} or more."
        )


@dataclass(frozen=True)
class Bytes:
    """A genome's size is one for each output, and one for each byte beyond those of a network that reads nothing."""

    meter: Meter
    max_bytes: int
    max_ram: int
    max_connections: int | None
    bits: program.Bits

    @classmethod
    def of(cls, rows: Rows, output: Output, max_bytes: int, max_ram: int | None, max_connections: int | None) -> Self:
        if rows._raw is None:
            raise UsageError("`max_bytes` needs the table's own columns, but a model has replaced the inputs.")
        outputs = 1 if output == "logistic" else rows.targets.shape[1]
        meter = Meter(rows._raw.preparation, output, outputs, rows._has_costs)
        max_ram = max_ram or max(_LEAST_RAM, max_bytes // _FLASH_FOR_A_BYTE_OF_RAM)
        bits = _USUAL_BITS if _USUAL_BITS in meter.widths else program.WIDE
        device = cls(meter, max_bytes, max_ram, max_connections, bits)
        _check_room(max_bytes, device._least)
        device._check_room_to_learn()
        return device

    def _check_room_to_learn(self) -> None:
        """The first feature of a log brings most of the code with it."""
        topology, what = self.meter.constant.topology, "nothing"
        if self.meter.has_features:
            (mask := topology.mask.copy())[0, self.input_prices.argmin()] = True
            topology, what = replace(topology, mask=mask), "one feature"
        limits = {"max_bytes": self.max_bytes, "max_ram": self.max_ram}
        for (option, most), least in zip(limits.items(), self.meter.footprint(topology, self.bits), strict=True):
            if least > most:
                raise UsageError(
                    f"`{option}` is {most:,}, but a network that reads {what} takes {least:,} bytes. "
                    f"Try {2 * least:,} or more."
                )

    @property
    def cap(self) -> int:
        return self.max_bytes - self._least + self.meter.outputs

    @property
    def of_genomes(self) -> Self:
        return self

    @cached_property
    def input_prices(self) -> np.ndarray:
        return self.meter.input_words(_WEIGHT_OF_RAM * self.max_bytes / self.max_ram)

    def size(self, topology: Topology) -> int:
        """One that exceeds another limit is over the cap, by as large a share."""
        flash, ram = self.meter.footprint(topology, self.bits)
        share_of_ram = ram / self.max_ram
        shares = topology.connections / (self.max_connections or np.inf), share_of_ram if share_of_ram > 1 else 0
        return max(flash - self._least + topology.outputs, ceil(round(max(shares) * self.cap, 6)))

    def without_spare_inputs(self, genome: Genome, size: int, rng: np.random.Generator) -> Genome:
        if not self.meter.has_features:
            return genome
        genome = self._within_ram(genome, size, rng)
        while genome.size > size and (smaller := self._without_a_kind(genome, size, rng)):
            genome = smaller
        return genome

    def _without_a_kind(self, genome: Genome, size: int, rng: np.random.Generator) -> Genome | None:
        """Code goes only with the last feature that needs it. So those go together, if single cuts would harm more."""
        connections, inputs, harms = genome.expressed(), genome.space.inputs, _harms(genome)
        prices = np.pad(self.input_prices, (0, genome.space.hidden)) / connections.sum(0).clip(1)
        saved = 1 + np.broadcast_to(prices, connections.shape)[connections]
        order = (worths := harms[connections] / saved).argsort()
        last = saved[order].cumsum().searchsorted(genome.size - size)
        least, best = worths[order[last]] if last < len(order) else np.inf, None  # of the harm for a byte
        for kind in self.meter.kinds_of_features:
            if 0 < (harm := harms[:, :inputs][:, kind].sum()) < np.inf:
                smaller = genome.replace(connections=connections & ~np.pad(kind, (0, genome.space.hidden)))
                worth = harm * rng.lognormal(0, _NOISE_OF_A_KIND) / max(1, genome.size - smaller.size)
                if worth < least and smaller.expressed().any():
                    least, best = worth, smaller
        return best

    def _within_ram(self, genome: Genome, size: int, rng: np.random.Generator) -> Genome:
        """Features fill a log's RAM. Cutting single connections would leave many features, with one reader each."""
        connections, inputs, topology = genome.expressed(), genome.space.inputs, genome.topology
        features = self.meter.features_by_worth(_harms(genome)[:, :inputs].sum(0) * rng.lognormal(0, NOISE, inputs))

        def without(count: int, mask: np.ndarray) -> np.ndarray:
            mask = mask.copy()
            mask[:, np.concatenate([np.arange(0), *features[:count]])] = False
            return mask

        def fits(count: int) -> bool:
            ram = self.meter.footprint(replace(topology, mask=without(count, topology.mask)), self.bits).ram
            return ram <= self.max_ram * max(1, size / self.cap)

        count = bisect_left(range(len(features) - 1), True, key=fits)
        return genome.replace(connections=without(count, connections)) if count else genome

    @property
    def top(self) -> int:
        return self.cap * (_TOP_OF_A_LOG if self.meter.has_features else 1)

    @cached_property
    def _least(self) -> int:
        return self.meter.footprint(self.meter.constant.topology, self.bits).flash

    def finished(
        self, winners: list[Candidate], front: list[Candidate], rows: Rows, judge: Judge, context: Context
    ) -> tuple[list[Blueprint], dict[str, Any]]:
        """The winner gets the width of weights that serves it best."""
        first, *points = [replace(Blueprint.of(candidate), bits=self.bits) for candidate in (*winners, *front)]
        rivals = self._rounded(self._widths(winners[0].genome, first, context), rows, judge, _OF_A_WINNER)
        best = min(rivals, key=lambda rival: rival.error)
        points = self._rounded([point for point in points if point.id != first.id], rows, judge, _OF_A_POINT)
        kept: dict[int, Blueprint] = {}  # A point's file is named after its connections.
        for point in sorted([best, *points], key=lambda b: (self.meter.footprint(b.topology, b.bits).flash, b.error)):
            if all(point.error < other.error for other in kept.values()):
                kept[point.topology.connections] = point
        facts = {"connections": best.topology.connections, "hidden": best.topology.hidden, "bits": best.bits}
        return [best, *kept.values()], facts | ({} if judge.audits else {"expected_error": best.error})

    def refitted(self, blueprint: Blueprint, rows: Rows, schooling: Schooling, context: Context) -> Blueprint:
        """If the fit has given it new weights, these teach the rounded ones."""
        if not blueprint.networks or isinstance(teacher := blueprint.networks[0], RoundedNetwork):
            return blueprint
        inputs, labels = make_up(rows, schooling.made_up, context.rng("rounding")).inputs, teacher.predict(rows.inputs)
        lesson = Lesson(rows.replace(targets=labels), labels, inputs, teacher.predict(inputs), 0.0)
        examples = taught_examples(lesson, None, schooling, context)
        [rounded] = self._rounded([blueprint], rows, TeacherJudge(examples, examples.validation), _OF_A_POINT)
        return replace(rounded, error=blueprint.error)

    def _widths(self, genome: Genome, winner: Blueprint, context: Context) -> list[Blueprint]:
        """The winner, cut to fit with each width, from the widest down to the first that needs no cut."""
        rivals: list[Blueprint] = []
        for bits in reversed(self.meter.widths):
            device = replace(self, bits=bits)
            if device._least > self.max_bytes:
                continue
            if device.size(genome.topology) <= device.cap:
                return [*rivals, replace(winner, bits=bits)]
            measured = genome.replace(space=replace(genome.space, measure=device))
            smaller = cut(measured, device.cap, context.rng("widths", bits))
            topology, weights = smaller.topology, first_weights(smaller)
            is_enough = topology.connections >= _LEAST_KEPT * genome.topology.connections
            if weights is not None and is_enough and smaller.size <= device.cap:
                rivals.append(replace(winner, topology=topology, networks=[Network(topology, weights)], bits=bits))
        return rivals

    def _rounded(self, blueprints: Sequence[Blueprint], rows: Rows, judge: Judge, length: int) -> list[Blueprint]:
        """Each trains with its activations' stand-ins, which settles its scales, and then with the rounding too."""
        examples = judge.examples
        backprop = replace(examples.backprop, averaging=0)
        inputs = np.hstack([sample.inputs for sample in examples.samples])[1:].T

        def trained(blueprints: Sequence[Blueprint], jobs: Sequence[Job]) -> list[Blueprint]:
            results = examples.trainer.train([examples.timed(job, length=length) for job in jobs])
            return [_after(b, judge.judged(done)) for b, [done] in zip(blueprints, results, strict=True)]

        def on_grid(blueprint: Blueprint, rounding: Rounding) -> Job:
            gentle = replace(blueprint, learning_rate=_RATE * blueprint.learning_rate)
            grid = None if blueprint.bits == program.WIDE else rounding.grid()  # Wide weights lose nothing.
            return replace(gentle.job(backprop, 1, blueprint.networks[0]), _grid=grid)

        starts = [with_stand_ins(blueprint.networks[0]) for blueprint in blueprints]
        blueprints = [replace(b, topology=n.topology, networks=[n]) for b, n in zip(blueprints, starts, strict=True)]
        blueprints = trained(blueprints, [b.job(backprop, 0, b.networks[0]) for b in blueprints])
        roundings = [Rounding(self.meter.circuit_of(b.networks[0]), b.bits, inputs) for b in blueprints]
        blueprints = trained(blueprints, list(map(on_grid, blueprints, roundings)))
        return [self._in_integers(b, rounding, rows) for b, rounding in zip(blueprints, roundings, strict=True)]

    def _in_integers(self, blueprint: Blueprint, rounding: Rounding, rows: Rows) -> Blueprint:
        """What training cannot see, such as a value that outgrows its range, adds to the error."""
        network, some = blueprint.networks[0], rows.take(np.arange(0, len(rows), ceil(len(rows) / _ROWS_TO_COMPARE)))
        rounded = RoundedNetwork(network.topology, network.weights, rounding.network(self.meter.circuit_of(network)))
        assert some._raw
        misses = rounded.predict_columns(some._raw.table.values(), some._raw.positions) - network.predict(some.inputs)
        return replace(blueprint, networks=[rounded], error=blueprint.error + float(np.square(misses).sum(1).mean()))


def _harms(genome: Genome) -> np.ndarray:
    """[unit, source] Infinite where a connection is required."""
    harms = np.zeros((connections := genome.expressed()).shape)
    harms[connections] = genome.harms_of(connections)
    return np.where(genome.space.required, np.inf, harms)


def _after(blueprint: Blueprint, training: Training) -> Blueprint:
    if training.diverged:
        return blueprint
    error = training.training_error if np.isnan(training.validation_error) else training.validation_error
    return replace(blueprint.after([training]), error=error)

"""A network of 16-bit values and 32-bit sums, evaluated exactly as its export to C is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import expit, softmax

from evoframe.networks.integer import program
from evoframe.networks.integer.flash_estimate import Footprint, Outline, bytes_of_a_place
from evoframe.networks.integer.input_codes import GAP, MIDDLE, Coding
from evoframe.networks.integer.stream import Stream
from evoframe.networks.integer.units import ON, TOP, Shape, Unit
from evoframe.networks.network import Network
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.steps import Stored
from evoframe.preparation.target import Target
from evoframe.tables.messages import quoted, some
from evoframe.tables.table import Column

_CELLS_AT_ONCE = 1 << 22


class Decision(NamedTuple):
    """How the scores give the result."""

    rule: Literal["score", "at_least", "below", "highest", "cheapest"]
    threshold: int = 0
    costs: tuple[tuple[int, ...], ...] = ()  # [predicted][actual]


class IntegerNetwork(Stored):
    """It reads `x`, which has a 16-bit number for each of the `codings`. Its last units are the scores."""

    bits: program.Bits  # of a weight
    codings: tuple[Coding, ...]  # of the table's columns, whether it reads them or not
    numbers: int = Field(ge=0)  # so many of them are values
    places: tuple[int, ...] = ()  # of those in x, unless they are the first
    indicators: tuple[tuple[int, int], ...]  # a place in x, and the code for which it is on
    shapes: tuple[Shape, ...] = Field(max_length=64)
    units: tuple[Unit, ...]
    output: Literal["linear", "logistic", "softmax", "sigmoid", "shares"]
    scales: tuple[tuple[float, float], ...] = Field(min_length=1)  # [score] it stands for score * step + offset

    @model_validator(mode="after")
    def _check_the_wiring(self) -> Self:
        most = 2 ** program.word_bits(self.bits) - 1
        has_tests = all(
            0 <= place < min(len(self.codings), most + 1) and (0 <= code < most or code == GAP)
            for place, code in self.indicators
        )
        numeric = {place for place, coding in enumerate(self.codings) if coding.levels is None}
        are_numbers = len(self.number_places) == self.numbers == len(numeric.intersection(self.number_places))
        if not (has_tests and are_numbers and len(self.scales) <= len(self.units)):
            raise ValueError("the integer network's parts do not fit each other")
        for place, unit in enumerate(self.units, self.first_unit):
            are_earlier = (np.diff([-1, *unit.sources, place]) > 0).all() and len(unit.sources) == len(unit.weights)
            if not (are_earlier and unit.shape < len(self.shapes)):
                raise ValueError("an integer unit needs a shape, rising sources that exist, and a weight for each")
        if self.largest_sum >= 2**31:
            raise ValueError("a sum of the integer network could overflow 32 bits")
        program.check(self.bits, self.units)
        return self

    def check_against(self, preparation: Preparation, target: Target) -> None:
        are_nominal = {name: kind == "nominal" for name, kind in preparation.columns.items()}
        if any(are_nominal.get(coding.column) != (coding.levels is not None) for coding in self.read):
            raise ValueError("the integer network reads a column that the preparation lacks")
        are_whole = (coding.whole_terms[2] == coding.scale * 2**coding.dropped for coding in self.codings)
        if preparation.windows and not (all(are_whole) and self.numbers == len(self.codings)):
            raise ValueError("the integer network of a log must read each of its features, by a whole factor")
        scores = np.zeros((1, len(self.scales)))
        if self.outputs(scores).size != target.outputs or (self.output == "linear") == bool(target.classes):
            raise ValueError("the integer network's scores do not suit the target")

    @property
    def number_places(self) -> Sequence[int]:
        return self.places or range(self.numbers)

    @property
    def read(self) -> list[Coding]:
        """Of the columns on which a score depends."""
        return [self.codings[place] for place in sorted({*self.number_places, *dict(self.indicators)})]

    @property
    def first_unit(self) -> int:
        return self.numbers + len(self.indicators)

    @property
    def values(self) -> int:
        return self.first_unit + len(self.units)

    @property
    def tests_gaps(self) -> bool:
        """Whether some column of numbers has the code GAP."""
        return any(coding.gap == GAP for coding in self.codings)

    @property
    def need_of_floats(self) -> str:
        """A sentence on the columns of a table that firmware must rescale itself, if there are any."""
        names = {own.column: None for place in self.number_places if not (own := self.codings[place]).rescaling}
        return (
            f"The header's macro rescales {some(map(quoted, names))} in floating point, which takes about 8 kB more. "
            "To pass integers instead, give their `scaling` in `data`: 1 for whole numbers."
        ) * bool(names)

    @property
    def largest_sum(self) -> int:
        """No partial sum is further from 0, whatever x holds, since every value lies between 0 and its top."""
        tops = [TOP] * self.numbers + [ON] * len(self.indicators) + [self.shapes[u.shape].top for u in self.units]
        largest = 0
        for unit in self.units:
            terms = [weight * tops[source] for source, weight in zip(unit.sources, unit.weights, strict=True)]
            ends = sum(term for term in terms if term < 0), sum(term for term in terms if term > 0)
            largest = max(largest, *(abs(unit.bias + end) for end in ends), *map(abs, ends))
        return largest

    @cached_property
    def program(self) -> program.Program:
        return program.of(self.bits, self.indicators, self.shapes, self.units, self.values)

    def flash(self, target: Target) -> int:
        """At least the bytes of the network, code and tables, on a Cortex-M0."""
        return self.outline(target).bytes(sum(map(len, self.program.units)))

    def stream(self, preparation: Preparation) -> Stream | None:
        """What fills x, if the table is a log."""
        windows = preparation.windows
        return None if windows is None else Stream(windows, (coding.column for coding in self.codings))

    def footprint(self, preparation: Preparation, target: Target) -> Footprint:
        """With the features, if the table is a log."""
        stream, flash = self.stream(preparation), self.flash(target)
        return stream.outline.around(flash, self.values) if stream else Footprint(flash, self.outline(target).ram)

    def outline(self, target: Target) -> Outline:
        decision = self.decision(target.costs)
        return Outline(
            *(self.bits, self.numbers, len(self.indicators), len(self.units), self.shapes),
            rule=decision.rule,
            tests_gaps=self.tests_gaps,
            place_bytes=bytes_of_a_place(len(self.codings)) if self.places else 0,
            rescalings=sum(coding.rescaling is not None for coding in self.codings),
            costs=len(decision.costs) ** 2,
        )

    def with_scaling(self, scaling: Mapping[str, tuple[float, float]]) -> Self:
        """With x = value * scale + offset for these columns. Those that it does not read are passed over."""
        codings = list(self.codings)
        for place in self.number_places:
            if (coding := codings[place]).name in scaling:
                codings[place] = coding.fixed(*scaling[coding.column])
        return self.model_copy(update={"codings": tuple(codings)})

    def encode(self, columns: Iterable[Column], rows: np.ndarray) -> np.ndarray:
        """x: int16[row, coding]. Columns that it does not read may be left out, and are then gaps."""
        x, by_name = np.empty((len(rows), len(self.codings)), np.int16), {column.name: column for column in columns}
        given = {*by_name, *(coding.column for coding in self.read)}
        for place, coding in enumerate(self.codings):
            x[:, place] = coding.apply(by_name[coding.column].take(rows)) if coding.column in given else coding.gap
        return x

    def scores(self, x: np.ndarray) -> np.ndarray:
        """[row, score]"""
        parts = np.array_split(x, 1 + len(x) * self.values // _CELLS_AT_ONCE)
        return np.concatenate([self._scores(part.T.astype(np.int64)).T for part in parts])

    def outputs(self, scores: np.ndarray) -> np.ndarray:
        """As a float network gives them."""
        steps, offsets = np.transpose(self.scales)
        sums = scores * steps + offsets
        match self.output:
            case "logistic":
                return expit(np.hstack([-sums, sums]))
            case "softmax":
                return softmax(sums, axis=1)
            case "sigmoid":
                return expit(sums.clip(-500))
            case "shares":
                return np.maximum(scores, 1e-9) / TOP
        return sums

    def can_decide(self, target: Target) -> bool:
        """Costs among several classes need probabilities."""
        return target.costs is None or self.output in ("logistic", "shares")

    def decision(self, costs: tuple[tuple[float, ...], ...] | None) -> Decision:
        if self.output == "linear":
            return Decision("score")
        if self.output == "logistic":
            shares = self.outputs(np.arange(TOP + 1)[:, None])
            second = shares.argmax(1) if costs is None else (shares / shares.sum(1, keepdims=True) @ costs).argmin(1)
            return Decision("below", int(second.sum())) if second[0] else Decision("at_least", int((1 - second).sum()))
        if costs is None:
            return Decision("highest")
        # A power of two keeps whole costs exact.
        excess = np.subtract(costs, np.min(costs, axis=1, keepdims=True))
        factor = 2 ** np.floor(np.log2(TOP // len(costs) / (excess.max() or 1)))
        return Decision("cheapest", costs=tuple(map(tuple, np.rint(excess.T * factor).astype(int).tolist())))

    def results(self, scores: np.ndarray, target: Target) -> np.ndarray:
        """What the export returns: the class's number, or the first target's score."""
        rule, threshold, costs = self.decision(target.costs)
        match rule:
            case "at_least" | "below":
                return ((scores[:, 0] >= threshold) == (rule == "at_least")).astype(int)
            case "highest":
                return scores.argmax(1)
            case "cheapest":
                return (scores @ np.transpose(costs)).argmin(1)
        return scores[:, 0]

    def _scores(self, x: np.ndarray) -> np.ndarray:
        """The rows run along the last axis."""
        values = np.empty((self.values, x.shape[1]), np.int64)
        for place, column in enumerate(self.number_places):
            number = x[column] + MIDDLE
            if own := self.codings[column].rescaling:
                number = ((x[column] * own.factor + own.offset) >> own.shift).clip(0, TOP)
            values[place] = np.where((x[column] == GAP) & self.tests_gaps, MIDDLE, number)
        for place, (column, code) in enumerate(self.indicators, self.numbers):
            values[place] = ON * (x[column] == code)
        for place, unit in enumerate(self.units, self.first_unit):
            sums = unit.bias + np.array(unit.weights, np.int64) @ values[list(unit.sources)]
            values[place] = self.shapes[unit.shape].apply(sums >> unit.shift)
        return values[-len(self.scales) :]


@dataclass(frozen=True, eq=False)
class RoundedNetwork(Network):
    """A network that was trained for integers. `integer` gives its predictions; the weights serve all else."""

    integer: IntegerNetwork

    def without_logistic(self) -> "RoundedNetwork":
        plain = super().without_logistic()
        return RoundedNetwork(plain.topology, plain.weights, self.integer)

    def shifted(self, shifts: np.ndarray) -> "RoundedNetwork":
        scales = tuple(
            (step, offset + shift) for (step, offset), shift in zip(self.integer.scales, shifts.tolist(), strict=True)
        )
        return RoundedNetwork(
            self.topology, super().shifted(shifts).weights, self.integer.model_copy(update={"scales": scales})
        )

    def predict_columns(self, columns: Iterable[Column], rows: np.ndarray) -> np.ndarray:
        read = {coding.column for coding in self.integer.read}
        x = self.integer.encode((column for column in columns if column.name in read), rows)
        return self.integer.outputs(self.integer.scores(x))

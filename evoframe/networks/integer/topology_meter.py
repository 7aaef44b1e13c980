"""The bytes that a topology would take in integers, counted quickly enough for a search to ask at every cut."""

from functools import cached_property
from itertools import compress

import numpy as np

from evoframe.networks.activations import COMPILED, ActivationCurve
from evoframe.networks.integer import program
from evoframe.networks.integer.circuit import Circuit, Indicator, Node, Number
from evoframe.networks.integer.flash_estimate import RESCALING, Footprint, Outline, bytes_of_a_place
from evoframe.networks.integer.input_codes import GAP
from evoframe.networks.integer.quantization import Rounding
from evoframe.networks.integer.stream import Bank
from evoframe.networks.integer.unit_functions import IDENTITY, RAMP, Function, function_of, stand_in
from evoframe.networks.integer.units import Shape
from evoframe.networks.network import Network
from evoframe.networks.topology import Output, Topology
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.target import Target

_RULES = {"linear": "score", "logistic": "at_least", "softmax": "highest"}
_WORDS_OF_A_UNIT = 4
_SPARE = 64  # bytes, since a decision's values and shapes may make other code longer


class Meter:
    """It counts each activation as its stand-in. `has_costs` is for a decision by costs among several classes."""

    def __init__(self, preparation: Preparation, output: Output, outputs: int, has_costs: bool) -> None:
        self.circuit, self.outputs, self._has_costs = Circuit(preparation), outputs, has_costs
        self.constant = Network.linear(np.zeros((outputs, len(preparation.names))), np.zeros(outputs), output)
        values = self.circuit.values
        nodes = {place: value for place, value in enumerate(values) if isinstance(value, Node)}
        self._numbers = numbers = [value.column for value in values if isinstance(value, Number)]
        self._first_indicator = len(numbers)
        self._bank = Bank(preparation.windows, numbers) if preparation.windows else None
        self._are_scaled = np.array([name in preparation.scalings for name in numbers], bool)
        for name in compress(numbers, self._are_scaled):
            self.circuit.codings[name].fixed(*preparation.scalings[name])  # A refusal must not wait for the search.
        self._first_node = len(values) - len(nodes)
        self._are_gaps = np.array([isinstance(value, Indicator) and value.code == GAP for value in values], bool)
        self._nodes = {f: [p for p in nodes if nodes[p].function is f] for f in {n.function for n in nodes.values()}}
        links = [(place, source) for place, node in nodes.items() for source in sorted(node.sum.weights)]
        self._readers, self._sources = np.array(links, int).reshape(-1, 2).T
        self._places = np.array([next(iter(item.weights), -1) for item in self.circuit.inputs], int)  # -1: a constant

    @cached_property
    def widths(self) -> tuple[program.Bits, ...]:
        """Narrow weights suit only what can be trained with them, and bytes hold only small places and codes."""
        codings = self.circuit.codings.values()
        has_indicators = (self._places >= self._first_indicator) & (self._places < self._first_node)
        is_large = has_indicators.any() and (len(codings) > 256 or any(coding.gap > 254 for coding in codings))
        needs_precision = self._has_costs or self._nodes.keys() - {RAMP}
        return (program.WIDE,) if is_large or needs_precision else (4, 5, 6, 7, program.WIDE)

    def input_words(self, words_for_ram: float) -> np.ndarray:
        """[input] about what it takes to compute it, if a byte of a feature's RAM counts as so many words."""
        words = np.bincount(self._readers, minlength=len(self._are_gaps) + 1).astype(float)
        words[: self._first_indicator] = RESCALING * self._are_scaled
        if self._bank:
            flash, ram, _ = np.transpose(self._bank.prices())
            words[: self._first_indicator] = flash + words_for_ram * ram
        words[self._first_indicator : self._first_node] = 2
        words[self._first_node : -1] += _WORDS_OF_A_UNIT
        return words[self._places]

    def features_by_worth(self, harms: np.ndarray) -> list[np.ndarray]:
        """The inputs of each of a log's features that may go, from the least useful. `harms` is by input."""
        assert self._bank
        order = self._bank.by_worth(np.bincount(self._features, harms, len(self._numbers)))
        return [np.flatnonzero(self._features == feature) for feature in order]

    @cached_property
    def kinds_of_features(self) -> list[np.ndarray]:
        """For each part of a log's code that can go, bool[input] all that must go for that."""
        assert self._bank
        return [kind[self._features] for kind in self._bank.kinds()]

    @cached_property
    def _features(self) -> np.ndarray:
        """[input] the number of its feature."""
        numbers = {name: number for number, name in enumerate(self._numbers)}
        return np.array([numbers[item.column] for item in self.circuit.preparation.inputs])

    @property
    def has_features(self) -> bool:
        """Whether each input is made of one feature of a log."""
        return self._bank is not None and not self.circuit.preparation.matrix

    def circuit_of(self, network: Network) -> Circuit:
        classifies = network.topology.output != "linear"
        return self.circuit.with_networks([network], classifies=classifies, has_costs=self._has_costs)

    def footprint(self, topology: Topology, bits: program.Bits) -> Footprint:
        flash, ram = self._without_costs(topology, bits)
        return Footprint(flash + self._for_costs, ram)

    def _without_costs(self, topology: Topology, bits: program.Bits) -> Footprint:
        prepared, mask = self.circuit.prepared, topology.mask
        places = np.concatenate([self._places, prepared + np.arange(topology.hidden)])
        units, sources = np.divmod(np.flatnonzero(mask), max(1, mask.shape[1]))
        values = prepared + len(mask)
        links = ((prepared + units) * values + places[sources])[places[sources] >= 0]
        used = np.arange(values) >= prepared
        used[links % values] = True
        while not used[needed := self._sources[is_live := used[self._readers]]].all():
            used[needed] = True
        links = np.concatenate([self._readers[is_live] * values + needed, np.sort(links)])
        counts = np.cumsum(np.r_[0, used])
        numbers, leaves = int(counts[self._first_indicator]), int(counts[self._first_node])
        functions = {function for function, own in self._nodes.items() if used[own].any()}
        activations: set[str | ActivationCurve] = {*topology.curves, *(COMPILED.keys() & topology.activations)}
        functions |= {IDENTITY, *(function_of(stand_in(activation)) for activation in activations)}
        outline = Outline(
            *(bits, numbers, leaves - numbers, int(counts[-1]) - leaves, _shapes(functions)),
            rule=_RULES[topology.output],
            tests_gaps=bool((used[:prepared] & self._are_gaps).any()),
            # Also where the first columns would need no table, or dropping one could make a network larger.
            place_bytes=0 if self._bank else bytes_of_a_place(len(self.circuit.codings)),
            rescalings=int(self._are_scaled[used[: self._first_indicator]].sum()),
        )
        layout = program.Layout.of(bits, program.codes_of([s.kind == "ramp" for s in outline.shapes]), outline.values)
        words = layout.words(outline.units, links // values, counts[links % values])
        if self._bank:
            return self._bank.outline(used[: self._first_indicator]).around(outline.bytes(words), outline.values)
        return Footprint(outline.bytes(words), outline.ram)

    @cached_property
    def _for_costs(self) -> int:
        """The probabilities and the decision, which are alike for all topologies."""
        if not self._has_costs:
            return 0
        network = Rounding(self.circuit_of(self.constant), program.WIDE).network()
        classes = tuple(map(str, range(self.outputs)))
        costs = tuple(map(tuple, np.eye(self.outputs)))
        target = Target(task="classification", names=(), classes=classes, costs=costs)
        flash = network.footprint(self.circuit.preparation, target).flash
        return flash - self._without_costs(self.constant.topology, program.WIDE).flash + _SPARE


def _shapes(functions: set[Function]) -> list[Shape]:
    """Of the right sizes."""
    distinct = {f if f.kind == "table" else (f.kind, f.folds): f for f in functions}
    return [
        Shape.model_construct(kind=f.kind, folds=f.folds, heights=(0,) * (f.segments + 1) * (f.kind == "table"))
        for f in distinct.values()
    ]

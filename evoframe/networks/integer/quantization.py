"""Choose a scale for each node of a circuit, and round its weights to integers."""

from typing import Any, NamedTuple

import numpy as np

from evoframe.networks.integer import program
from evoframe.networks.integer.circuit import Circuit, Indicator, Node, Number, Sum
from evoframe.networks.integer.input_codes import GAP, LARGEST, MIDDLE
from evoframe.networks.integer.network import IntegerNetwork
from evoframe.networks.integer.unit_functions import IDENTITY, RAMP, RELU, Function, Window, is_halved
from evoframe.networks.integer.units import ON, TOP, Shape, Unit

_SHIFTS = np.arange(15)
_LARGEST_TERMS = 0.9 * 2**30  # together. A bias can then always be brought within the rest of 32 bits.
_ROOM_BY_GUESS, _ROOM_BY_ROWS, _ROOM_OF_A_SCORE = 2.0, 1.1, 2.0  # times the sums of the sample
_CLIPPINGS = np.linspace(1, 0.5, 11)  # of the largest weight: narrow weights gain from a finer step for all the others


class Scale(NamedTuple):
    """The integer v stands for v * step + offset."""

    step: float
    offset: float
    top: int


class Plan(NamedTuple):
    """Of a node. Its integer sum s stands for s * step + low."""

    step: float
    low: float
    shift: int
    shape: Shape


class Rounding:
    """The scales suit the circuit's weights, and the sums that they give on `inputs` or on made-up rows."""

    def __init__(self, circuit: Circuit, bits: program.Bits, inputs: np.ndarray | None = None) -> None:
        self._circuit, self._bits, self._live = circuit, bits, circuit.live()
        self._values, self._sums = circuit.sample(inputs)
        self._room = _ROOM_BY_GUESS if inputs is None else _ROOM_BY_ROWS
        self._scores = self._live[-circuit.scores :]
        self.scales, self.plans = dict[int, Scale](), dict[int, Plan]()
        for place in self._live:
            match circuit.values[place]:
                case Number():
                    self.scales[place] = Scale(1 / LARGEST, -MIDDLE / LARGEST, TOP)
                case Indicator():
                    self.scales[place] = Scale(1 / ON, 0, ON)
                case Node() as node:
                    self.plans[place], self.scales[place] = self._plan(place, node)

    def network(self, circuit: Circuit | None = None) -> IntegerNetwork:
        """Of the circuit, or of one that differs from it only in its weights."""
        circuit = circuit or self._circuit
        values = [circuit.values[place] for place in self._live]
        numbers = [value.column for value in values if isinstance(value, Number)]
        tests = [value for value in values if isinstance(value, Indicator)]
        # No user fills a log's x, so it holds only what is read.
        codings = {n: circuit.codings[n].whole() for n in numbers} if circuit.preparation.windows else circuit.codings
        columns = {name: place for place, name in enumerate(codings)}
        places = tuple(columns[name] for name in numbers)
        marked = {test.column for test in tests if test.code == GAP}
        shapes = sorted({plan.shape for plan in self.plans.values()}, key=lambda s: (s.folds, s.kind, s.heights))
        units = [self._unit(place, circuit.values[place], shapes) for place in self.plans]
        dropped = 2 ** program.bias_shift(self._bits, [round(unit["bias"] * 1.001) for unit in units])
        return IntegerNetwork(
            bits=self._bits,
            codings=tuple(codings[n].model_copy(update={"gap": GAP} if n in marked else {}) for n in columns),
            numbers=len(numbers),
            places=() if places == tuple(range(len(places))) else places,
            indicators=tuple((columns[test.column], test.code) for test in tests),
            shapes=tuple(shapes),
            units=tuple(Unit(**unit | {"bias": round(unit["bias"] / dropped) * dropped}) for unit in units),
            output=circuit.output,  # type: ignore[arg-type]
            scales=tuple(self.scales[place][:2] for place in self._scores),
        ).with_scaling(circuit.preparation.scalings)

    def grid(self) -> np.ndarray:
        """[step or limit, connection] of a single network's weights. A step of 0 leaves one as it is."""
        circuit, (network,) = self._circuit, self._circuit.networks
        topology, quantum = network.topology, program.quantum(self._bits)
        curves = {curve.name: curve for curve in topology.curves}
        halves = [0.5 if is_halved(curves.get(name, name)) else 1 for name in topology.activations]
        hidden = [Sum({circuit.prepared + unit: half}) for unit, half in enumerate(halves)]
        counts = np.array(  # what a count of each source stands for
            [
                sum(w * self.scales[at].step for at, w in s.weights.items() if at in self.scales)
                for s in circuit.inputs + hidden
            ]
        )
        steps = np.array([self.plans[circuit.prepared + unit].step for unit in range(len(topology.mask))])
        steps *= quantum / np.array(halves + [1] * topology.outputs)
        grid = np.abs(steps[:, None] / np.where(counts, counts, np.inf))
        grid = np.insert(grid, 0, 0, axis=1)[topology.with_biases()].clip(0, 1e30)
        return np.array([grid, grid * program.levels(self._bits)], np.float32)

    def _terms(self, node: Any) -> tuple[list[int], np.ndarray, np.ndarray]:
        """Its sources, what a count of each adds to its sum, and their tops."""
        sources = sorted(node.sum.weights)
        steps, _, tops = np.reshape([self.scales[source] for source in sources], (-1, 3)).T
        return sources, np.array([node.sum.weights[source] for source in sources]) * steps, tops

    def _rounded(self, weights: np.ndarray, step: Any) -> np.ndarray:
        quantum, most = program.quantum(self._bits), program.levels(self._bits)
        return np.rint(weights / step / quantum).clip(-most, most) * quantum

    def _best(self, steps: np.ndarray, node: Node) -> int:
        """The place of the step that rounds its weights best, among those that cannot overflow."""
        _, weights, tops = self._terms(node)
        rounded = self._rounded(weights, steps[:, None])
        misses = np.square((rounded * steps[:, None] - weights) * tops).sum(1)
        is_safe = np.abs(rounded) @ tops <= _LARGEST_TERMS
        return int(np.where(is_safe, misses, np.inf).argmin() if is_safe.any() else steps.argmax())

    def _seen(self, places: list[int]) -> Window:
        """The range of these nodes' sums, with room."""
        low, high = min(self._sums[p].min() for p in places), max(self._sums[p].max() for p in places)
        room = _ROOM_OF_A_SCORE if places[0] in self._scores else self._room
        room = room if places[0] >= self._circuit.prepared else _ROOM_BY_GUESS
        margin = max((room - 1) * (high - low) / 2, 1e-6 * abs(high), 1e-12)
        return low - margin, high + margin

    def _widened(self, width: float, nodes: list[Any]) -> float:
        """A width of at least this, for which some shift uses all the levels of the nodes' weights."""
        node = max(nodes, key=lambda node: np.abs(self._terms(node)[1]).max(initial=0))
        _, weights, tops = self._terms(node)
        step = np.abs(weights).max(initial=0) / program.levels(self._bits) / program.quantum(self._bits)
        steps = max(step, np.abs(weights) @ tops / _LARGEST_TERMS * 1.05, width / (TOP + 1) / 2**14) * _CLIPPINGS
        least = steps[self._best(steps, node)] * (TOP + 1)
        return least * 2 ** max(0, np.ceil(np.log2(width / least)))

    def _window(self, place: int, node: Node) -> Window:
        function = node.function
        if function.window is not None:
            return function.window
        if function.kind == "table" and not function.power:  # All its nodes share the table.
            return self._seen([p for p in self._sums if self._circuit.values[p][0] is function])
        # The classes' scores must compare as they are.
        peers = self._scores if place in self._scores and self._circuit.output != "linear" else [place]
        (low, high), nodes = self._seen(peers), [self._circuit.values[peer] for peer in peers]
        if function is RELU:
            return 0, self._widened(max(high, (high - low) / 8), nodes)
        middle = (low + high) / 2 if function is IDENTITY else 0
        width = self._widened(2 * max(high - middle, middle - low), nodes)
        # A score stops at 0 anyway, so a floor costs no code.
        floor = dict(zip(self._scores, self._circuit.floors, strict=False)).get(place, -np.inf)
        return (low := max(middle - width / 2, floor)), low + width

    def _plan(self, place: int, node: Node) -> tuple[Plan, Scale]:
        function, (low, high) = node.function, self._window(place, node)
        count = (high - low) / (ON if function is RAMP else TOP + 1)
        shift = self._best(count / 2.0**_SHIFTS, node)
        shape, scale = _shaped(function, low, high)
        return Plan(count / 2**shift, low, shift, shape), scale

    def _unit(self, place: int, node: Any, shapes: list[Shape]) -> dict[str, Any]:
        (step, low, shift, shape), (sources, exact, tops) = self.plans[place], self._terms(node)
        weights = self._rounded(exact, step)
        bias = node.sum.bias + sum(node.sum.weights[source] * self.scales[source].offset for source in sources)
        if node.function is RAMP and exact.any():  # It keeps its middle.
            pivots = (0.5 - bias) / exact
        else:  # It keeps its mean.
            pivots = np.array([(self._values[s].mean() - self.scales[s].offset) / self.scales[s].step for s in sources])
        bias = (bias + (exact - weights * step) @ pivots - low) / step + 2**shift / 2
        width, terms = (TOP + 1) << shift, weights * tops
        if shape.folds:
            bias = (bias + width) % (2 * width) - width
        else:  # Beyond these, the unit is constant anyway.
            bias = np.clip(bias, -terms.clip(0).sum(), width - terms.clip(None, 0).sum())
        kept = np.flatnonzero(weights)
        return {
            "shape": shapes.index(shape),
            "shift": shift,
            "bias": float(bias),
            "sources": np.searchsorted(self._live, sources)[kept].tolist(),
            "weights": weights[kept].astype(int).tolist(),
        }


def _shaped(function: Function, low: float, high: float) -> tuple[Shape, Scale]:
    if function.kind == "clip":
        return Shape(kind="clip"), Scale((high - low) / (TOP + 1), low, TOP)
    # With a power, the heights are those from -1 to 1, so that they come out the same for every node.
    first, last, size = (-1, 1, high**function.power) if function.power else (low, high, 1)
    fine = function.apply(np.linspace(first, last, 2 * function.segments + 1))
    heights = fine[::2].copy()
    if function.kind == "table":  # A chord lies all on one side of a curve, so its ends move towards the other.
        bulges = fine[1::2] - (heights[:-1] + heights[1:]) / 2
        heights[1:-1] += (bulges[:-1] + bulges[1:]) / 3
        if (np.diff(fine) >= 0).all():  # A monotone network relies on it.
            heights = np.maximum.accumulate(heights)
    least, span = float(heights.min()), float(np.ptp(heights)) or 1
    table = np.rint((heights - least) / span * TOP).astype(int).tolist() if function.kind == "table" else []
    shape = Shape(kind=function.kind, folds=function.folds, heights=tuple(table))
    return shape, Scale(size * span / shape.top, size * least, shape.top)

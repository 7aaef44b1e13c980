"""Turn a model into operations. Each preparation step and each activation says for itself which ones it needs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from evoframe.networks import Codebook, Network, RbfNetwork
from evoframe.networks.activations import COMPILED, lowered_activation
from evoframe.networks.stored import AnyNetwork, graphs_in
from evoframe.operations import (
    ADD,
    AFFINE,
    DIVIDE,
    EXP,
    MAXIMUM,
    MULTIPLY,
    Distance,
    Function,
    IsGap,
    Level,
    Lowered,
    Number,
    Operation,
    RawColumn,
    Sum,
    in_order,
)
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.steps import Affine
from evoframe.preparation.target import Target
from evoframe.tables.cells.gaps import GAPS_AMONG_LABELS
from evoframe.tables.options import ReadOptions

_SIGMOID = Function("sigmoid", "z", COMPILED["sigmoid"].definition)
_SHIFTED_EXP = Function("shifted_exp", "za", "exp(max(z - a, -80))")  # A database may refuse an underflow.


def lower(
    preparation: Preparation, network: AnyNetwork, target: Target, reading: ReadOptions, *, guarded: bool
) -> Lowered:
    """Unless it is `guarded` against overflow, it is as people would write it."""
    inputs = preparation.lowered(guarded=guarded)
    if isinstance(network, Codebook):
        results = outputs = inputs
    else:
        results = _network(network, inputs, guarded)
        outputs = _quantities(target, results) if target.task == "regression" else _probabilities(network, results)
    prepared, computed = set(in_order(inputs)), set(in_order(results))
    operations = {
        own: "preparation" if own in prepared else "network" if own in computed else "output"
        for own in in_order(outputs)
    }
    readers = defaultdict(list)
    for own in operations:
        if isinstance(own, Number | IsGap | Level):
            readers[own.column].append(own)
    known = preparation.training_levels()
    columns = {
        name: _nominal_column(readers[name], known[name], preparation, reading)
        if kind == "nominal"
        else RawColumn(kind, _gap_numbers(reading) if kind == "numeric" else ())
        for name, kind in preparation.columns.items()
        if name in readers
    }
    return Lowered(columns, operations, tuple(outputs))  # type: ignore[arg-type]


def _network(network: AnyNetwork, inputs: list[Operation], guarded: bool) -> list[Operation]:
    if isinstance(network, RbfNetwork):
        decays = (-0.5 / network.layer.widths.astype(float) ** 2).tolist()
        distances = (Distance(tuple(inputs), tuple(centre)) for centre in network.layer.centres.tolist())
        inputs = [EXP(MULTIPLY(*pair)) for pair in zip(distances, decays, strict=True)]
    members = [_graph(graph.without_logistic(), inputs, guarded) for graph in graphs_in(network)]
    if len(members) == 1:
        return members[0]
    return [DIVIDE(_folded(ADD, same), len(members)) for same in zip(*members, strict=True)]


def _graph(network: Network, inputs: list[Operation], guarded: bool) -> list[Operation]:
    topology, matrix, values = network.topology, network.matrix().astype(float), list(inputs)
    curves = {curve.name: curve for curve in topology.curves}

    def total(row: np.ndarray) -> Sum:
        [read] = row[1:].nonzero()
        return Sum(tuple(values[place] for place in read), tuple(row[1:][read].tolist()), float(row[0]))

    for name, row in zip(topology.activations, matrix, strict=False):
        values.append(lowered_activation(curves.get(name, name), total(row)))
    rows = matrix[topology.hidden :]
    if topology.output == "softmax" and len(rows) == 2:
        log_odds = total(rows[1] - rows[0])
        return [_SIGMOID(MULTIPLY(log_odds, -1)), _SIGMOID(log_odds)]
    sums: list[Operation] = list(map(total, rows))
    if topology.output != "softmax":
        return sums if topology.output == "linear" else list(map(_SIGMOID, sums))
    highest = _folded(MAXIMUM, sums)
    return _shares([_SHIFTED_EXP(own, highest) if guarded else EXP(own) for own in sums])


def _folded(function: Function, values: Sequence[Operation]) -> Operation:
    """In pairs, so that many values do not nest deeply."""
    half = len(values) // 2
    return function(_folded(function, values[:half]), _folded(function, values[half:])) if half else values[0]


def _shares(values: list[Operation]) -> list[Operation]:
    whole = _folded(ADD, values)
    return [DIVIDE(value, whole) for value in values]


def _probabilities(network: AnyNetwork, results: list[Operation]) -> list[Operation]:
    add_up = all(graph.topology.output in ("softmax", "logistic") for graph in graphs_in(network))
    return results if add_up else _shares(results)


def _quantities(target: Target, results: list[Operation]) -> list[Operation]:
    exposure = None if target.exposure is None else Number(target.exposure, math.nan)

    def quantity(result: Operation, scale: Affine) -> Operation:
        value = AFFINE(result, scale.offset, 1 / scale.scale, scale.centre)
        value = EXP(value) if target.link == "log" else value
        value = value if target.floor is None else MAXIMUM(value, target.floor)
        return value if exposure is None else MULTIPLY(value, exposure)

    return list(map(quantity, results, target.scales))


def _gap_numbers(reading: ReadOptions) -> tuple[float, ...]:
    """Such as -999, if the table's `missing` had it."""
    numbers = set()
    for gap in reading.missing or ():
        with suppress(ValueError, OverflowError):
            numbers.add(float(gap))
    return tuple(sorted(filter(math.isfinite, numbers)))


def _nominal_column(
    readers: list[Number | IsGap | Level], known: list[str], preparation: Preparation, reading: ReadOptions
) -> RawColumn:
    """`known` has all the levels of training, among which "NA" is no gap."""
    levels = tuple({level: None for own in readers if isinstance(own, Level) for level in own.numbers})
    codes, every = {level: code for code, level in enumerate(levels)}, set(known)
    gaps = ["", *(sorted(GAPS_AMONG_LABELS) if reading.missing is None else map(str, reading.missing))]
    alike = Counter(level.casefold() for level in known)
    is_clear = {level: reading.letter_case != "keep" and alike[level.casefold()] == 1 for level in levels}
    spellings = {text: level for level in levels for text in _spellings(level, every, any_case=is_clear[level])}
    if profile := preparation.profiles.get(readers[0].column):
        spellings |= profile.spellings
    others = {text: codes[level] for text, level in spellings.items() if level in codes and text not in gaps}
    if any(isinstance(own, IsGap) for own in readers):  # Otherwise a gap is like any other text.
        others |= dict.fromkeys(gaps, len(levels))
    return RawColumn("nominal", (), levels, codes | {text: code for text, code in others.items() if text not in every})


def _spellings(level: str, levels: set[str], *, any_case: bool) -> list[str]:
    """As pandas, spreadsheets and databases write it."""
    if levels <= {"true", "false"}:
        return [level.title(), level.upper(), *(("1", "1.0") if level == "true" else ("0", "0.0"))]
    if levels <= {"1", "0"}:
        return [f"{level}.0", *(("True", "TRUE", "true") if level == "1" else ("False", "FALSE", "false"))]
    if re.fullmatch(r"-?[1-9][0-9]*|0", level):
        return [f"{level}.0"]
    return [level.lower(), level.title(), level.capitalize(), level.upper()] if any_case else []

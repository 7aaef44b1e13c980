"""What every exporter needs to know of a model."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from evoframe.api import Matrix, TrainedModel
from evoframe.networks import ActivationCurve, Ensemble, Network, graphs_in

# The words that `predict` takes for a gap among categories, unless the table had `missing`.
_USUAL_GAPS = ("?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N")
LARGEST_INPUT = 1e30
LARGEST_EXPONENT = 30.0  # of a sigmoid or a gaussian
LARGEST_SUM = 1e4  # of a sine, a square or a curve
ACTIVATIONS = ("tanh", "sigmoid", "relu", "identity", "sine", "gaussian", "square", "abs", "curve")


class Unit(NamedTuple):
    activation: str  # an output's is "linear", "sigmoid" or "softmax"
    bias: float
    sources: np.ndarray  # inputs count from 0, and the hidden units follow them
    weights: np.ndarray
    curve: ActivationCurve | None  # if a plugin gave the activation


def units_of(network: Network) -> list[Unit]:
    """Hidden units, then outputs."""
    topology = network.topology
    activations = [*topology.activations, *[topology.output] * topology.outputs]
    curves = {curve.name: curve for curve in topology.curves}
    return [
        Unit(activation, row[0], reads.nonzero()[0], row[1:][reads], curves.get(activation))
        for activation, row, reads in zip(activations, network.matrix(), topology.mask, strict=True)
    ]


def graphs_of(model: TrainedModel) -> tuple[Network, ...]:
    """The networks whose mean gives the outputs, each with an output unit for every class or target."""
    return tuple(graph.without_logistic() for graph in graphs_in(model.network))


class Words(NamedTuple):
    """What a nominal column may hold besides its levels."""

    gaps: list[str]
    spellings: dict[str, str]  # from another way to write a level, such as "True" or "1.0", to that level


def words_of(model: TrainedModel) -> dict[str, Words]:
    """For each nominal column. Ask before trimming, after which a level such as "NA" may be forgotten."""
    missing, found = model.reading.missing, {}
    gaps = dict.fromkeys(["", *(_USUAL_GAPS if missing is None else map(str, missing))])
    for column, levels in model.preparation.training_levels().items():
        known, profile = set(levels), model.preparation.profiles.get(column)
        spellings = {text: level for level in levels for text in _spellings(level, known, model.reading.letter_case)}
        spellings |= profile.spellings if profile else {}
        others = {text: level for text, level in spellings.items() if text not in known and text not in gaps}
        found[column] = Words([word for word in gaps if word not in model.levels[column]], others)
    return found


def _spellings(level: str, levels: set[str], letter_case: str | None) -> list[str]:
    """As pandas, spreadsheets and databases write it."""
    if levels <= {"true", "false"}:
        return [level.title(), level.upper(), *(("1", "1.0") if level == "true" else ("0", "0.0"))]
    if levels <= {"1", "0"}:
        return [f"{level}.0", *(("True", "TRUE", "true") if level == "1" else ("False", "FALSE", "false"))]
    if re.fullmatch(r"-?[1-9][0-9]*|0", level):
        return [f"{level}.0"]
    return (
        [level.title(), level.capitalize(), level.upper()]
        if level in ("true", "false") or letter_case == "merge"
        else []
    )


def gap_numbers(model: TrainedModel, column: str) -> list[float]:
    """Such as -999, if the table's `missing` had it."""
    numbers = set()
    for gap in model.reading.missing or ():
        with suppress(ValueError, OverflowError):
            numbers.add(float(gap))
    return sorted(filter(math.isfinite, numbers)) if model.preparation.columns[column] == "numeric" else []


def trimmed(model: TrainedModel) -> TrainedModel:
    """Without the units, inputs and columns on which no output depends."""
    network, preparation = model.network, model.preparation
    used = np.ones(len(preparation.names), bool)
    if isinstance(network, Network | Ensemble):
        graphs = graphs_of(model)
        used = np.logical_or.reduce([graph.topology.pruned().mask[:, : len(used)].any(0) for graph in graphs])
        members = tuple(_trimmed_graph(graph, used) for graph in graphs)
        network = Ensemble(members) if isinstance(network, Ensemble) else members[0]
    matrix = preparation.matrix
    if matrix:
        weights = np.reshape(matrix.weights, (-1, len(used)))[:, used]
        names, offsets = tuple(compress(matrix.names, used)), tuple(compress(matrix.offsets, used))
        used = np.logical_or.reduce(weights != 0, axis=1)
        matrix = Matrix(names=names, weights=weights[used].tolist(), offsets=offsets) if names else None
    inputs = tuple(compress(preparation.inputs, used))
    columns = {item.column: preparation.columns[item.column] for item in inputs}
    preparation = preparation.model_copy(update={"columns": columns, "inputs": inputs, "matrix": matrix})
    return replace(model, preparation=preparation, network=network)


def _trimmed_graph(network: Network, used: np.ndarray) -> Network:
    old = network.topology
    live = np.arange(len(old.mask)) >= old.hidden
    for unit in reversed(range(old.hidden)):
        live[unit] = old.mask[live, old.inputs + unit].any()
    sources = np.concatenate([used, live[: old.hidden]])
    topology = replace(old, mask=old.mask[live][:, sources], activations=tuple(compress(old.activations, live)))
    return Network(topology, network.matrix()[live][:, [True, *sources]][topology.with_biases()])

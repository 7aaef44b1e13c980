"""Reduce a network to as many units and connections as a drawing can show."""

from dataclasses import dataclass

import numpy as np

from evoframe.api import TrainedModel
from evoframe.networks import Ensemble, Network, RbfNetwork
from evoframe.tables.messages import counted

MOST_NAMES = 32
MOST_LINES = 500


@dataclass
class Wiring:
    """Units are numbered through the inputs, the hidden units and the outputs."""

    inputs: list[str]
    activations: list[str]  # [hidden]
    outputs: list[str]
    weights: np.ndarray  # [hidden + outputs, inputs + hidden], 0 without a connection
    notes: list[str]  # for the caption: what has been simplified

    @property
    def names(self) -> list[str]:
        return [*self.inputs, *(f"{kind} {unit}" for unit, kind in enumerate(self.activations, 1)), *self.outputs]

    def depths(self) -> np.ndarray:
        """[unit] the longest way to it from an input. The outputs share the last."""
        first, hidden = len(self.inputs), len(self.activations)
        depths = np.zeros(first + len(self.weights), int)
        for unit, row in enumerate(self.weights[:hidden], first):
            depths[unit] = depths[row.nonzero()].max(initial=0) + 1
        depths[first + hidden :] = depths.max() + 1
        return depths

    def strongest(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sources, targets and weights of the lines. Each unit's best come first, so that none looks cut off."""
        rows, sources = self.weights.nonzero()
        weights, sizes = self.weights[rows, sources], np.abs(self.weights)
        if len(weights) > MOST_LINES:
            standing = np.abs(weights) / np.minimum(sizes.max(1)[rows], sizes.max(0)[sources])
            kept = np.sort(np.lexsort((-np.abs(weights), -standing))[:MOST_LINES])
            rows, sources, weights = rows[kept], sources[kept], weights[kept]
        return sources, rows + len(self.inputs), weights

    def merge_inputs(self, groups: dict[str, list[int]]) -> None:
        """A group's line to a unit is its strongest. Inputs in no group are dropped."""
        rows = np.arange(len(self.weights))
        blocks = (self.weights[:, members] for members in groups.values())
        merged = [block[rows, np.abs(block).argmax(1)] for block in blocks]
        self.weights = np.column_stack([*merged, self.weights[:, len(self.inputs) :]])
        self.inputs = list(groups)


def wiring_of(model: TrainedModel) -> Wiring | None:
    inputs, outputs = list(model.preparation.names), list(model.target.classes or model.target.names)
    match model.network:
        case Network() as network:
            wiring = Wiring(inputs, list(network.topology.activations), outputs, network.matrix()[:, 1:], [])
        case Ensemble((first, *_) as members):
            note = f"This is the first of the {counted(len(members), 'member')} of an ensemble."
            wiring = Wiring(inputs, list(first.topology.activations), outputs, first.matrix()[:, 1:], [note])
        case RbfNetwork(layer, head):
            centres, later = len(layer.centres), head.matrix()[:, 1:]
            weights = np.zeros((centres + len(later), len(inputs) + later.shape[1]), np.float32)
            weights[:centres, : len(inputs)], weights[centres:, len(inputs) :] = layer.centres, later
            note = "The lines into a radial unit are its centre's coordinates."
            wiring = Wiring(inputs, ["radial"] * centres + list(head.topology.activations), outputs, weights, [note])
        case _:
            return None
    if len(wiring.weights) - len(wiring.activations) < len(outputs):  # one logistic unit serves both classes
        wiring.outputs = outputs[1:]
        wiring.notes.append("Its one output is the probability of the class named.")
    _thin_inputs(wiring, inputs if model.preparation.matrix else [item.column for item in model.preparation.inputs])
    return wiring


def _thin_inputs(wiring: Wiring, columns: list[str]) -> None:
    """Drop the unused; if too many remain, join those of one column; then join the weakest."""
    used = np.flatnonzero(wiring.weights[:, : len(columns)].any(0)).tolist()
    if unused := len(columns) - len(used):
        wiring.notes.append(f"It does without {unused:,} of its {counted(len(columns), 'input')}.")
    names = wiring.inputs if len(used) <= MOST_NAMES else columns
    groups: dict[str, list[int]] = {}
    for place in used:
        groups.setdefault(names[place], []).append(place)
    if len(groups) < len(used):
        wiring.notes.append("The inputs made from one column are drawn as one, with the strongest of their weights.")
    if len(groups) > MOST_NAMES:
        weakest = sorted(groups, key=lambda name: -np.abs(wiring.weights[:, groups[name]]).sum())[MOST_NAMES - 1 :]
        others = [place for name in weakest for place in groups.pop(name)]
        groups.setdefault(f"({len(weakest):,} weaker)", []).extend(others)
    wiring.merge_inputs(groups)

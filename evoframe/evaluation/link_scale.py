"""A model as explanations see it: from cells that each belong to one column, to predictions on the link's scale."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import log_expit, log_softmax

from evoframe.api import TrainedModel
from evoframe.api.slices import without_unread_inputs
from evoframe.errors import UsageError
from evoframe.evaluation.importance import columns_read
from evoframe.networks import Ensemble, Network, RbfNetwork, graphs_in
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.profile import Profile
from evoframe.preparation.steps import Impute
from evoframe.preparation.target import Target
from evoframe.tables.table import LARGEST_INPUT, Column

_LEAST_SHARE = 1e-300


def explained_outputs(target: Target) -> tuple[str, ...]:
    """Of two classes, one says it all."""
    if target.task == "regression":
        return target.names
    return (target.positive or target.classes[1],) if len(target.classes) == 2 else target.classes


class LinkScale:
    """The scale is the log odds of each class against the others, or a quantity before its exponential and floor.

    With `as_scores` it is the logarithm of each class's probability, less the mean of those over the classes.
    """

    def __init__(self, model: TrainedModel, *, as_scores: bool = False) -> None:
        self.as_scores = as_scores
        if model.target.task == "clustering":
            raise UsageError("a clustering has no contributions: a row belongs to its nearest unit.")
        self._model, self._integer = model, getattr(model.network, "integer", None)
        self._network, self._preparation = without_unread_inputs(model.network, model.preparation)
        if self._integer:
            owners = [coding.column for coding in self._integer.codings]
            self.columns = list(dict.fromkeys(coding.column for coding in self._integer.read))
        else:
            owners = [item.column for item in self._preparation.inputs]
            self.columns = columns_read(model.preparation, model.network)
        places = {name: place for place, name in enumerate(self.columns)}
        self.inputs = self._preparation.inputs  # those that the network reads
        self.owners = np.array([places.get(name, -1) for name in owners], int)  # [cell] its place in `columns`

    def cells(self, table: Mapping[str, Column], rows: np.ndarray) -> np.ndarray:
        """[row, cell]. Changing a column changes its own cells alone."""
        if self._integer:
            return self._integer.encode((table[name] for name in self.columns), rows)
        return self._unreduced(self.inputs).apply(table, rows)

    def cells_of(self, name: str) -> np.ndarray:
        """bool[cell]"""
        return self.owners == self.columns.index(name)

    def cells_with(self, column: Column) -> np.ndarray:
        """Those of the typical row, with each of this column's values in turn. Not for a model in integers."""
        cells, rows = self.typical_cells.repeat(len(column.values), axis=0), np.arange(len(column.values))
        own = self._unreduced([item for item in self.inputs if item.column == column.name])
        cells[:, self.cells_of(column.name)] = own.apply({column.name: column}, rows)
        return cells

    def _unreduced(self, inputs: Sequence[Input]) -> Preparation:
        columns = {item.column: self._preparation.columns[item.column] for item in inputs}
        return self._preparation.model_copy(update={"matrix": None, "columns": columns, "inputs": tuple(inputs)})

    @cached_property
    def typical_row(self) -> dict[str, Column]:
        """Each column's median or commonest level. Formats 1 and 2 do not store that level: an unseen one stands in."""
        preparation = self._model.preparation
        medians = {item.column: item.source.value for item in preparation.inputs if isinstance(item.source, Impute)}
        return {
            name: Column(name, kind, np.zeros(1, int), (preparation.profiles.get(name, Profile()).commonest,))
            if kind == "nominal"
            else Column(name, kind, np.array([medians.get(name, 0.0)]))
            for name, kind in preparation.columns.items()
        }

    @cached_property
    def typical_cells(self) -> np.ndarray:
        return self.cells(self.typical_row, np.arange(1))

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """[row, class or target]"""
        target, network = self._model.target, self._network
        if self._integer:
            outputs = self._integer.outputs(self._integer.scores(cells))
            is_amount = target.task == "regression"
            return _unscaled(target, outputs) if is_amount else self._of_classes(np.log(outputs.clip(_LEAST_SHARE)))
        if matrix := self._preparation.matrix:
            cells = matrix.apply(cells).clip(-LARGEST_INPUT, LARGEST_INPUT).astype(np.float32)
        if not target.classes:
            return _unscaled(target, network.predict(cells))
        inputs = network.layer.activate(cells) if isinstance(network, RbfNetwork) else cells
        return self._of_classes(np.logaddexp.reduce([_log_outputs(graph, inputs) for graph in graphs_in(network)]))

    def _of_classes(self, logs: np.ndarray) -> np.ndarray:
        return logs - logs.mean(1, keepdims=True) if self.as_scores else _log_odds(logs)

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """Places in `columns`. The model is a sum with one term for each group, so only a group's columns interact."""
        if not self._adds_its_units():
            return [np.arange(len(self.columns))] if self.columns else []
        group = np.arange(len(self.columns))
        for graph in graphs_in(self._network):
            topology, reached = graph.topology.pruned(), self.owners.tolist()  # [source] a column of its group
            for unit in topology.mask[: topology.hidden]:
                read = [reached[source] for source in np.flatnonzero(unit) if reached[source] >= 0]
                if read:
                    group[np.isin(group, group[read])] = group[read[0]]
                reached.append(read[0] if read else -1)
        return [np.flatnonzero(group == label) for label in np.unique(group)]

    @property
    def is_additive(self) -> bool:
        return len(self.groups) == len(self.columns)

    def _adds_its_units(self) -> bool:
        network, classes = self._model.network, len(self._model.target.classes)
        if (
            self._preparation.matrix
            or isinstance(network, RoundedNetwork)
            or not isinstance(network, Network | Ensemble)
        ):
            return False
        outputs = [graph.topology.output for graph in graphs_in(network)]
        if not classes:
            return set(outputs) == {"linear"}
        return (classes == 2 or self.as_scores) and outputs in (["logistic"], ["softmax"])


def _unscaled(target: Target, outputs: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [scale.invert(own) for scale, own in zip(target.scales, outputs.T.astype(float), strict=True)]
    )


def _log_outputs(graph: Network, inputs: np.ndarray) -> np.ndarray:
    """From the outputs' sums, as a probability near 1 has lost its digits."""
    sums = Network(replace(graph.topology, output="linear"), graph.weights).predict(inputs).astype(float)
    match graph.topology.output:
        case "logistic":
            return log_expit(np.hstack([-sums, sums]))
        case "softmax":
            return log_softmax(sums, axis=1)
        case "sigmoid":
            return log_expit(sums)
    return np.log(sums.clip(_LEAST_SHARE))


def _log_odds(logs: np.ndarray) -> np.ndarray:
    """[row, class] from the logarithms of shares, which need not add up to 1."""
    if logs.shape[1] == 2:
        return logs - logs[:, ::-1]
    nothing = np.full((len(logs), 1), -np.inf)
    before = np.logaddexp.accumulate(np.hstack([nothing, logs[:, :-1]]), axis=1)
    after = np.logaddexp.accumulate(np.hstack([nothing, logs[:, :0:-1]]), axis=1)[:, ::-1]
    return logs - np.logaddexp(before, after)

"""Turn finished models into the genomes that a search starts from."""

import numpy as np

from evoframe.api import Genome, Rows, Space, TrainedModel, UsageError
from evoframe.api.genome import Origin
from evoframe.networks import Ensemble, Network
from evoframe.networks.stored import graphs_in

_ROWS_TO_MATCH = 2_000


def genomes_of(model: TrainedModel, rows: Rows, space: Space) -> list[Genome]:
    """One for each of its networks. The model was prepared on other rows, so its weights are translated."""
    if not isinstance(model.network, Network | Ensemble):
        raise UsageError("`start` takes graph networks and their ensembles: not an RBF network or a map.")
    target = model.target
    if (target.classes, target.outputs, target.link) != (rows.classes, rows.targets.shape[1], rows._link):
        raise UsageError("a model in `start` has other classes, targets or another link than this search.")
    rows = rows.take(np.arange(0, len(rows), -(-len(rows) // _ROWS_TO_MATCH)))
    translation = _translation(_own_inputs(model, rows), model.preparation.names, rows)
    return [_genome(network, model, translation, rows, space) for network in graphs_in(model.network)]


def _own_inputs(model: TrainedModel, rows: Rows) -> np.ndarray:
    assert rows._raw
    table = rows._raw.table
    for name, kind in model.preparation.columns.items():
        if name not in table or table[name].has_levels != (kind == "nominal"):
            raise UsageError(f'a model in `start` has the {kind} column "{name}", which is not among these inputs.')
    return model.preparation.apply(table, rows._raw.positions)


def _translation(own: np.ndarray, names: tuple[str, ...], rows: Rows) -> np.ndarray:
    """[bias + own input, bias + input] Each of its inputs as a line through the search's input that is most like it."""
    own, new = own.astype(float), rows.inputs.astype(float)
    covariances, variances = (own - own.mean(0)).T @ (new - new.mean(0)) / len(new), new.var(0).clip(1e-12)
    is_namesake = np.equal.outer(names, rows.names)  # which breaks a tie between copies
    nearest = (covariances**2 / variances * (1 + 1e-6 * is_namesake)).argmax(1)
    slopes = covariances[np.arange(len(names)), nearest] / variances[nearest]
    translation = np.zeros((1 + len(names), 1 + new.shape[1]))
    translation[:, 0] = [1, *(own.mean(0) - slopes * new.mean(0)[nearest])]
    translation[1 + np.arange(len(names)), 1 + nearest] = slopes
    return translation


def _genome(network: Network, model: TrainedModel, translation: np.ndarray, rows: Rows, space: Space) -> Genome:
    topology, own = network.topology, network.matrix().astype(float)
    if topology.hidden > space.hidden:
        raise UsageError(f"a model in `start` has {topology.hidden} hidden units. Set `hidden` to at least that.")
    if missing := sorted(curve.name for curve in topology.curves if curve not in space.curves):
        raise UsageError(f'a model in `start` has the activation "{missing[0]}". Add it to `activations`.')
    hidden, outputs = np.split(own, [topology.hidden])
    if (topology.output, space.output) == ("softmax", "logistic"):
        outputs = outputs[1:] - outputs[:1]
    elif topology.output != space.output:
        raise UsageError(f"a model in `start` has {topology.output} outputs, but this search has {space.output} ones.")
    for output, before, now in zip(outputs, model.target.scales, rows._scales, strict=False):
        output *= now.scale / before.scale
        output[0] += (before.centre - now.centre) * now.scale
    # The units are spread out, so that mutations find room for new ones between them.
    places = (np.arange(topology.hidden) + 0.5) * space.hidden // max(1, topology.hidden)
    places, units = places.astype(int), np.vstack([hidden, outputs])
    readers = np.concatenate([places, space.hidden + np.arange(space.outputs)])
    matrix = np.zeros((space.hidden + space.outputs, 1 + space.inputs + space.hidden))
    matrix[readers, : 1 + space.inputs] = units[:, : len(translation)] @ translation
    matrix[np.ix_(readers, 1 + space.inputs + places)] = units[:, len(translation) :]
    biases, activations = np.full(len(matrix), np.nan), np.array(space.empty().activations, object)
    biases[readers], activations[places] = matrix[readers, 0], topology.activations
    return space.empty().replace(
        connections=matrix[:, 1:] != 0,
        activations=tuple(activations),
        weights=matrix[:, 1:],
        biases=biases,
        origin=Origin(operators=("start",)),
    )

"""Run an exporter, and check what it returns."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import get_args

from evoframe.api import Export, Exporter, TrainedModel
from evoframe.api.faults import bad_result, call
from evoframe.errors import UsageError
from evoframe.networks import Activation, Ensemble, Network, RbfNetwork
from evoframe.networks.stored import AnyNetwork, graphs_in
from evoframe.preparation.target import Target


def exported(exporter: Exporter, model: TrainedModel, file_name: str) -> Export:
    if exporter.only_graphs and not isinstance(model.network, Network | Ensemble):
        raise UsageError(
            f'the exporter "{exporter.name}" writes graph networks and their ensembles, but not an RBF network, a map '
            "or k-means. The format c writes them all."
        )
    if not exporter.any_model:
        _check_activations(exporter, model.network)
        _check_target(exporter, model.target)
    result = call(exporter.export, replace(model, network=_without_logistic(model.network)), file_name)
    files = result.files if isinstance(result, Export) and isinstance(result.files, Mapping) else {}
    if not files or not all(_is_plain_name(name) and isinstance(content, bytes) for name, content in files.items()):
        raise bad_result(exporter.export, result, "an Export of bytes by file name, with no folder in the names")
    return result


def _check_activations(exporter: Exporter, network: AnyNetwork) -> None:
    """An exporter that meets an activation for the first time might write another in its place."""
    topologies = [graph.topology for graph in graphs_in(network)]
    known = set(get_args(Activation) if exporter.known_activations is None else exporter.known_activations)
    known |= {curve.name for topology in topologies for curve in topology.curves if "curve" in known}
    if not (others := ", ".join(sorted({name for topology in topologies for name in topology.activations} - known))):
        return
    remedy = "Set the model's `activations` to those that it knows, and run again."
    if exporter.known_activations is not None:
        raise UsageError(f'the exporter "{exporter.name}" cannot write this model\'s activations: {others}. {remedy}')
    warnings.warn(
        f'The exporter "{exporter.name}" lists no `known_activations`, and this model has {others}. '
        "Check the result against `evoframe predict`.",
        stacklevel=1,
    )


def _check_target(exporter: Exporter, target: Target) -> None:
    """One that reads the model's parts only undoes the target's scale."""
    about = f'exporter "{exporter.name}" does not set `any_model`, so it'
    if target.link != "identity":
        raise UsageError(f"the {about} cannot write this model's {target.link} link.")
    if target.floor is not None:
        warnings.warn(f"The {about} leaves out the floor. Raise its results to {target.floor:g}.", stacklevel=1)


def _without_logistic(network: AnyNetwork) -> AnyNetwork:
    """Exporters are promised an output unit for each class: linear, sigmoid or softmax."""
    match network:
        case Network():
            return network.without_logistic()
        case Ensemble(members):
            return Ensemble(tuple(member.without_logistic() for member in members))
        case RbfNetwork(layer, head):
            return RbfNetwork(layer, head.without_logistic())
        case _:
            return network


def _is_plain_name(name: object) -> bool:
    return isinstance(name, str) and name not in ("", "..") and PurePath(name).name == name

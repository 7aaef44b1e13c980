"""Run an exporter, and check what it returns."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from evoframe.api import Export, Exporter, TrainedModel
from evoframe.api.faults import call, nonsense
from evoframe.networks import Ensemble, Network, RbfNetwork
from evoframe.networks.stored import AnyNetwork


def exported(exporter: Exporter, model: TrainedModel, file_name: str) -> Export:
    result = call(exporter.export, replace(model, network=_without_logistic(model.network)), file_name)
    files = result.files if isinstance(result, Export) and isinstance(result.files, Mapping) else {}
    if not files or not all(_is_plain_name(name) and isinstance(content, bytes) for name, content in files.items()):
        raise nonsense(exporter.export, result, "an Export of bytes by file name, with no folder in the names")
    return result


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

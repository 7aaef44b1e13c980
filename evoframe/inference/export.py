"""Export a model, for `evoframe export` and for `TrainedModel.export`."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, get_args

from pydantic import ValidationError

from evoframe.api import Export, Exporter, TrainedModel
from evoframe.api.faults import bad_result, call
from evoframe.errors import UsageError, unknown
from evoframe.inference.check_file import check_rows, check_samples
from evoframe.inference.new_file import read_new_file
from evoframe.networks import Activation, Ensemble, Network, RbfNetwork
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.stored import AnyNetwork, graphs_in
from evoframe.preparation.target import Target
from evoframe.registry import Registry
from evoframe.store.destination import Destination
from evoframe.store.files import csv_bytes


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)  # at the line that asked for the export


def write_export(
    model: TrainedModel,
    path: Path,
    format: str | Exporter | None,
    options: Mapping[str, Any],
    check: Any,
    *,
    registry: Registry | None = None,
    source: Path | None = None,
    tell: Callable[[str], None] = _warn,
) -> Export:
    """`check` is a file or a frame of rows, or None. The command gives its model's `source`, and is told of flags."""
    registry, flag = registry or Registry(), "--" if source else ""
    check = Path(check).expanduser() if isinstance(check, str | PurePath) else check
    destination = Destination(*(file for file in (source, check) if isinstance(file, Path)))
    destination.check(path)
    exporter = _exporter(format, path, options, registry.components("exporter"), flag)
    if check is not None and exporter.name not in ("c_int", "arduino"):
        raise UsageError(f"{flag}check is for {flag}format c_int or arduino, not {exporter.name}.")
    result = exported(exporter, model, path.name)
    files, summaries = dict(result.files), [result.summary]
    if exporter.name == "c" and isinstance(model.network, RoundedNetwork):
        tell(f"This is in floats. The export that fits the model's `max_bytes` is {flag}format c_int.")
    for caveat in model.target.caveats:
        tell(caveat)
    if check is not None:
        if isinstance(check, Path):
            table, _ = read_new_file(model, check, {}, registry.components("reader"))
            for notice in table.notices:
                tell(notice)
        else:
            table, _ = model._read(check)
        with warnings.catch_warnings(action="ignore"):  # The exporter has given them.
            network = model.in_integers(getattr(exporter, "scaling", None))
        rows, sentences = (check_samples if model.preparation.windows else check_rows)(model, network, table)
        files[f"{path.stem}_check.csv"] = csv_bytes(rows)
        summaries += sentences
    destination.write({path.with_name(name): content for name, content in files.items()})
    return Export(files, "\n".join(filter(None, summaries)))


def _exporter(
    format: str | Exporter | None, path: Path, options: Mapping[str, Any], known: Mapping[str, Any], flag: str
) -> Exporter:
    if isinstance(format, Exporter):
        if options:
            raise UsageError(f"give `{next(iter(options))}` to the exporter itself.")
        return format
    if not isinstance(name := format or path.suffix.removeprefix(".").lower(), str):
        raise UsageError(f"a format is a name, or an instance of an Exporter, not {format!r}.")
    if name not in known:
        choices = f"the suffix of {path} names no format. Give {flag}format: {', '.join(sorted(known))}."
        raise UsageError(unknown("format", name, known) if format else choices)
    if wrong := [option for option in options if option not in known[name].model_fields]:
        raise UsageError(f"{flag}{wrong[0]}: the format {name} has no {wrong[0]}.")
    try:
        return known[name](**options)
    except ValidationError as error:
        first = error.errors()[0]
        option = "".join(f"{flag}{option}: " for option in first["loc"][:1])
        raise UsageError(f"{option}{first['msg'].removeprefix('Value error, ')}.") from None


def exported(exporter: Exporter, model: TrainedModel, file_name: str) -> Export:
    if exporter.only_graphs and not isinstance(model.network, Network | Ensemble):
        raise UsageError(
            f'the exporter "{_name_of(exporter)}" writes graph networks and their ensembles, but not an RBF network, '
            "a map or k-means. The format c writes them all."
        )
    if model.preparation.windows and not exporter.reads_logs:
        raise UsageError(
            f'the exporter "{_name_of(exporter)}" cannot compute the features of a log\'s windows. Use c or c_int.'
        )
    if not exporter.any_model:
        _check_activations(exporter, model.network)
        _check_target(exporter, model.target)
    result = call(exporter.export, replace(model, network=_without_logistic(model.network)), file_name)
    files = result.files if isinstance(result, Export) and isinstance(result.files, Mapping) else {}
    if not files or not all(_is_plain_name(name) and isinstance(content, bytes) for name, content in files.items()):
        raise bad_result(exporter.export, result, "an Export of bytes by file name, with no folder in the names")
    return result


def _name_of(exporter: Exporter) -> str:
    """One that is handed over in Python needs no `name`."""
    return getattr(exporter, "name", type(exporter).__name__)


def _check_activations(exporter: Exporter, network: AnyNetwork) -> None:
    """An exporter that meets an activation for the first time might write another in its place."""
    topologies = [graph.topology for graph in graphs_in(network)]
    known = set(get_args(Activation) if exporter.known_activations is None else exporter.known_activations)
    known |= {curve.name for topology in topologies for curve in topology.curves if "curve" in known}
    if not (others := ", ".join(sorted({name for topology in topologies for name in topology.activations} - known))):
        return
    remedy = "Set the model's `activations` to those that it knows, and run again."
    if exporter.known_activations is not None:
        raise UsageError(
            f'the exporter "{_name_of(exporter)}" cannot write this model\'s activations: {others}. {remedy}'
        )
    warnings.warn(
        f'The exporter "{_name_of(exporter)}" lists no `known_activations`, and this model has {others}. '
        "Check the result against `evoframe predict`.",
        stacklevel=1,
    )


def _check_target(exporter: Exporter, target: Target) -> None:
    """One that reads the model's parts only undoes the target's scale."""
    about = f'exporter "{_name_of(exporter)}" does not set `any_model`, so it'
    if target.link != "identity":
        raise UsageError(f"the {about} cannot write this model's {target.link} link.")
    if target.exposure is not None:
        raise UsageError(f"the {about} cannot write this model's exposure.")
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

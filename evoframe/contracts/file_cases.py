"""The contracts of the kinds that deal in files: readers and exporters."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from evoframe.api import Exporter, Reader, TrainedModel
from evoframe.contracts.cases import ROWS, Case, ContractError, plain_plan, prepared_for, require
from evoframe.errors import UsageError
from evoframe.inference.export import exported
from evoframe.networks import Codebook, Ensemble, Lattice, Network, RadialLayer, RbfNetwork, Topology
from evoframe.networks.activations import COMPILED, SEGMENTS, ActivationCurve
from evoframe.networks.stored import AnyNetwork
from evoframe.networks.topology import Output
from evoframe.pipeline.table_loader import read_table
from evoframe.tables.dataset import Task
from evoframe.tables.options import DataOptions
from evoframe.tables.table import Table


def _table(path: Path, reader: Reader) -> Table:
    return read_table(DataOptions(path=str(path), reader=reader.name), {reader.name: type(reader)}, Path())


def _read(path: Path, reader: Reader, _: object) -> Iterator[object]:
    try:
        table = _table(path, reader)
    except UsageError as error:
        raise ContractError(str(error)) from None
    for column in table.columns:
        yield from (column.name, column.kind, column.levels, column.values)


def _read_damaged(path: Path, share: float, reader: Reader, _: object) -> list[object]:
    content = path.read_bytes()
    with tempfile.TemporaryDirectory() as folder, suppress(UsageError):
        (damaged := Path(folder, path.name)).write_bytes(content[: int(share * len(content))])
        _table(damaged, reader)
    return []


def reader_cases(samples: Sequence[str | Path]) -> Iterator[Case]:
    for path in map(Path, samples):
        yield Case(path.name, partial(_read, path))
        for about, share in (("an empty file", 0), (f"{path.name} cut short", 0.55)):
            yield Case(
                f"{about}, which it should read or refuse with a UsageError", partial(_read_damaged, path, share)
            )


def _network(
    sizes: list[int], output: Output, rng: np.random.Generator, activation: str | ActivationCurve = "tanh"
) -> Network:
    topology = Topology.layered(sizes, activation, output)
    return Network(topology, rng.normal(size=topology.connections))


def exporter_cases(exporter: Exporter) -> Iterator[Case]:
    rng = np.random.default_rng(0)

    def case(about: str, task: Task, network: AnyNetwork) -> Case:
        prepared = prepared_for(task, plain_plan(), np.arange(ROWS), rng)
        return Case(about, partial(_export, TrainedModel(prepared.preparation, network, prepared.target)))

    inputs = len(prepared_for("regression", plain_plan(), np.arange(ROWS), rng).preparation.names)
    members = tuple(_network([inputs, hidden, 3], "softmax", rng) for hidden in (4, 2))
    vectors = rng.normal(size=(4, inputs))
    rbf = RbfNetwork(RadialLayer(vectors, np.ones(4)), _network([4, 1], "linear", rng))
    yield case("a classifier", "classification", members[0])
    yield case("a regressor with no connection", "regression", Network.linear(0 * vectors[:1], np.ones(1), "linear"))
    curve = ActivationCurve("outside", 4, tuple(np.linspace(-1, 1, SEGMENTS + 1) ** 3))
    for known in (*COMPILED, "curve") if exporter.any_model else exporter.known_activations or ():
        if activation := curve if known == "curve" else known if known in COMPILED else None:
            yield case(f"{known} units", "regression", _network([inputs, 2, 1], "linear", rng, activation))
    yield case("an ensemble", "classification", Ensemble(members))
    if exporter.only_graphs:
        return
    yield case("an RBF network", "regression", rbf)
    yield case("a Kohonen map", "clustering", Codebook(vectors, np.arange(4), Lattice((2, 2), "hexagonal")))
    yield case("a codebook with no lattice", "clustering", Codebook(vectors, np.arange(4)))


def _export(model: TrainedModel, exporter: Exporter, _: object) -> Iterator[object]:
    file_name = f"model.{exporter.name}"
    files = exported(exporter, model, file_name).files
    require(file_name in files, f'it was asked for "{file_name}", but gives {", ".join(files)}.')
    yield from sorted(files.items())

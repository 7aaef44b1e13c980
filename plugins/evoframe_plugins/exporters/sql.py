"""The exporter `sql`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from evoframe.api import Export, Exporter, TrainedModel, UsageError
from evoframe.networks import Codebook
from evoframe.operations import Distance, Function, Operation, Sum
from evoframe_plugins.exporters.sql_operations import case, expression, identifier, reading, text

_LESSER = Function("lesser", "ab", "min(a, b)")
_MOST_COLUMNS = 1600  # in PostgreSQL; SQLite allows 2,000


class Sql(Exporter):
    """One SELECT over a table called `input`, with the columns of `predict`. For SQLite, DuckDB and PostgreSQL."""

    name = "sql"
    any_model = True
    keep: tuple[str, ...] = ()
    """Columns of `input` to put before the predictions, such as a key."""

    def export(self, model: TrainedModel, file_name: str) -> Export:
        lowered = model.lowered()
        costs = _costs(model, lowered.outputs)
        contest = _contest(costs)
        operations, needed = [*lowered.operations, *costs, *contest], [*lowered.outputs, *costs, *contest[-1:]]
        names = {own: f"v{place}" for place, own in enumerate(operations)}
        raw = {column: f"c{place}" for place, column in enumerate(lowered.columns)}
        kept = {column: f"k{place}" for place, column in enumerate(self.keep)}

        # A step computes all values of one depth, and hands on those that a later step reads.
        steps: dict[int, dict[str, str]] = defaultdict(dict)
        steps[0] = {name: f"input.{identifier(column)}" for column, name in kept.items()}
        steps[0] |= {name: reading(column, lowered.columns[column]) for column, name in raw.items()}
        depths, last_read = dict[Operation, int](), dict.fromkeys(raw.values(), 1)
        for own in operations:
            depth = depths[own] = 1 + max((depths[source] for source in own.sources), default=0)
            steps[depth][names[own]] = expression(own, [names[source] for source in own.sources], raw, lowered.columns)
            last_read |= {names[source]: max(depth, last_read.get(names[source], 0)) for source in own.sources}
        last_read |= dict.fromkeys([*kept.values(), *map(names.__getitem__, needed)], len(steps))

        results = _results(model, *([names[own] for own in some] for some in (lowered.outputs, costs, contest[-1:])))
        if taken := kept.keys() & results:
            raise UsageError(f'the output has its own column "{min(taken)}", so it cannot keep that of the input.')
        query = _query([steps[depth] for depth in range(len(steps))], last_read, kept | results)
        read = f"It reads {len(raw):,} of {len(model.preparation.all_columns):,} columns from a table called input."
        return Export({file_name: query.encode()}, read)


def _costs(model: TrainedModel, outputs: tuple[Operation, ...]) -> list[Operation]:
    """Of each class or unit. The first of the cheapest is chosen."""
    if isinstance(model.network, Codebook):
        return [Distance(outputs, tuple(vector)) for vector in model.network.vectors.tolist()]
    if model.target.costs:
        return [Sum(outputs, weights, 0.0) for weights in zip(*model.target.costs, strict=True)]
    return [Sum((output,), (-1.0,), 0.0) for output in outputs if model.target.task == "classification"]


def _contest(costs: list[Operation]) -> list[Operation]:
    """Pair by pair. The last is the least of all."""
    values = list(costs)
    for place in range(0, 2 * len(costs) - 2, 2):
        values.append(_LESSER(values[place], values[place + 1]))
    return values[len(costs) :]


def _results(model: TrainedModel, outputs: list[str], costs: list[str], least: list[str]) -> dict[str, str]:
    target, network = model.target, model.network

    def chosen(values: Sequence[str]) -> str:
        return case(dict(zip(costs, values, strict=True)), subject=(least or costs)[0])

    if isinstance(network, Codebook):
        numbers = {"unit": range(len(costs)), "cluster": network.clusters.tolist()}
        labels = {"label": chosen(list(map(text, target.unit_labels)))} if target.unit_labels else {}
        return {name: chosen(list(map(str, own))) for name, own in numbers.items()} | labels
    if target.task == "classification":
        shares = {f"probability_{name}": output for name, output in zip(target.classes, outputs, strict=True)}
        return {"prediction": chosen(list(map(text, target.classes))), **shares}
    names = [f"prediction_{name}" for name in target.names] if outputs[1:] else ["prediction"]
    return dict(zip(names, outputs, strict=True))


def _query(steps: list[dict[str, str]], last_read: Mapping[str, int], results: Mapping[str, str]) -> str:
    """Unless the steps are materialized, a planner writes each value out wherever it is used, without end."""
    parts, held, source = [], list[str](), "input"
    for depth, step in enumerate(steps):
        carried = [name for name in held if last_read.get(name, 0) > depth]
        if len(held := [*carried, *step]) > _MOST_COLUMNS:
            raise UsageError(
                f"this model needs {len(held):,} values at once, but SQL allows {_MOST_COLUMNS:,} columns."
            )
        items = [*filter(None, [", ".join(carried)]), *(f"{value} AS {name}" for name, value in step.items())]
        parts.append(f"step_{depth} AS MATERIALIZED ({_select(items or ['1 AS unused'], source)})")
        source = f"step_{depth}"
    final = _select([f"{value} AS {identifier(name)}" for name, value in results.items()], source)
    return "-- A model, exported by evoframe.\nWITH " + ",\n".join(parts) + f"\n{final};\n"


def _select(items: list[str], source: str) -> str:
    return "SELECT\n    " + ",\n    ".join(items) + f"\nFROM {source}"

"""The check file of an export in integers: what goes in, and what must come out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evoframe.api import TrainedModel
from evoframe.api.trained_model import inputs_of
from evoframe.networks import IntegerNetwork
from evoframe.preparation.target import Target
from evoframe.tables.messages import counted
from evoframe.tables.table import Table


def check_rows(model: TrainedModel, network: IntegerNetwork, table: Table) -> tuple[pd.DataFrame, list[str]]:
    """Also sentences on how far the integers are from the float model."""
    target, x = model.target, network.encode(table.columns, np.arange(len(table)))
    scores = network.scores(x)
    results, (predicted, shares) = network.results(scores, target), target.decode(network.outputs(scores))
    floats, float_shares = target.decode(model.network.predict(inputs_of(table, model.preparation)))
    columns = {f"x{place}": values for place, values in enumerate(x.T)} | {"expected": results}
    if shares is None or float_shares is None:
        columns["prediction"] = predicted[:, 0]
        for place in range(1, target.outputs):
            columns |= {f"expected_{place}": scores[:, place], f"prediction_{place}": predicted[:, place]}
        return pd.DataFrame(columns), list(_distances(target, np.abs(predicted - floats)))
    columns["prediction"] = np.array(target.classes, object)[results]
    misses = np.abs(shares - float_shares).max(1)
    return pd.DataFrame(columns), [
        f"It gives the float model's class on {(results == floats).sum():,} of {counted(len(x), 'row')}. "
        f"Probabilities differ by {misses.mean():.2g} on average, and by {misses.max():.2g} at most."
    ]


def check_samples(model: TrainedModel, network: IntegerNetwork, log: Table) -> tuple[pd.DataFrame, list[str]]:
    """A row for each sample of a log. One that ends no window expects -1."""
    windows = model.preparation.windows
    assert windows
    table, ends = model._rows_of(log, all_inputs=True)
    answers, sentences = check_rows(model, network, table)
    stretches, values = windows.stretches(log), {column.name: column.values for column in log.columns}
    spans = zip(stretches.starts, stretches.sizes, strict=True)
    rows = np.concatenate([stretches.rows[start : start + size] for start, size in spans])
    samples = {f"x{place}": windows.integers(name, values[name][rows]) for place, name in enumerate(windows.channels)}
    answers = answers.loc[:, "expected":].set_axis(np.arange(len(log))[ends]).reindex(rows).reset_index(drop=True)
    answers = answers.assign(
        **{name: own.fillna(-1).astype(int) for name, own in answers.filter(like="expected").items()}
    )
    is_first = np.isin(rows, stretches.rows[stretches.starts])
    return pd.concat([pd.DataFrame({"init": is_first.astype(int), **samples}), answers], axis=1), sentences


def _distances(target: Target, misses: np.ndarray) -> Iterator[str]:
    for name, scale, own in zip(target.names, target.scales, misses.T, strict=True):
        yield (
            f'On {counted(len(own), "row")}, "{name}" differs from the float model\'s by {own.mean():.2g} on average, '
            f"and by {own.max():.2g} at most."
        ) + f" Its standard deviation in training was {1 / abs(scale.scale):.3g}." * (target.link == "identity")

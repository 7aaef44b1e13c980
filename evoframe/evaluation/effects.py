"""What each column does to a saved model's predictions, and which two columns interact most.

A curve is an accumulated local effect: each step along a column is tried on rows that have about that value, so
columns that go together are not pulled apart.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from evoframe.api import TrainedModel
from evoframe.evaluation.link_scale import LinkScale, explained_outputs
from evoframe.evaluation.value_grids import Grid, grid_of
from evoframe.networks import Network
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.preparation.inputs import Input
from evoframe.preparation.steps import Calendar, Curve, Impute
from evoframe.records import Effect, Effects, Interaction
from evoframe.tables.table import Column

_MOST_COLUMNS, _MOST_ADDITIVE_COLUMNS, _MOST_PAIRED = 20, 100, 8
_MOST_LEVELS, _MOST_KNOTS, _MOST_OUTPUTS, _MOST_LINES = 100, 64, 5, 4
_ROWS_OF_A_STEP, _PAIRED_ROWS, _SAMPLE, _SPREAD_ROWS = 32, 256, 1000, 100_000
_MOST_CELLS = 2000  # A wider model gets fewer rows.
_PARTS = {"weekday": "weekday, Monday = 0", "hour": "hour", "season": "day of the year"}
_LEAST_INTERACTION = 0.001  # of the predictions' variance


def effects_of(model: TrainedModel, table: Sequence[Column], rows: np.ndarray, order: Sequence[str]) -> Effects | None:
    """On the rows that it has learnt. `order` has the most important columns first."""
    if isinstance(network := model.network, RoundedNetwork):  # Its weights stand in for its integers.
        model = replace(model, network=Network(network.topology, network.weights))
    model, columns, wholes = _with_dates_apart(model, {column.name: column for column in table})
    if not (scale := LinkScale(model)).columns:
        return None
    if len(model.target.classes) > 2 and (scores := LinkScale(model, as_scores=True)).is_additive:
        scale = scores  # Log odds against several other classes would not add up.
    ranks = {name: rank for rank, name in enumerate(order)}
    names = sorted(scale.columns, key=lambda name: ranks.get(wholes.get(name) or name, len(ranks)))
    names = names[: _MOST_ADDITIVE_COLUMNS if scale.is_additive else _MOST_COLUMNS]
    rows = np.random.default_rng(0).permutation(rows)[:_SPREAD_ROWS]
    with np.errstate(all="ignore"):
        probe = _Probe(model, scale, columns, rows)
        return Effects(
            outputs=probe.names,
            scale="scores" if scale.as_scores else "log odds" if model.target.classes else model.target.link,
            baseline=_short(probe.predict(scale.typical_cells)[0]),
            more_outputs=len(explained_outputs(model.target)) - len(probe.names),
            is_additive=scale.is_additive,
            columns_read=len(scale.columns),
            columns=[probe.effect(name, probe.cells) for name in names],
            interaction=None if scale.is_additive else probe.interaction(names[:_MOST_PAIRED]),
        )


def _with_dates_apart(
    model: TrainedModel, table: dict[str, Column]
) -> tuple[TrainedModel, dict[str, Column], dict[str, str]]:
    """The same model, with a column for each part of a date, as no grid of dates could show a weekly round.

    Also the table with those columns, and the date's name for each.
    """
    inputs, wholes = list(model.preparation.inputs), {}
    for place, item in enumerate(inputs):
        match item:
            case Input(source=Impute(value=median), transforms=(Calendar() as step, *others)):
                name, typical = f"{item.column}: {_PARTS[step.part]}", step.apply(np.array([median]))[0]
                if name not in wholes:
                    gaps, dates = table[item.column].missing, item.source.apply(table[item.column])
                    table[name] = Column(name, "numeric", np.where(gaps, np.nan, step.apply(dates)))
                inputs[place] = Input(name=item.name, column=name, source=Impute(value=typical), transforms=(*others,))
                wholes[name] = item.column
    columns = model.preparation.columns | dict.fromkeys(wholes, "numeric")
    preparation = model.preparation.model_copy(update={"inputs": tuple(inputs), "columns": columns})
    return replace(model, preparation=preparation), table, wholes


def _short(numbers: np.ndarray) -> list[float]:
    """Six digits. What has overflowed becomes a large number."""
    return [float(f"{number:z.6g}") for number in np.nan_to_num(numbers).clip(-1e300, 1e300).tolist()]


class _Probe:
    def __init__(self, model: TrainedModel, scale: LinkScale, table: Mapping[str, Column], rows: np.ndarray) -> None:
        self._model, self._scale, self._table, self._rows = model, scale, table, rows
        self.names = list(explained_outputs(model.target)[:_MOST_OUTPUTS])
        self._outputs = [(model.target.classes or model.target.names).index(name) for name in self.names]
        self._step_rows = 1 if scale.is_additive else max(2, _ROWS_OF_A_STEP // (1 + len(scale.owners) // _MOST_CELLS))
        self._sample = rows[: 1 if scale.is_additive else _SAMPLE]
        self.cells = scale.cells(table, self._sample)

    def predict(self, cells: np.ndarray) -> np.ndarray:
        return self._scale(cells)[:, self._outputs]

    def effect(self, name: str, cells: np.ndarray, outputs: slice = slice(None)) -> Effect:
        """Against the column's typical value, among these cells of the sample."""
        column, typical = self._table[name].take(self._rows), self._scale.typical_row[name]
        gaps, grid = column.missing, Grid(np.zeros(0), [])
        if column.has_levels:
            counts = column.counts()
            places = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(counts))])
            levels = [column.levels[place] for place in places]
            effects = self._against_typical(replace(column, values=places), cells)
            spread = [(float(place), float(count / len(gaps))) for place, count in enumerate(counts[places])]
        else:
            grid = grid_of(column.values[~gaps], self._knots(name), are_dates=column.kind == "date")
            grid = grid._replace(values=np.union1d(grid.values, typical.values))
            effects = self._accumulated(replace(column, values=grid.values), cells)
            effects, levels = effects - effects[grid.values.searchsorted(typical.values)], []
            spread = [(value, share * float(1 - gaps.mean())) for value, share in grid.spread]
        gap = self._against_typical(column.take(gaps.nonzero()[0][:1]), cells)[0] if gaps.any() else None
        return Effect(
            column=name,
            kind=typical.kind,
            unit=column.unit,
            values=grid.values.tolist(),
            levels=levels,
            more_levels=int(np.count_nonzero(column.counts())) - len(levels) if column.has_levels else 0,
            effects=[_short(own) for own in effects.T[outputs]],
            spread=[(value, round(share, 5)) for value, share in spread],
            is_logarithmic=grid.is_logarithmic,
            gap=None if gap is None else _short(gap[outputs]),
            gap_share=round(float(gaps.mean()), 5),
        )

    def _knots(self, name: str) -> list[float]:
        """Where the steps that the network reads bend."""
        firsts = (step for item in self._scale.inputs if item.column == name for step in item.transforms[:1])
        knots = sorted({x for step in firsts if isinstance(step, Curve) for x in step.x})
        return knots[:: 1 + len(knots) // _MOST_KNOTS]

    def _mean_with(self, name: str, own: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """[case, output] the mean over cells[case, row, cell], when this column has the cells own[case, cell]."""
        mixed = np.where(self._scale.cells_of(name), own[:, None], cells)
        predicted = self.predict(mixed.reshape(-1, mixed.shape[2]))
        return predicted.reshape(*mixed.shape[:2], len(self.names)).mean(1)

    def _against_typical(self, column: Column, cells: np.ndarray) -> np.ndarray:
        own = np.vstack([self._scale.typical_cells, self._scale.cells_with(column)])
        means = self._mean_with(column.name, own, cells[None, : 2 * self._step_rows])
        return means[1:] - means[0]

    def _accumulated(self, grid: Column, cells: np.ndarray) -> np.ndarray:
        values, own = self._table[grid.name].values[self._sample], self._scale.cells_with(grid)
        order = np.argsort(values, kind="stable")[: max(1, np.count_nonzero(~np.isnan(values)))]
        count = min(self._step_rows, len(order))
        middles = values[order].searchsorted(grid.values[:-1] / 2 + grid.values[1:] / 2)
        near = cells[order[(middles - count // 2).clip(0, len(order) - count)[:, None] + np.arange(count)]]
        steps = self._mean_with(grid.name, own[1:], near) - self._mean_with(grid.name, own[:-1], near)
        return np.vstack([np.zeros(len(self.names)), steps.cumsum(0)])

    def interaction(self, names: Sequence[str]) -> Interaction | None:
        """The pair whose effects fail most to add up, when a row takes their values from another."""
        cells, scale = self.cells[:_PAIRED_ROWS], self._scale
        donors = np.roll(cells, 1, axis=0)

        def taking(*taken: str) -> np.ndarray:
            return self.predict(np.where(np.any([scale.cells_of(name) for name in taken], axis=0), donors, cells))

        plain, singly = self.predict(cells), {name: taking(name) for name in names}
        excesses = {(a, b): plain - singly[a] - singly[b] + taking(a, b) for a, b in combinations(names, 2)}
        # Each excess is a sum of four values of the pair's own term.
        shares = {pair: np.nan_to_num((own**2).mean(0) / 4 / plain.var(0), posinf=0) for pair, own in excesses.items()}
        pair = max(shares, key=lambda pair: shares[pair].max(), default=None)
        if pair is None or shares[pair].max() < _LEAST_INTERACTION:
            return None
        output = int(shares[pair].argmax())
        along, held = sorted(pair, key=lambda name: self._table[name].has_levels or len(self._cases(name).values) < 3)
        cases, is_held = self._cases(held), scale.cells_of(held)
        return Interaction(
            column=held,
            kind=scale.typical_row[held].kind,
            cases=[None if gap else cell for cell, gap in zip(cases.cells().tolist(), cases.missing, strict=True)],
            output=self.names[output],
            share=round(min(1.0, float(shares[pair].max())), 4),
            effects=[
                self.effect(along, np.where(is_held, own, self.cells), slice(output, output + 1))
                for own in scale.cells_with(cases)
            ],
        )

    def _cases(self, name: str) -> Column:
        """The commonest levels; or a low, a middle and a high value, and a gap if those are common."""
        column = self._table[name].take(self._rows)
        if column.has_levels:
            codes, counts = np.unique(column.values, return_counts=True)
            return replace(column, values=np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_LINES]]))
        known = column.values[~column.missing]
        values = np.unique(np.quantile(known, [0.1, 0.5, 0.9], method="inverted_cdf")) if len(known) else known
        if len(values) == 1:
            values = np.unique(np.quantile(known, [0, 0.5, 1], method="inverted_cdf"))
        return replace(column, values=np.append(values, [np.nan] * bool(column.missing.mean() >= 0.05)))

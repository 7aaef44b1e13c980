"""Effects as tables: all their numbers, and the few points that spell an additive model out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evoframe.records import Effect, Effects
from evoframe.report.formatting import number, spelt
from evoframe.tables.cells.dates import spell_date
from evoframe.tables.cells.numbers import spell_number

_MOST_POINTS, _MOST_LEVELS = 12, 25
_TOLERANCE = 0.02  # of a curve's height


class Card(NamedTuple):
    column: str
    rows: list[tuple[str, list[str]]]  # a value, and its points for each output
    more_levels: int


def effect_rows(effects: Sequence[Effect], outputs: Sequence[str]) -> pd.DataFrame:
    """A gap has an empty value."""
    rows = [
        (effect.column, value, output, amount)
        for effect in effects
        for place, output in enumerate(outputs)
        for value, amount in [
            *zip(_values(effect), effect.effects[place], strict=True),
            *([("", effect.gap[place])] if effect.gap else []),
        ]
    ]
    return pd.DataFrame(rows, columns=["column", "value", "of", "effect"])


def point_rows(found: Effects) -> pd.DataFrame:
    start = pd.DataFrame({"column": "(baseline)", "value": "", "of": found.outputs, "effect": found.baseline})
    return pd.concat([start, effect_rows(found.columns, found.outputs)]).rename(columns={"effect": "points"})


def cards(found: Effects) -> list[Card]:
    """The baseline's, and one for each column."""
    largest = np.max([np.ptp(effect.effects, axis=1) for effect in found.columns if effect.effects[0]] or [[1]], axis=0)

    def written(points: Sequence[float]) -> list[str]:
        sizes = np.broadcast_to(largest, len(points)).tolist()
        return [
            number(own, like=size / 10).replace("-", "\N{MINUS SIGN}") for own, size in zip(points, sizes, strict=True)
        ]

    def card(effect: Effect) -> Card:
        points, values = np.array(effect.effects).T, effect.levels or effect.values
        commonest = np.sort(np.argsort([-share for _, share in effect.spread], kind="stable")[:_MOST_LEVELS])
        places = commonest.tolist() if effect.kind == "nominal" else _corners(np.array(effect.values), points)
        rows = [(spelt(values[place], effect.kind), written(points[place].tolist())) for place in places]
        rows += [(spelt(None, effect.kind), written(effect.gap))] if effect.gap else []
        return Card(effect.column, rows, effect.more_levels + max(0, len(effect.levels) - len(places)))

    return [Card("Baseline", [("every row", written(found.baseline))], 0), *map(card, found.columns)]


def _values(effect: Effect) -> list[str]:
    return effect.levels or list(map(spell_date if effect.kind == "date" else spell_number, effect.values))


def _corners(values: np.ndarray, points: np.ndarray) -> list[int]:
    """The places of a few values between which the curves are nearly straight: the ends, the typical one, and more."""
    if len(values) <= _MOST_POINTS:
        return list(range(len(values)))
    chosen = {0, len(values) - 1, int(np.abs(points).sum(1).argmin())}
    while len(places := sorted(chosen)) < _MOST_POINTS:
        misses = [np.abs(np.interp(values, values[places], own[places]) - own) / (np.ptp(own) or 1) for own in points.T]
        if not np.max(misses) > _TOLERANCE:
            break
        chosen.add(int(np.max(misses, axis=0).argmax()))
    return places

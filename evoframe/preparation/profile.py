"""What a model remembers of a training column, to tell when new rows differ from it."""

from typing import Any, Self

import numpy as np
from pydantic import SerializerFunctionWrapHandler, model_serializer

from evoframe.preparation.steps import Stored
from evoframe.tables.notation import Notation
from evoframe.tables.table import Column

_MOST_LEVELS = 1000


class Profile(Stored):
    gaps: bool = False  # whether it had any
    unit: str = ""
    range: tuple[float, float] | None = None
    notation: Notation = Notation()
    levels: tuple[str, ...] = ()  # the commonest, whether or not an input tells them apart
    commonest: str = ""  # level, which explanations start from
    spellings: dict[str, str] = {}  # as in `Column`

    @classmethod
    def of(cls, column: Column) -> Self:
        gaps = column.missing
        if not column.has_levels:
            ends = None if gaps.all() else (np.nanmin(column.values), np.nanmax(column.values))
            return cls(gaps=bool(gaps.any()), unit=column.unit, range=ends, notation=column.notation)
        counts = column.counts()
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
        levels = dict.fromkeys(column.levels[place] for place in commonest if counts[place])
        spellings = {written: level for written, level in column.spellings.items() if level in levels}
        first = column.levels[counts.argmax()] if levels else ""
        return cls(gaps=bool(gaps.any()), levels=tuple(levels), commonest=first, spellings=spellings)

    @model_serializer(mode="wrap")
    def _only_what_it_had(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        content = serialize(self)
        content["notation"] = {key: value for key, value in content.get("notation", {}).items() if value is not None}
        return {key: value for key, value in content.items() if value}

"""The record of every candidate that a model's searches trained: as a frame, and as a CSV file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_type_hints
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from evoframe.errors import UsageError
from evoframe.records import CandidateRecord, ModelRecord
from evoframe.store.files import csv_bytes

_TYPES = {
    name: kind if kind in (int, bool) else float if name in ("error", "cost") else object
    for name, kind in get_type_hints(CandidateRecord).items()
}


def candidates_of(records: Sequence[CandidateRecord]) -> pd.DataFrame:
    """Of one search. A candidate that diverged has an infinite error."""
    frame = pd.DataFrame(records, columns=CandidateRecord._fields)
    return frame.astype(_TYPES).fillna({"error": np.inf, "cost": np.inf})


def candidates_bytes(searches: Mapping[str, Sequence[CandidateRecord]]) -> bytes:
    """`searches` has them by their names in `history.csv`."""
    frames = {name: candidates_of(records) for name, records in searches.items()}
    return csv_bytes(with_plain_cells(pd.concat(frames, names=["search"]).reset_index(level=0)))


def with_plain_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """With text in place of the tuples."""
    return frame.assign(parents=frame["parents"].map(_cell), operators=frame["operators"].map(_cell))


def read_candidates(file: Path, model: ModelRecord) -> pd.DataFrame:
    types, count = {"search": str, **_TYPES}, sum(search.candidates for search in model.named_searches.values())
    try:
        as_text = {"error": object, "cost": object}  # Python then reads their last digits exactly.
        frame = pd.read_csv(file, usecols=list(types), dtype=types | as_text, na_filter=False).astype(types)
        frame["parents"] = [tuple(map(int, _items(cell))) for cell in frame["parents"]]
        frame["operators"] = list(map(_items, frame["operators"]))
        if len(frame) != count:
            raise ValueError(f"it has {len(frame):,} of {count:,} rows")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{file} is damaged: {error}") from None
    return frame


def _cell(items: Sequence[object]) -> str:
    """Blanks part the items, and an apostrophe guards a cell, so a name spells both as a URL would."""
    return " ".join(re.sub(r"[\s'%]", lambda found: quote(found[0]), str(item)) for item in items)


def _items(cell: str) -> tuple[str, ...]:
    return tuple(map(unquote, cell.removeprefix("'").split()))

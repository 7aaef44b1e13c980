"""What a reader returns."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's cells under their columns' names. Cells may be plain text: evoframe works out what each column is."""

    frame: "pd.DataFrame"
    _: KW_ONLY
    lines: Sequence[int] | np.ndarray | None = None  # [row] its line in the file; by default its number from 1
    bad_rows: Mapping[int, str] = field(default_factory=dict)  # line: why it is not in the frame
    # People lay out such a file as they like: look for empty rows, repeated headers, totals and mistyped labels.
    # Its categorical columns are only compact text.
    free_form: bool = False
    reading: Mapping[str, str] = field(default_factory=dict)  # option: what was chosen for it
    notices: Sequence[str] = ()
    weights: Sequence[float] | np.ndarray | None = None  # [row] if the format has them outside its columns

    def __post_init__(self) -> None:
        import pandas as pd

        if not isinstance(self.frame, pd.DataFrame):
            raise TypeError(f"a Sheet holds a pandas data frame, not {type(self.frame).__name__}")
        for noun, values in (("line number", self.lines), ("weight", self.weights)):
            if values is not None and len(values) != len(self.frame):
                raise ValueError(f"a Sheet needs one {noun} for each row")
        if not (isinstance(self.bad_rows, Mapping) and isinstance(self.reading, Mapping)):
            raise TypeError("a Sheet's `bad_rows` and `reading` are dicts")
        if not isinstance(self.notices, list | tuple):
            raise TypeError("a Sheet's `notices` are a list")

    def _line_numbers(self) -> np.ndarray:
        return np.arange(1, len(self.frame) + 1) if self.lines is None else np.asarray(self.lines, np.int64)

"""Check rows, and carry them to and from the kernels."""

from collections.abc import Callable, Sequence

import numpy as np

from evoframe.kernels.blocks import aligned_zeros, block_count, pack, unpack
from evoframe.kernels.lanes import WIDTH

ROWS_AT_ONCE = 16_384


def checked_matrix(matrix: np.ndarray, what: str, columns: int | None = None) -> np.ndarray:
    """A read-only float32 view or copy: one array type, so that each kernel compiles once."""
    matrix = np.ascontiguousarray(matrix, np.float32).view()
    if matrix.ndim != 2 or columns not in (None, matrix.shape[1]):
        raise ValueError(f"{what} must have the shape [rows, {columns or 'columns'}], not {list(matrix.shape)}")
    if matrix.size and not (np.isfinite(matrix.min()) and np.isfinite(matrix.max())):
        raise ValueError(f"{what} must be finite")
    matrix.flags.writeable = False
    return matrix


def checked_rows(rows: Sequence[int] | np.ndarray, count: int) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.ndim != 1 or (rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= count)):
        raise ValueError(f"rows must be a list of whole numbers from 0 to {count - 1}")
    return rows.astype(np.int64)


def to_blocks(matrix: np.ndarray) -> np.ndarray:
    """All the rows of a checked matrix."""
    stride = matrix.shape[1] * WIDTH
    cells = aligned_zeros(block_count(len(matrix)) * stride)
    pack(matrix, np.arange(len(matrix), dtype=np.int64), cells, stride)
    return cells


def in_slices(matrix: np.ndarray, compute: Callable[[np.ndarray, int], np.ndarray]) -> np.ndarray:
    """Join the results of a function of blocks and of the number of rows in them."""
    parts = (matrix[start : start + ROWS_AT_ONCE] for start in range(0, max(1, len(matrix)), ROWS_AT_ONCE))
    return np.concatenate([compute(to_blocks(part), len(part)) for part in parts])


def map_rows(matrix: np.ndarray, columns: int, compute: Callable[[np.ndarray, np.ndarray], None]) -> np.ndarray:
    """Return float32[rows, columns] from a kernel that reads blocks of rows and fills blocks of results."""

    def of_blocks(cells: np.ndarray, rows: int) -> np.ndarray:
        results = aligned_zeros(block_count(rows) * columns * WIDTH)
        if rows:
            compute(cells, results)
        return np.ascontiguousarray(unpack(results, rows, columns))

    return in_slices(matrix, of_blocks)

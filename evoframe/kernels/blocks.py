"""Rows laid out for the vector kernels: flat float32, as [block][column][WIDTH rows]."""

import numpy as np

from evoframe.kernels.jit import kernel
from evoframe.kernels.lanes import NEGLIGIBLE, WIDTH


def block_count(rows: int) -> int:
    return -(-rows // WIDTH)


def aligned_zeros(size: int) -> np.ndarray:
    return _aligned(np.zeros(size + 16, np.float32))


def aligned_empty(size: int) -> np.ndarray:
    return _aligned(np.empty(size + 16, np.float32))


def _aligned(padded: np.ndarray) -> np.ndarray:
    """Start on a cache line, so that no vector load straddles two."""
    skip = -padded.ctypes.data % 64 // 4
    return padded[skip : skip - 16]


@kernel
def pack(matrix: np.ndarray, rows: np.ndarray, cells: np.ndarray, stride: int) -> None:
    """Copy matrix[rows] into blocks that start `stride` cells apart."""
    for place in range(len(rows)):
        at = place // WIDTH * stride + place % WIDTH
        for column in range(matrix.shape[1]):
            value = matrix[rows[place], column]
            cells[at + column * WIDTH] = 0.0 if abs(value) < NEGLIGIBLE else value


def unpack(cells: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return cells.reshape(-1, columns, WIDTH).transpose(0, 2, 1).reshape(-1, columns)[:rows]

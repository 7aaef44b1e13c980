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


@kernel
def pack_input(values: np.ndarray, ramp: np.ndarray, limit: np.float32, cells: np.ndarray, stride: int) -> bool:
    """Copy float64 values, within the limit, into one column of blocks. Return whether none is NaN.

    `ramp` is empty, or holds left, right, low and high. It is applied first, and rounds as a `Curve` does.
    """
    is_ramp, faults = len(ramp) > 0, False
    left, right, low, high = (ramp[0], ramp[1], ramp[2], ramp[3]) if is_ramp else (0.0, 1.0, 0.0, 1.0)
    for start in range(0, len(values), WIDTH):
        first, at = np.uint64(start), np.uint64(start // WIDTH * stride)
        for lane in range(np.uint64(WIDTH if start + WIDTH < len(values) else len(values) - start)):
            x = values[first + lane]
            if is_ramp:
                x = left if x < left else x  # One choice at a time compiles to a plain minimum or maximum.
                x = ((right if x > right else x) - left) / (right - left) * (high - low) + low
            value = np.float32(x)
            value = -limit if value < -limit else value
            value = limit if value > limit else value
            faults |= value != value
            cells[at + lane] = np.float32(0) if abs(value) < np.float32(NEGLIGIBLE) else value
    return not faults


def unpack(cells: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return cells.reshape(-1, columns, WIDTH).transpose(0, 2, 1).reshape(-1, columns)[:rows]

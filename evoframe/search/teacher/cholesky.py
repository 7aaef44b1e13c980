"""LAPACK's solver for positive definite systems. SciPy's own wrappers hold Python's lock while it runs."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg import LinAlgError

_sposv = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 8)(
    get_cython_function_address("scipy.linalg.cython_lapack", "sposv")
)


def solved(matrix: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The diagonal of the symmetric matrix's Cholesky factor, and the solution. The matrix may be used up."""
    factor, solution = np.require(matrix, np.float32, ["C", "W"]), np.array(right, np.float32, order="F")
    if solution.ndim != 2 or factor.shape != (len(solution),) * 2:
        raise ValueError("a square matrix, and a right side with as many rows, are needed")
    size, columns = (ctypes.byref(ctypes.c_int(count)) for count in solution.shape)
    failure = ctypes.c_int()
    _sposv(b"L", size, columns, factor.ctypes.data, size, solution.ctypes.data, size, ctypes.byref(failure))
    if failure.value:
        raise LinAlgError
    return factor.diagonal(), solution

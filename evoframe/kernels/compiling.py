"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.codegen import get_host_cpu_features

# Kernels allocate nothing, so they run without Numba's reference counts, which threads would fight over.
_FLAGS = {"nogil": True, "error_model": "numpy", "_nrt": False}

# Numba's cache notices edits only in the cached function's own file, and not NUMBA_BOUNDSCHECK.
_SOURCES = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = hashlib.sha256(_SOURCES + bytes(bool(numba.config.BOUNDSCHECK))).hexdigest()[:12]

# A tile keeps five vectors in registers. With fewer registers than AVX-512 has, they would spill to memory.
_FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
HAS_REGISTERS_FOR_TILES = "+avx512f" in _FEATURES

inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_FLAGS)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, on first use, and keep the machine code on disk."""
    function.__qualname__ += f"_{_EDITION}"  # names the cache's files
    try:
        return numba.njit(cache=True, **_FLAGS)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(**_FLAGS)(function)

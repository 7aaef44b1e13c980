"""How kernels are compiled and cached."""

import hashlib
import pickle
import platform
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import get_host_cpu_features
from numba.core.serialize import dumps

Compiler = Callable[[str, str, object], None]  # takes a kernel's module, name and signature

# Kernels allocate nothing, so they run without Numba's reference counts, which threads would fight over.
_FLAGS = {"nogil": True, "error_model": "numpy", "_nrt": False}

# Numba's cache notices edits only in the cached function's own file, and not NUMBA_BOUNDSCHECK.
_SOURCES = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = hashlib.sha256(_SOURCES + bytes(bool(numba.config.BOUNDSCHECK))).hexdigest()[:12]

_FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
_IS_ARM = platform.machine().lower() in ("aarch64", "arm64")
# The floats in a vector register, and the number of registers: of NEON, AVX-512 and AVX2.
REGISTER, REGISTERS = (4, 32) if _IS_ARM else (16, 32) if "+avx512f" in _FEATURES else (8, 16)

inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_FLAGS)
called = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_FLAGS)  # where inlining would only cost time
expanded = numba.njit(inline="always", **_FLAGS)  # never compiled by itself, so it may return part of an array


class _CheckedFiles:
    """Numba's cache files, with a checksum. A fault in them costs a compilation, where Numba would raise or crash."""

    def __init__(self, files: IndexDataCacheFile) -> None:
        self._files = files

    def load(self, key: object) -> Any:
        try:
            if (entry := self._files.load(key)) is None:
                return None
            checksum, content = entry
            if hashlib.sha256(content).digest() == checksum:
                # After a failed write, the index may name a file that holds other code.
                saved_key, code = pickle.loads(content)
                return code if saved_key == key else None
        except Exception:  # Unpickling a damaged file can raise anything.
            self.flush()
        return None

    def save(self, key: object, code: object) -> None:
        content = dumps((key, code))
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            self._files.save(key, (hashlib.sha256(content).digest(), content))

    def flush(self) -> None:
        with suppress(OSError):
            self._files.flush()


class _Cache(FunctionCache):
    on_miss: ClassVar[Compiler | None] = None

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def load_overload(self, signature: object, context: object) -> Any:
        if (compiled := super().load_overload(signature, context)) is None and _Cache.on_miss:
            _Cache.on_miss(self._py_func.__module__, self._py_func.__name__, signature)
            return super().load_overload(signature, context)
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # The folder may have become unwritable.
            super().save_overload(signature, compiled)


def delegate_compiling(compiler: Compiler) -> None:
    """Have another process compile what the cache lacks, so that many workers do not each compile it."""
    _Cache.on_miss = compiler


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, on first use, and keep the machine code on disk."""
    function.__qualname__ += f"_{_EDITION}"  # names the cache's files
    dispatcher = numba.njit(**_FLAGS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        dispatcher._cache = _Cache(function)
    return dispatcher

"""How kernels are compiled and cached."""

import hashlib
import pickle
import platform
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import filelock
import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps

# Kernels allocate nothing, so they run without Numba's reference counts, which threads would fight over.
_FLAGS = {"nogil": True, "error_model": "numpy", "_nrt": False}
CACHE_MISS = "evoframe:cache_miss"  # an event that lasts until the kernel is compiled, here or by another process
_PATIENCE = 120  # seconds, with another process that compiles the same kernel: it may have been suspended

# Numba's cache notices edits only in the cached function's own file, and not NUMBA_BOUNDSCHECK.
_SOURCES = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = hashlib.sha256(_SOURCES + bytes(bool(numba.config.BOUNDSCHECK))).hexdigest()[:12]

_FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
_IS_ARM = platform.machine().lower() in ("aarch64", "arm64")
# The floats in a vector register, and the number of registers: of NEON, AVX-512 and AVX2.
REGISTER, REGISTERS = (4, 32) if _IS_ARM else (16, 32) if "+avx512f" in _FEATURES else (8, 16)


class _HelperLibrary(JITCodeLibrary):
    """A helper runs only as part of a kernel, so it stays LLVM IR, to be optimised and assembled with the kernel."""

    codegen: Any = SimpleNamespace(set_env=lambda *_: None)  # There is no machine code to write an address into.

    def _optimize_functions(self, _: object) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _: object, *others: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *others)


_HELPER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": _HelperCompiler, **_FLAGS}
inlined = numba.njit(forceinline=True, **_HELPER)
called = numba.njit(**_HELPER)  # where inlining would only cost time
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

    def has_entries(self) -> bool:
        with suppress(Exception):
            return bool(self._files._load_index())
        return False

    def flush(self) -> None:
        with suppress(OSError):
            self._files.flush()


class _Cache(FunctionCache):
    """Of the processes that lack a kernel at one time, one compiles it, and the others wait and load it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)
        self._lock_path, self._turn = Path(self.cache_path, f"{function.__qualname__}.lock"), ExitStack()

    def compile(self, numbas_own: Callable[[object], Any], signature: object) -> Any:
        with global_compiler_lock, self._turn:
            return numbas_own(signature)

    def load_overload(self, signature: object, context: object) -> Any:
        if (compiled := super().load_overload(signature, context)) is not None:
            return compiled
        self._turn.enter_context(event.trigger_event(CACHE_MISS))
        with suppress(OSError):  # It may have waited too long, or the folder may have no locks.
            self._turn.enter_context(filelock.FileLock(self._lock_path, timeout=_PATIENCE, fallback_to_soft=False))
        return super().load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # The folder may have become unwritable.
            super().save_overload(signature, compiled)


def is_cached(dispatcher: Any) -> bool:
    """Or cannot be, so that another process cannot compile it for this one."""
    cache = dispatcher._cache
    return not isinstance(cache, _Cache) or bool(dispatcher.signatures) or cache._cache_file.has_entries()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, on first use, and keep the machine code on disk."""
    function.__qualname__ += f"_{_EDITION}"  # names the cache's files
    dispatcher = numba.njit(**_FLAGS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        dispatcher._cache = cache = _Cache(function)
        dispatcher.compile = partial(cache.compile, dispatcher.compile)
    return dispatcher

"""The source of plugins and libraries. Python imports a module once, but its file may be edited later."""

import sys
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from weakref import WeakKeyDictionary

from evoframe.digests import digest, source_digest
from evoframe.errors import printable
from evoframe.registry.references import code_within
from evoframe.training.import_time import IMPORTED_AT

# Their versions, like Python's, are in every key of the journal.
_VERSIONED = {"evoframe", "evoframe_plugins", "numba", "numpy", "scipy", "sklearn", *sys.builtin_module_names}
_REQUIRED = {"pandas", "pluggy", "pydantic", "pydantic_core"}  # known without the slow scan of all distributions

_imported_at: WeakKeyDictionary[ModuleType, float] = WeakKeyDictionary()
_as_imported: WeakKeyDictionary[ModuleType, str | None] = WeakKeyDictionary()  # None once that is in doubt
_first_seen: WeakKeyDictionary[ModuleType, tuple[object, bytes]] = WeakKeyDictionary()  # its spec, and its source


@contextmanager
def noting_imports() -> Iterator[None]:
    before, now = set(sys.modules), time.time()
    try:
        yield
    finally:
        for name in sys.modules.keys() - before:
            if isinstance(module := sys.modules.get(name), ModuleType):
                _imported_at[module] = now


def is_evoframes(module: str) -> bool:
    return module.partition(".")[0] in ("evoframe", "evoframe_plugins")


def is_library(package: str) -> bool:
    """Whether it comes with Python or from a package index, and so is not code that the user is working on."""
    if package in _VERSIONED or package in _REQUIRED:
        return True
    paths = [] if package == "__main__" else _paths(package)
    if package in sys.stdlib_module_names:
        return all(path.is_relative_to(sys.base_prefix) for path in paths)  # unless a user's file hides it
    is_installed = paths and all({"site-packages", "dist-packages"} & {*path.parts} for path in paths)
    return bool(is_installed) and any(map(_is_from_an_index, _distributions().get(package, ())))


_distributions = cache(packages_distributions)


@cache
def _is_from_an_index(name: str) -> bool:
    """pip notes any other origin. conda notes the folder in which each of its packages was built."""
    found = distribution(name)
    return found.read_text("direct_url.json") is None or "conda" in (found.read_text("INSTALLER") or "")


def library_digest(package: str) -> str:
    """Of its source, which may be patched under the same version number."""
    if package in _VERSIONED or package in sys.stdlib_module_names:
        return package
    if module := sys.modules.get(package):
        return _as_imported.get(module) or package_digest(module)
    return _on_disk(_paths(package))


def package_digest(package: ModuleType) -> str:
    """If the code that runs may not be that of the files, a digest that nothing else has."""
    on_disk = _on_disk(paths := _paths(package.__name__))
    if package not in _as_imported:
        _as_imported[package] = None if _is_edited(package, paths) else on_disk
    if _as_imported[package] == on_disk:
        return on_disk
    _as_imported[package] = None  # It may be reloaded, and the edit then undone.
    warn_of_edit(package.__name__, " Until then, searches are not reused from the journal.")
    return uuid.uuid4().hex


def is_outdated(name: str, code: CodeType | None = None) -> bool:
    """Whether a module's file has changed since this import of it was first seen, or no longer holds this code."""
    spec = getattr(module := sys.modules.get(name), "__spec__", None)
    if module and spec and type(spec.loader) is SourceFileLoader:
        with suppress(OSError):
            source = Path(spec.origin).read_bytes()
            if _first_seen.get(module, [None])[0] is not spec:  # `importlib.reload` makes a new spec.
                _first_seen[module] = spec, source
            is_lost = code is not None and code.co_filename == spec.origin and code not in _compiled(source)
            return is_lost or source != _first_seen[module][1]
    return False


def warn_of_edit(module: str, consequence: str = "") -> None:
    message = f"{module} was edited while Python ran, so its earlier code may still be running."
    warnings.warn(printable(f"{message} Restart Python to be sure of the new code.{consequence}"), stacklevel=1)


@lru_cache(64)
def _compiled(source: bytes) -> set[CodeType]:
    try:
        return set(code_within(compile(source, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return set()


def _paths(package: str) -> list[Path]:
    """Without importing it."""
    if module := sys.modules.get(package):
        places = getattr(module, "__path__", [getattr(module, "__file__", None)])
    else:
        spec = find_spec(package) if package else None
        places = (spec.submodule_search_locations or [spec.origin]) if spec else []
    return [Path(place) for place in places if place and Path(place).exists()]


def _on_disk(paths: list[Path]) -> str:
    return digest(*sorted(map(source_digest, paths)))


def _is_edited(package: ModuleType, paths: list[Path]) -> bool:
    """Since its import or, if the user's program imported it, since evoframe's."""
    since, now = _imported_at.get(package, IMPORTED_AT), time.time()
    files = (file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path]))
    return any(since < file.stat().st_mtime <= now for file in files)

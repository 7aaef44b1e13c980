"""The source of the packages that plugins come from. Python imports one once, but its files may be edited later."""

import sys
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from evoframe.digests import digest, source_digest
from evoframe.errors import printable
from evoframe.training.import_time import IMPORTED_AT

_imported_at: WeakKeyDictionary[ModuleType, float] = WeakKeyDictionary()
_as_imported: WeakKeyDictionary[ModuleType, str | None] = WeakKeyDictionary()  # None once that is in doubt


@contextmanager
def noting_imports() -> Iterator[None]:
    before, now = set(sys.modules), time.time()
    try:
        yield
    finally:
        for name in sys.modules.keys() - before:
            if isinstance(module := sys.modules.get(name), ModuleType):
                _imported_at[module] = now


def package_digest(package: ModuleType) -> str:
    """If the code that runs may not be that of the files, a digest that nothing else has."""
    places = getattr(package, "__path__", [getattr(package, "__file__", None)])
    paths = [Path(place) for place in places if place and Path(place).exists()]
    on_disk = digest(*sorted(map(source_digest, paths)))
    if package not in _as_imported:
        _as_imported[package] = None if _is_edited(package, paths) else on_disk
    if _as_imported[package] == on_disk:
        return on_disk
    _as_imported[package] = None  # It may be reloaded, and the edit then undone.
    message = (
        f"the plugin {package.__name__} was edited while Python ran, so its earlier code may still be running. "
        "Restart Python to be sure of the new code. Until then, searches are not reused from the journal."
    )
    warnings.warn(printable(message), stacklevel=1)
    return uuid.uuid4().hex


def _is_edited(package: ModuleType, paths: list[Path]) -> bool:
    """Since its import or, if the user's program imported it, since evoframe's."""
    since, now = _imported_at.get(package, IMPORTED_AT), time.time()
    files = (file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path]))
    return any(since < file.stat().st_mtime <= now for file in files)

"""What a worker needs of the user's code, and the check that it would run the same as this process."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple, Self

from evoframe.registry.discovery import PluginFile
from evoframe.registry.fingerprints import Fingerprint

_confirmed: set[str] = set()  # A search may change its module's globals, so a worker compares each digest only once.


class UserCode(NamedTuple):
    files: Sequence[PluginFile] = ()
    modules: Sequence[tuple[str, list[str], str]] = ()  # each with the globals that are used, and their digest

    @classmethod
    def of(cls, files: Sequence[PluginFile], fingerprints: Iterable[Fingerprint]) -> Self:
        used: dict[str, set[str]] = {}
        for fingerprint in fingerprints:
            for module, names in fingerprint.globals.items():
                used.setdefault(module, set()).update(names)
        used.pop("__main__", None)  # What a script or a notebook defines is sent whole, or stays here.
        modules = ((module, sorted(names), _digest(module, sorted(names))) for module, names in used.items())
        return cls(files, [(module, names, found) for module, names, found in modules if found])

    def load(self) -> None:
        for file in self.files:
            file.load()

    def difference(self) -> str | None:
        """On a worker: a module that is not as it is in the run's process. Plugin files get a second chance."""
        if self._differing():
            for file in self.files:
                file.forget()
        module = self._differing()
        return next((file.path for file in self.files if file.module == module), module)

    def _differing(self) -> str | None:
        self.load()
        for module, names, expected in self.modules:
            if expected not in _confirmed and _digest(module, names) not in (expected, None):
                return module
        _confirmed.update(expected for _, _, expected in self.modules)
        return None


def _digest(module: str, names: Sequence[str]) -> str | None:
    """None for a module that cannot be imported, and so cannot run either."""
    with suppress(ImportError, ValueError):
        namespace = vars(import_module(module))
        return Fingerprint({name: namespace.get(name) for name in names}).digest
    return None

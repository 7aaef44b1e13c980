"""The components that the loaded plugins offer, by kind and name."""

import inspect
import sys
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pluggy

from evoframe.api import Component
from evoframe.api.faults import place_of, raised_at
from evoframe.digests import digest, source_digest
from evoframe.errors import UsageError, unknown
from evoframe.options import complaint
from evoframe.registry.discovery import PluginFile, installed
from evoframe.registry.hooks import KINDS, Hooks, kind_of
from evoframe.registry.rules import check_class, check_hooks

__all__ = ["KINDS", "PluginFile", "Registry"]


class Registry:
    def __init__(self, files: Sequence[PluginFile] = ()) -> None:
        self.files = tuple(files)
        self.origins: dict[type, str] = {}
        self._manager = pluggy.PluginManager("evoframe")
        self._manager.add_hookspecs(Hooks)
        self._installed = list(installed())
        plugins = [*self._installed, *((file.path, file.load()) for file in files)]
        self._origin_of_plugin = {id(plugin): origin for origin, plugin in plugins}
        for _, plugin in plugins:
            self.register(plugin)
        self._components = {kind: self._collect(kind) for kind in KINDS}

    def register(self, plugin: object) -> None:
        if not self._manager.is_registered(plugin):
            check_hooks(plugin, self._manager)
            self._manager.register(plugin, name=str(id(plugin)))

    def _collect(self, kind: str) -> dict[str, Any]:
        found: dict[str, type] = {}
        for hook in getattr(self._manager.hook, KINDS[kind].hook).get_hookimpls():
            for component in _supplied(hook.function):
                check_class(component, kind, hook.function)
                if (first := found.setdefault(component.name, component)) is not component:
                    places = f"{place_of(first)} and {place_of(component)}"
                    raise UsageError(f'two plugins have a {kind} named "{component.name}": {places}. Rename one.')
                self.origins.setdefault(component, self._origin_of_plugin[id(hook.plugin)])
        return found

    def components(self, kind: str) -> dict[str, Any]:
        return self._components[kind]

    def build(self, base: type, choice: Any) -> Any:
        """The component for a name, or for a table of `use` and options. Meant to run inside pydantic's validation."""
        kind = kind_of(base)
        options = dict(choice) if isinstance(choice, dict) else {"use": choice}
        name, known = options.pop("use", None), self.components(kind)
        if not isinstance(name, str):
            form = f'give the name of a {kind}, or a table such as {{ use = "name", option = 1 }}'
            raise complaint(f"{form}, not {choice!r}. Choices: {', '.join(sorted(known))}.")
        if name not in known:
            raise complaint(unknown(kind, name, known))
        return known[name].model_validate(options, context=self.build)

    def announce(self, hook: str, event: object) -> None:
        """Tell the observers. One that raises gets a warning: it must not change the results."""
        try:
            getattr(self._manager.hook, hook)(event=event)
        except Exception as error:
            warnings.warn(f"{raised_at(error, None)}: {hook} raised {type(error).__name__}: {error}", stacklevel=1)

    @cached_property
    def code_digest(self) -> str:
        """Changes with the source of any plugin, the other modules of its package included."""
        modules = {inspect.getmodule(plugin) for _, plugin in self._installed} | set(
            map(inspect.getmodule, self.origins)
        )
        packages = [sys.modules[name] for name in {module.__name__.partition(".")[0] for module in modules if module}]
        paths = {path for package in packages for path in getattr(package, "__path__", [package.__file__])}
        paths -= {None, *(file.path for file in self.files)}
        sources = sorted(source_digest(Path(path)) for path in paths if Path(path).exists())
        return digest(*sources, *(file.source for file in self.files))


def _supplied(hook: Any) -> Sequence[type[Component]]:
    try:
        supplied = hook()
        supplied = list(supplied) if inspect.isgenerator(supplied) else supplied
    except Exception as error:
        place = raised_at(error, hook.__code__.co_filename)
        raise UsageError(f"{place}: {hook.__name__} raised {type(error).__name__}: {error}") from error
    if not isinstance(supplied, list | tuple):
        raise UsageError(f"{place_of(hook)}: {hook.__name__} must return a list of classes, not {supplied!r}")
    return supplied

"""The components that the loaded plugins offer, by kind and name."""

import inspect
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache, cached_property
from typing import Any

import pluggy
from pydantic import ValidationError

from evoframe.api import Component, Normalizer, Stage
from evoframe.api.faults import described, place_of, raised_at
from evoframe.digests import digest
from evoframe.errors import UsageError, printable, unknown
from evoframe.options import complaint
from evoframe.registry.discovery import PluginFile, installed
from evoframe.registry.hooks import KINDS, Hooks, kind_of
from evoframe.registry.plugin_checks import check_hooks, check_offered, check_supplied
from evoframe.registry.source_digests import package_digest

__all__ = ["KINDS", "PluginFile", "Registry"]


class Registry:
    def __init__(self, files: Sequence[PluginFile] = ()) -> None:
        self.files = tuple(files)
        self.origins: dict[type, str] = {}
        self._warned: set[pluggy.HookImpl] = set()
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
            check_offered(plugin, self._manager)

    def _collect(self, kind: str) -> dict[str, Any]:
        found: dict[str, type] = {}
        for hook in getattr(self._manager.hook, KINDS[kind].hook).get_hookimpls():
            for component in _supplied(hook.function):
                check_supplied(component, kind, hook.function)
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
            hint = "" if get_close_matches(name, known) else " If it is your own, list its file under `plugins`."
            raise complaint(unknown(kind, name, known) + hint)
        component = known[name]
        try:
            built = component.model_validate(options, context=self.build)
        except ValidationError:
            raise
        except (Exception, SystemExit) as error:  # from a validator, or from a type that pydantic cannot check
            place = raised_at(error, component.__module__, place_of(component))
            raise complaint(f"{place}: the options of {component.__name__} raised {described(error)}") from error
        if kind == "model":
            self._check_default_normalizer(component)
        return built

    def _check_default_normalizer(self, model: Any) -> None:
        try:
            self.build(Normalizer, model.default_normalizer)
        except ValueError as error:
            reason = described(error) if isinstance(error, ValidationError) else error
            raise complaint(f"{place_of(model)}: `default_normalizer` of {model.__name__}: {reason}") from None

    def announce(self, hook: str, event: object) -> None:
        """Tell the observers. One that raises gets a warning, once: it must not end the run or silence others."""
        for observer in reversed(getattr(self._manager.hook, hook).get_hookimpls()):  # as pluggy calls them
            try:
                observer.function(*(event for _ in observer.argnames))
            except (Exception, SystemExit) as error:
                if observer not in self._warned:
                    self._warned.add(observer)
                    place = raised_at(error, observer.function.__module__)
                    warnings.warn(printable(f"{place}: {hook} raised {described(error)}"), stacklevel=1)

    @contextmanager
    def announcing(self, stage: Stage) -> Iterator[None]:
        self.announce("evoframe_stage_started", stage)
        yield
        self.announce("evoframe_stage_finished", stage)

    @cached_property
    def source_digests(self) -> dict[str, str]:
        """By origin. Each changes with the plugin's source, the other modules of its package included."""
        parts: dict[str, set[str]] = {file.path: {digest(file.source)} for file in self.files}
        of_package, files = cache(package_digest), {file.module for file in self.files}
        for origin, part in [*self._installed, *((origin, cls) for cls, origin in self.origins.items())]:
            if (module := inspect.getmodule(part)) and module.__name__ not in files:
                parts.setdefault(origin, set()).add(of_package(sys.modules[module.__name__.partition(".")[0]]))
        return {origin: digest(*sorted(found)) for origin, found in parts.items()}

    @cached_property
    def code_digest(self) -> str:
        """evoframe's own source counts too, since it may have been edited or upgraded after its import."""
        return digest(package_digest(sys.modules["evoframe"]), *sorted(self.source_digests.values()))


def _supplied(hook: Any) -> Sequence[type[Component]]:
    try:
        supplied = hook()
        supplied = list(supplied) if inspect.isgenerator(supplied) else supplied
    except (Exception, SystemExit) as error:
        raise UsageError(f"{raised_at(error, hook.__module__)}: {hook.__name__} raised {described(error)}") from error
    if not isinstance(supplied, list | tuple):
        raise UsageError(f"{place_of(hook)}: {hook.__name__} must return a list of classes, not {supplied!r}")
    return supplied

"""The mistakes in a plugin that can be seen when it is loaded."""

import inspect
from typing import Any

import pluggy

from evoframe.api.faults import place_of
from evoframe.errors import UsageError, unknown
from evoframe.registry.hooks import KINDS, Hooks

RESERVED_OPTIONS = frozenset({"use", "grid", "encoder", "normalizer", "reducer"})


def check_hooks(plugin: object, manager: pluggy.PluginManager) -> None:
    """pluggy would pass over an unmarked hook, and never give a value to an argument that has a default."""
    known = [name for name in vars(Hooks) if name.startswith("evoframe_")]
    for name, function in inspect.getmembers(plugin, inspect.isroutine):
        marks = manager.parse_hookimpl_opts(plugin, name)
        if marks is None:
            if name in known:
                raise UsageError(f"{place_of(function)}: {name} needs the decorator @evoframe.hookimpl")
            continue
        hook = marks.get("specname") or name
        if hook not in known:
            if marks.get("optionalhook"):
                continue
            raise UsageError(f"{place_of(function)}: {unknown('hook', hook, known)}")
        offered = list(inspect.signature(getattr(Hooks, hook)).parameters)[1:]
        taken = inspect.signature(function).parameters.values()
        if any(argument.name not in offered or argument.default is not argument.empty for argument in taken):
            raise UsageError(f"{place_of(function)}: write {hook}({', '.join(offered)}), with no default values")


def check_class(component: Any, kind: str, hook: Any) -> None:
    base = KINDS[kind].base
    if not (isinstance(component, type) and issubclass(component, base)):
        raise UsageError(
            f"{place_of(hook)}: {hook.__name__} must return subclasses of evoframe.{base.__name__}, not {component!r}"
        )
    if "name" in component.model_fields:
        fault = 'has `name` as an option. Write `name = "..."` with no annotation'
    elif not isinstance(getattr(component, "name", None), str):
        fault = 'needs a line `name = "..."`'
    elif inspect.isabstract(component):
        fault = f"needs the method {', '.join(sorted(component.__abstractmethods__))}"
    elif reserved := RESERVED_OPTIONS & component.model_fields.keys():
        fault = f"has the option {', '.join(sorted(reserved))}, which is reserved. Rename it"
    else:
        return
    raise UsageError(f"{place_of(component)}: {component.__name__} {fault}.")

"""The mistakes in a plugin that can be seen when it is loaded."""

import inspect
from collections.abc import Iterator
from typing import Any, get_args

import pluggy

from evoframe.api import Component, Reader
from evoframe.api.faults import place_of
from evoframe.errors import UsageError, unknown
from evoframe.registry.hooks import KINDS, Hooks, kind_of
from evoframe.tables.dataset import Task

RESERVED_OPTIONS = frozenset({"use", "grid", "encoder", "normalizer", "target_normalizer", "reducer"})
_BASES = tuple(kind.base for kind in KINDS.values())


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
        if marks.get("wrapper") or marks.get("hookwrapper"):
            raise UsageError(f"{place_of(function)}: {name} cannot be a wrapper: no plugin changes what another does.")
        offered = list(inspect.signature(getattr(Hooks, hook)).parameters)[1:]
        taken = inspect.signature(function).parameters.values()
        if any(a.name not in offered or a.default is not a.empty or a.kind > a.POSITIONAL_OR_KEYWORD for a in taken):
            raise UsageError(f"{place_of(function)}: write {hook}({', '.join(offered)}), with no default values")


def check_offered(plugin: object, manager: pluggy.PluginManager) -> None:
    """A plugin that defines components and has no hook at all would load without effect."""
    if manager.get_hookcallers(plugin):
        return
    for _, member in inspect.getmembers(plugin, inspect.isclass):
        if issubclass(member, _BASES) and member.__module__ == getattr(plugin, "__name__", None):
            raise UsageError(
                f"{place_of(member)}: no hook offers {member.__name__}. Add a function {KINDS[kind_of(member)].hook}() "
                f"that returns [{member.__name__}], with the decorator @evoframe.hookimpl."
            )


def check_supplied(component: Any, kind: str, hook: Any) -> None:
    base = KINDS[kind].base
    if not (isinstance(component, type) and issubclass(component, base)):
        raise UsageError(
            f"{place_of(hook)}: {hook.__name__} must return subclasses of evoframe.{base.__name__}, not {component!r}"
        )
    check_class(component)


def check_class(component: Any) -> None:
    if not (isinstance(component, type) and issubclass(component, _BASES)):
        raise UsageError(f"a component is a subclass of a kind, such as evoframe.Mutation, and {component!r} is not.")
    for fault in _faults(component):
        raise UsageError(f"{place_of(component)}: {component.__name__} {fault}.")


def _faults(component: type[Component]) -> Iterator[str]:
    base, options = KINDS[kind_of(component)].base, component.model_fields
    for constant in sorted(base.__class_vars__ & options.keys()):
        yield f"has `{constant}` as an option. Write `{constant} = ...` with no annotation"
    if not (isinstance(getattr(component, "name", None), str) and component.name):
        yield 'needs a line `name = "..."`'
    if inspect.isabstract(component):
        yield f"needs the method {', '.join(sorted(component.__abstractmethods__))}"
    for name, member in vars(base).items():
        # From Python 3.14, a class keeps its annotations in a function of its own, with a special name.
        is_method = inspect.isfunction(member) and not name.startswith("__")
        if is_method and not inspect.isfunction(inspect.getattr_static(component, name)):
            yield f"must have `{name}` as a plain method, which takes `self`"
    for reserved in sorted(RESERVED_OPTIONS & options.keys()):
        yield f"has the option {reserved}, which is reserved. Rename it"
    tasks = getattr(component, "tasks", None)
    if hasattr(base, "tasks") and not (_are_words(tasks) and tasks and set(tasks) <= set(get_args(Task))):
        yield f"has `tasks = {tasks!r}`. Write a tuple of some of {get_args(Task)}"
    if issubclass(component, Reader):
        if not _are_words(component.suffixes):
            yield f'has `suffixes = {component.suffixes!r}`. Write a tuple, such as (".json",)'
        if any(option.is_required() for option in options.values()):
            yield "has an option without a default, but an experiment file cannot set a reader's options"


def _are_words(value: object) -> bool:
    return isinstance(value, tuple | list) and all(isinstance(word, str) for word in value)

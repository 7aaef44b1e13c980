"""Describe components from their classes, for `evoframe plugins` and the reference."""

import inspect
import types
import typing
from typing import Annotated, Any, Literal, NamedTuple

from pydantic.fields import FieldInfo

from evoframe.api import Component
from evoframe.api.component import settings_of
from evoframe.options import Options
from evoframe.registry.hooks import kind_of
from evoframe.store.inline_toml import toml_value

_WORDS = {int: "integer", float: "number", str: "text", bool: "true or false"}
_BOUNDS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


class Option(NamedTuple):
    name: str
    takes: str
    default: str
    about: str


def _takes(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _takes(arguments[0])
    if origin is Literal:
        return ", ".join(map(toml_value, arguments))
    if len(arguments) == 2 and arguments[0] is str and Component in getattr(arguments[1], "__bases__", ()):
        return kind_of(arguments[1])  # The compiled ones of this kind stay names.
    if origin in (typing.Union, types.UnionType):
        return " or ".join(_takes(member) for member in arguments if member is not type(None))
    if origin in (list, tuple) and arguments:
        return f"list of {_takes(arguments[0])}"
    if dict in (origin, annotation):
        return "table"
    if isinstance(annotation, type) and issubclass(annotation, Component):
        return kind_of(annotation)
    return _WORDS.get(annotation) or str(getattr(annotation, "__name__", annotation))


def _option(name: str, declarations: list[FieldInfo]) -> Option:
    # pydantic forgets the description when a subclass only changes the default.
    field, about = declarations[0], next((field.description for field in declarations if field.description), "")
    bounds = [
        f"{sign} {getattr(rule, key)}" for rule in field.metadata for key, sign in _BOUNDS.items() if hasattr(rule, key)
    ]
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    default = "required" if field.is_required() else "" if value is None else toml_value(settings_of(value))
    takes = f"{_takes(field.annotation)} {', '.join(bounds)}".strip()
    return Option(name, takes, default, " ".join(about.split()))


def _declarations(schema: type[Options], option: str) -> list[FieldInfo]:
    """In the class, and then in each of its bases that has the option."""
    bases = (base for base in schema.__mro__ if issubclass(base, Options))
    return [base.model_fields[option] for base in bases if option in base.model_fields]


def options_of(schema: type[Options]) -> list[Option]:
    """Its own first, then those that it inherits."""
    names = sorted(schema.model_fields, key=lambda name: len(_declarations(schema, name)))
    return [_option(name, _declarations(schema, name)) for name in names]


def traits_of(component: Any) -> str:
    """What its class constants say, in sentences."""
    traits = []
    if suffixes := getattr(component, "suffixes", None):
        traits.append(f"Suffixes: {', '.join(suffixes)}.")
    if tasks := getattr(component, "tasks", None):
        traits.append(f"For {', '.join(tasks)}.")
    if normalizer := getattr(component, "default_normalizer", None):
        traits.append(f"Default normalizer: {toml_value(settings_of(normalizer))}.")
    if not getattr(component, "higher_is_better", True):
        traits.append("Lower is better.")
    return " ".join(traits)


def purpose_of(component: type) -> str:
    return " ".join(inspect.cleandoc(component.__doc__ or "").split())

"""Describe components from their classes, for `evoframe plugins` and the reference."""

import inspect
import json
import types
import typing
from typing import Annotated, Any, Literal, NamedTuple

from pydantic.fields import FieldInfo

from evoframe.api import Component
from evoframe.api.component import settings_of
from evoframe.options import Options
from evoframe.registry.hooks import kind_of

_WORDS = {int: "integer", float: "number", str: "text", bool: "true or false"}
_BOUNDS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


class Option(NamedTuple):
    name: str
    takes: str
    default: str
    about: str


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}" if value else "{}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def _takes(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _takes(arguments[0])
    if origin is Literal:
        return ", ".join(map(_toml, arguments))
    if origin in (typing.Union, types.UnionType):
        return " or ".join(_takes(member) for member in arguments if member is not type(None))
    if origin in (list, tuple) and arguments:
        return f"list of {_takes(arguments[0])}"
    if dict in (origin, annotation):
        return "table"
    if isinstance(annotation, type) and issubclass(annotation, Component):
        return kind_of(annotation)
    return _WORDS.get(annotation) or str(getattr(annotation, "__name__", annotation))


def _option(name: str, field: FieldInfo, about: str) -> Option:
    bounds = [
        f"{sign} {getattr(rule, key)}" for rule in field.metadata for key, sign in _BOUNDS.items() if hasattr(rule, key)
    ]
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    default = "required" if field.is_required() else "" if value is None else _toml(settings_of(value))
    takes = f"{_takes(field.annotation)} {', '.join(bounds)}".strip()
    return Option(name, takes, default, " ".join(about.split()))


def _about(schema: type[Options], option: str) -> str:
    """pydantic forgets the description when a subclass only changes the default."""
    fields = (base.model_fields.get(option) for base in schema.__mro__ if issubclass(base, Options))
    return next((field.description for field in fields if field and field.description), "")


def options_of(schema: type[Options]) -> list[Option]:
    return [_option(name, field, _about(schema, name)) for name, field in schema.model_fields.items()]


def purpose_of(component: type) -> str:
    return " ".join(inspect.cleandoc(component.__doc__ or "").split())

"""What every component is: a name, and a class that is its own option schema."""

from collections.abc import Callable, Collection
from typing import Annotated, Any, ClassVar, Self, TypeVar

import numpy as np
import pluggy
from pydantic import BeforeValidator, Field, ValidationInfo, ValidatorFunctionWrapHandler, model_validator
from pydantic_core import to_jsonable_python

from evoframe.options import Options

hookimpl = pluggy.HookimplMarker("evoframe")

_Item = TypeVar("_Item")
OneOrMore = Annotated[list[_Item], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])]


class Component(Options):
    """Annotated attributes are options. Attributes that start with `_` may keep state during one search."""

    name: ClassVar[str]

    @model_validator(mode="wrap")
    @classmethod
    def _build_by_name(cls, given: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Self:
        """An option whose type is a kind, such as `Selection`, takes a name or a table with `use`."""
        if Component in cls.__bases__ and not isinstance(given, Component):
            if info.context is None:
                raise ValueError(f"outside an experiment, give a {cls.__name__} object, not {given!r}")
            build: Callable[[type, Any], Self] = info.context
            return build(cls, given)
        return validate(given)


def default(choice: Any) -> Any:
    """The default of an option that holds components, written as an experiment file would write it."""
    return Field(choice, validate_default=True)


def named_or_built(kind: type[Component], given: Any, compiled: Collection[str], info: ValidationInfo) -> Any:
    """What the kernels hold stays a name, so it needs no plugin manager. A class stands for its default options."""
    name = given.get("use") if isinstance(given, dict) and len(given) == 1 else given
    if isinstance(name, str) and name in compiled:
        return name
    if isinstance(given, type) and issubclass(given, kind):
        given = given()
    return kind.model_validate(given, context=info.context)


def settings_of(value: Any) -> Any:
    """Options as plain data with every default filled in, in the form of an experiment file."""
    if isinstance(value, Options):
        use = {"use": value.name} if isinstance(value, Component) else {}
        return use | {option: settings_of(getattr(value, option)) for option in type(value).model_fields}
    if isinstance(value, dict):
        return {str(key): settings_of(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [settings_of(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(settings_of, value), key=repr)
    if hasattr(value, "get_params") and not isinstance(value, type):  # a scikit-learn estimator, as a teacher
        parameters = value.get_params(deep=False)
        return {"class": f"{type(value).__module__}.{type(value).__qualname__}", **settings_of(parameters)}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else to_jsonable_python(value, fallback=repr)

"""Name the component, with its file and line, when it raises or returns what it must not."""

import inspect
import reprlib
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from evoframe.errors import EvoframeError, PluginError

_Result = TypeVar("_Result")


def place_of(code: Any) -> str:
    """Where a class or a function is written."""
    with suppress(OSError, TypeError):
        return f"{inspect.getsourcefile(code)}, line {inspect.getsourcelines(code)[1]}"
    return str(getattr(code, "__module__", code))


def _package(module: object) -> str:
    return str(module).partition(".")[0]


def raised_at(error: BaseException, module: str | None, otherwise: str | None = None) -> str:
    """The last line that ran in the package of `module`. If none did: `otherwise`, or the last line of all."""
    lines = [
        (_package(frame.f_globals.get("__name__")), f"{frame.f_code.co_filename}, line {number}")
        for frame, number in traceback.walk_tb(error.__traceback__)
    ]
    own = [line for package, line in lines if package == _package(module)]
    return own[-1] if own else otherwise or lines[-1][1]


def described(error: BaseException) -> str:
    """On one line, and with the remedy where pydantic's words do not give it."""
    if not isinstance(error, ValidationError):
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    fault = error.errors()[0]
    field = ".".join(map(str, (error.title, *fault["loc"])))
    remedy = ". Keep state in an attribute that starts with `_`" if fault["type"] == "frozen_instance" else ""
    return f"ValidationError: {field}: {fault['msg']}{remedy}"


def _title(component: Any, function: Any) -> str:
    return f'{getattr(function, "__qualname__", function)} ("{component.name}")'


def failure(component: Any, function: Any, error: BaseException) -> PluginError:
    """If no line of the plugin ran, as when a method takes the wrong arguments, its definition is named."""
    owner = type(component)
    is_own = _package(getattr(function, "__module__", None)) == _package(owner.__module__)
    place = raised_at(error, owner.__module__, place_of(function if is_own else owner))
    return PluginError(f"{place}: {_title(component, function)} raised {described(error)}")


def call(method: Callable[..., _Result], *arguments: Any) -> _Result:
    """Call a component's method."""
    return call_for(method.__self__, method, *arguments)  # type: ignore[attr-defined]


def call_for(component: Any, function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Call something that a component answers for."""
    try:
        return function(*arguments)
    except (EvoframeError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise failure(component, function, error) from error


def bad_result(method: Any, result: object, expected: str) -> PluginError:
    component, shown = method.__self__, " ".join(reprlib.repr(result).split())
    # A method that is inherited from another package is not where the plugin's author can look.
    is_own = _package(method.__module__) == _package(type(component).__module__)
    place = place_of(method if is_own else type(component))
    return PluginError(f"{place}: {_title(component, method)} must return {expected}, not {shown}")

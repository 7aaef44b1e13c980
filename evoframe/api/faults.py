"""Name the component, with its file and line, when it raises or returns nonsense."""

import inspect
import reprlib
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from evoframe.errors import EvoframeError, PluginError

_Result = TypeVar("_Result")


def place_of(code: Any) -> str:
    """Where a class or a function is written."""
    with suppress(OSError, TypeError):
        return f"{inspect.getsourcefile(code)}, line {inspect.getsourcelines(code)[1]}"
    return str(getattr(code, "__module__", code))


def raised_at(error: BaseException, file: str | None) -> str:
    """The last line that ran in `file` or, if none did, the last of all."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([frame for frame in frames if frame.filename == file] or frames)[-1]
    return f"{frame.filename}, line {frame.lineno}"


def _title(component: Any, method: Any) -> str:
    return f'{getattr(method, "__qualname__", method)} ("{component.name}")'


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
        place = raised_at(error, getattr(sys.modules.get(type(component).__module__), "__file__", None))
        raise PluginError(f"{place}: {_title(component, function)} raised {type(error).__name__}: {error}") from error


def nonsense(method: Any, result: object, expected: str) -> PluginError:
    title = _title(method.__self__, method)
    return PluginError(f"{place_of(method)}: {title} must return {expected}, not {reprlib.repr(result)}")

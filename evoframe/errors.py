"""The errors that reach users as messages and not as tracebacks."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES = 30


class EvoframeError(Exception):
    """A failure whose message is complete."""


class UsageError(EvoframeError, ValueError):
    """The user's file, table or command is wrong."""


class PluginError(EvoframeError):
    """A component raised, or returned something that its kind does not allow."""


class Stopped(BaseException):
    """The run is being stopped. Not an `Exception`, so that a plugin's catch-all lets it pass."""


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Say that no `what` has this name, with the nearest name and the choices."""
    names = sorted(choices)
    message = f'no {what} is named "{name}".'
    for nearest in get_close_matches(str(name), names, n=1):
        message += f' Did you mean "{nearest}"?'
    more = f" and {len(names) - _MOST_CHOICES:,} more" if len(names) > _MOST_CHOICES else ""
    return f"{message} Choices: {', '.join(names[:_MOST_CHOICES]) or 'none'}{more}."

"""The errors that reach users as messages and not as tracebacks."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES = 30
# What a terminal obeys, but for the tab and the line break; and what reverses the order of the text after it.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With its control characters spelt out, so that a terminal shows them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """With its line breaks spelt out too, so that no part of a user's name reads as a message of its own."""
    return printable(text).replace("\n", "\\n")


class EvoframeError(Exception):
    """A failure whose message is complete."""

    def __str__(self) -> str:
        return printable(super().__str__())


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
    return one_line(f"{message} Choices: {', '.join(names[:_MOST_CHOICES]) or 'none'}{more}.")

"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from evoframe.cli.display.streams import say
from evoframe.errors import EvoframeError, UsageError, printable

_format_warning = warnings.formatwarning


@contextmanager
def _stopping_as_on_ctrl_c() -> Iterator[None]:
    """`kill`, a batch system or a closed terminal would otherwise end Python before it saves or cleans up."""
    received = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # `timeout` signals twice, and the second must not cut the cleaning short.
            raise KeyboardInterrupt

    numbers = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if is_main and signal.getsignal(number) is signal.SIG_DFL]  # not `nohup`
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            sys.exit(128 + received[0])


@_stopping_as_on_ctrl_c()
def main() -> None:
    streams = [stream for stream in (sys.stdout, sys.stderr) if stream]
    for stream in streams:
        if hasattr(stream, "reconfigure"):  # A narrow code page must not turn a user's name into a crash.
            stream.reconfigure(errors="backslashreplace")
    # matplotlib chatters about its font cache, and about a home that it cannot write to.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    warnings.formatwarning = _warning_text
    try:
        from evoframe.cli.app import app

        try:
            app(prog_name="evoframe")
        finally:
            for stream in streams:  # Otherwise a full disk shows only when Python exits.
                stream.flush()
    except EvoframeError as error:
        _fail(error, 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        _fail("There is not enough memory. Use fewer workers, rows or inputs.", 1)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        _fail(None, 1)
    except OSError as error:
        _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}", 1)
    except KeyboardInterrupt:
        sys.exit(130)


def _warning_text(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, line: str | None = None
) -> str:
    """evoframe's own are about the user's work, so a line of its source would only distract."""
    if category is UserWarning and Path(filename).is_relative_to(Path(__file__).parents[1]):
        return printable(f"Warning: {message}\n")
    return printable(_format_warning(message, category, filename, lineno, line))


def _fail(message: object, status: int) -> NoReturn:
    if message:
        with suppress(OSError):
            say(message)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and print the error.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)

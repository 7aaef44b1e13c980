"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import logging
import sys

from evoframe.errors import EvoframeError, UsageError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A narrow code page must not turn a user's name into a crash.
            stream.reconfigure(errors="backslashreplace")
    # matplotlib chatters about its font cache, and about a home that it cannot write to.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        from evoframe.cli.app import app

        app(prog_name="evoframe")
    except EvoframeError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        print("There is not enough memory. Use fewer workers, rows or inputs.", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)

"""Standard output and standard error, without rich, which is slow to import."""

import errno
import json
import os
import sys

from evoframe.errors import printable


def say(text: object) -> None:
    """To standard error."""
    print(printable(str(text)), file=sys.stderr)


def put(content: bytes) -> None:
    """CSV or JSON to standard output: whole or with an error, and exact unless a terminal would obey it."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    if sys.stdout.isatty():
        content = printable(content.decode().replace("\r\n", "\n")).encode()
    sys.stdout.flush()
    rest = memoryview(content)
    while rest:  # An unbuffered stream takes what fits, and says nothing.
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()


def put_json(content: object) -> None:
    put(json.dumps(content, indent=2, allow_nan=False).encode() + b"\n")

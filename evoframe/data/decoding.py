"""Bytes to text."""

import codecs
from pathlib import Path

from evoframe.data.options import ReadOptions
from evoframe.errors import UsageError

# With more candidates, chardet mistakes short Western files for other code pages.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "latin-1")


def guess_encoding(content: bytes) -> str | None:
    """None for what is not text."""
    import chardet

    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return "utf-8" if guess["encoding"] == "ascii" else guess["encoding"]


def read_utf8(path: Path, options: ReadOptions) -> tuple[bytes, str]:
    """Return the file's text as UTF-8 with "\\n" for every line end, and the encoding that it had."""
    content = path.read_bytes()
    encoding = options.encoding or guess_encoding(content)
    if encoding is None:
        raise UsageError("this does not look like text. Unpack it if it is compressed, or set `reader` or `encoding`.")
    try:
        if options.encoding or encoding != "utf-8":  # chardet has validated what it calls UTF-8
            content = content.decode(encoding).encode()
    except UnicodeError as error:
        raise UsageError(f"this is not {encoding} text ({error}). Set `encoding` to the right one.") from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.removeprefix(codecs.BOM_UTF8), encoding

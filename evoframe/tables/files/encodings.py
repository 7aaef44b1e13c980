"""Bytes to text."""

import re
from pathlib import Path

from evoframe.errors import UsageError
from evoframe.tables.messages import quoted
from evoframe.tables.options import ReadOptions

# With more candidates, chardet mistakes short Western files for other code pages.
_CODE_PAGES = ("cp1252", "iso8859-1")
UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_ENCODINGS = ("ascii", *UNICODE, *_CODE_PAGES)  # Without "ascii", chardet takes long to find that any would do.
_SET_ENCODING = "set `encoding` to the file's own, such as cp1251 or shift_jis"
_SAMPLE = re.compile(rb".{0,25}?[\x80-\xff].{0,25}")


def decode(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it had."""
    import chardet

    if encoding is None:
        guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False)
        if (encoding := guess["encoding"]) is None:
            raise UsageError(
                "this does not look like text. If it is compressed or in another format, give its name the right "
                "suffix, such as .gz or .xlsx. If it is text, set `encoding`, such as utf-16-le."
            )
        encoding = encoding.replace("ascii", "utf-8")
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeError as error:
        raise UsageError(
            f"this is not {encoding} text ({error}). Mend it, or set `encoding` to the right one."
        ) from None


def read_utf8(path: Path, options: ReadOptions) -> tuple[bytes, str]:
    """Return the file's text as UTF-8 with "\\n" for every line end, and the encoding that it had."""
    text, encoding = decode(path.read_bytes(), options.encoding)
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode(), encoding


def encoding_warning(path: Path, encoding: str | None, remedy: str = _SET_ENCODING) -> str | None:
    """Any bytes are text in a code page, so only the user can tell whether a guessed one is right."""
    for line, content in enumerate(path.read_bytes().splitlines() if encoding in _CODE_PAGES else (), 1):
        if not content.isascii() and (found := _SAMPLE.search(content)):
            # Some of a wrong code page's characters are commands to a terminal.
            text = "".join(sign if sign.isprintable() else " " for sign in found[0].decode(str(encoding), "replace"))
            return (
                f"Warning: the file is not UTF-8, and {encoding} is a guess: line {line} reads {quoted(text)}. "
                f"If that is garbled, {remedy}."
            )
    return None

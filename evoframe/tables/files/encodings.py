"""Bytes to text."""

import codecs
import re
from pathlib import Path

from evoframe.errors import UsageError
from evoframe.tables.messages import quoted
from evoframe.tables.options import ReadOptions

# With more candidates, chardet mistakes short Western files for other code pages.
_CODE_PAGES = ("cp1252", "iso8859-1")
UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_ENCODINGS = ("ascii", *UNICODE, *_CODE_PAGES)
_SET_ENCODING = "set `encoding` to the file's own, such as cp1251 or shift_jis"
_AROUND = 25  # characters of a sample on each side


def guess_encoding(content: bytes) -> str | None:
    """None for what is not text."""
    import chardet

    if content.startswith(codecs.BOM_UTF8):  # the file says so itself, and chardet would overrule it for one bad byte
        return "utf-8-sig"
    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return "utf-8" if guess["encoding"] == "ascii" else guess["encoding"]


def read_utf8(path: Path, options: ReadOptions) -> tuple[bytes, str]:
    """Return the file's text as UTF-8 with "\\n" for every line end, and the encoding that it had."""
    content = path.read_bytes()
    encoding = options.encoding or guess_encoding(content)
    if encoding is None:
        raise UsageError(
            "this does not look like text. If it is compressed or in another format, give its name the right suffix, "
            "such as .gz or .xlsx. If it is text, set `encoding`, such as utf-16-le."
        )
    try:
        if options.encoding or encoding != "utf-8":  # chardet has validated what it calls UTF-8
            content = content.removeprefix(codecs.BOM_UTF8).decode(encoding).encode()
    except UnicodeError as error:
        remedy = "Mend it, or set `encoding` to the right one." if options.encoding else "Mend it."
        raise UsageError(
            f"this is not {encoding.removesuffix('-sig')} text: {_fault(error, encoding)}. {remedy}"
        ) from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.removeprefix(codecs.BOM_UTF8), encoding


def encoding_warning(path: Path, encoding: str | None, remedy: str = _SET_ENCODING) -> str | None:
    """Any bytes are text in a code page, so only the user can tell whether a guessed one is right."""
    if encoding not in _CODE_PAGES:
        return None
    text = path.read_bytes().decode(encoding, "replace")
    first = re.search(r"[^\0-\x7f]", text)
    return first and (
        f"Warning: the file is not UTF-8, and {encoding} is a guess: {_sample(text, first.start())}. "
        f"If that is garbled, {remedy}."
    )


def _fault(error: UnicodeError, encoding: str) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return str(error)
    before, after = error.object[: error.start], error.object[: error.end + 4 * _AROUND]
    sample = _sample(after.decode(encoding, "replace"), len(before.decode(encoding, "replace")))
    return f"{sample}, with the stray byte 0x{error.object[error.start]:02X}"


def _sample(text: str, place: int) -> str:
    line = 1 + text.count("\n", 0, place) + text.count("\r", 0, place) - text.count("\r\n", 0, place)
    before = re.split("[\r\n]", text[max(0, place - _AROUND) : place])[-1]
    after = re.split("[\r\n]", text[place : place + _AROUND])[0]
    # Some of a wrong code page's characters are commands to a terminal.
    shown = "".join(
        sign if sign.isprintable() or sign == "\t" else "\N{REPLACEMENT CHARACTER}" for sign in before + after
    )
    return f"line {line} reads {quoted(shown)}"

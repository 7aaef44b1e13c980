"""Bytes to text."""

from pathlib import Path

from evoframe.data.options import ReadOptions
from evoframe.errors import UsageError

# With more candidates, chardet mistakes short Western files for other code pages.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1")


def read_text(path: Path, options: ReadOptions) -> tuple[str, str]:
    """Return the file's text, with "\\n" for every line end, and its encoding."""
    import chardet

    encoding = options.encoding
    if encoding is None:
        content = path.read_bytes()
        guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False)
        encoding = guess["encoding"]
    if encoding is None:
        raise UsageError("this does not look like text. Unpack it if it is compressed, or set `reader` or `encoding`.")
    try:
        return path.read_text(encoding).removeprefix("\ufeff"), encoding
    except UnicodeError as error:
        raise UsageError(f"this is not {encoding} text ({error}). Set `encoding` to the right one.") from None

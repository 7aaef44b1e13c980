"""The one form of a cell's text in which it is compared."""

import unicodedata

# NFKC would narrow full-width letters too, but it also turns 10² into 102.
_AS_SEEN = {0xFEFF: None, 0x200B: None} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def tidy(text: str) -> str:
    """Remove the differences that nobody means: padding, kinds of blank, letter width, and how accents are stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_AS_SEEN)
    return " ".join(text.split())

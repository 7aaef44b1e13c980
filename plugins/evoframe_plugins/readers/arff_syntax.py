"""From a line of ARFF to its values."""

import re
from collections.abc import Callable
from enum import Enum


class Brace(Enum):
    OPEN = "{"
    CLOSE = "}"


Token = str | Brace | None  # None is a gap
Splitter = Callable[[str], list[Token]]

_QUOTED = r"""'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?"""
_WORD = r"""[^\0- ,%'"{}]+"""
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|{_WORD}")
_FIELD = re.compile(rf"""{_QUOTED}|[{{}},]|%.*|{_WORD}(?:[%'"]|[ \t]*{_WORD})*""")
_NOT_PLAIN = re.compile(r"""[^\t !#$&(-z|~]""")
_CONTENT = re.compile(r"""(['"])((?:\\.|(?!\1).)*)""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|u[0-9a-fA-F]{4}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def split_as_weka(line: str) -> list[Token]:
    """Any run of blanks and commas stands between two values, and % starts a comment anywhere outside quotes."""
    if not _NOT_PLAIN.search(line):  # several times faster
        return [None if word == "?" else word for word in line.replace(",", " ").split()]
    return [_token(text) for text in _TOKEN.findall(line) if text[0] != "%"]


def split_at_commas(line: str) -> list[Token]:
    """As other programs write: a value may hold blanks and % without quotes, and an empty one is a gap."""
    tokens: list[Token] = []
    last = ""
    for text in _FIELD.findall(line):
        if text[0] == "%":
            break
        if text != ",":
            tokens.append(_token(text))
        elif last in ("", ","):
            tokens.append(None)
        last = text
    return [*tokens, None] if last == "," else tokens


def first_token(line: str) -> tuple[Token, str]:
    """And the rest of the line."""
    match = _TOKEN.search(line)
    return (_token(match[0]), line[match.end() :].strip()) if match and match[0][0] != "%" else (None, "")


def _token(text: str) -> Token:
    if quoted := _CONTENT.match(text):
        return _ESCAPE.sub(_unescape, quoted[2])
    return None if text == "?" else Brace(text) if text in ("{", "}") else text


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

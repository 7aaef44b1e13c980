"""Spell names, text and tables in C99, so that users' text stays text."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any

import numpy as np

from evoframe.api import UsageError

_LONGEST_LITERAL = 4095  # C99 promises no more
_ARRAY = "(const char[])"
_LONGEST_NAME = 48
_LINE = 116
# The keywords of C and C++, and the lower-case macros of common compilers and headers.
_RESERVED = re.compile(
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|co_await|co_return|co_yield"
    "|compl|complex|concept|const|consteval|constexpr|constinit|continue|decltype|default|delete|do|double|else|enum"
    "|errno|explicit|export|extern|false|far|float|for|friend|goto|i386|if|imaginary|inline|int|interface|linux|long"
    "|math_errhandling|mips|mutable|namespace|near|new|noexcept|noreturn|not|not_eq|nullptr|operator|or|or_eq|private"
    "|protected|public|register|requires|restrict|return|short|signed|sizeof|small|sparc|static|static_assert|stderr"
    "|stdin|stdout|struct|sun|switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof"
    r"|typeof_unqual|union|unix|unsigned|using|virtual|void|volatile|while|xor|xor_eq|\w+_cast|w?char\d*_t"
)
_BYTES = {"float": 4, "double": 8, "uint8_t": 1, "uint16_t": 2, "uint32_t": 4, "const char *": 4}


def _words(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall("[a-z0-9]+", letters))[:_LONGEST_NAME].rstrip("_")


def identifier(text: str, fallback: str) -> str:
    name = _words(text)
    return name if name[:1].isalpha() else f"{fallback}_{name}".rstrip("_")


def member_names(columns: Iterable[str]) -> dict[str, str]:
    """A different name in a struct for each column."""
    stems = {column: identifier(column, "column") for column in columns}
    return _told_apart({column: f"{stem}_" if _RESERVED.fullmatch(stem) else stem for column, stem in stems.items()})


def level_names(levels: Iterable[str]) -> dict[str, str]:
    return _told_apart({level: f"is_{_words(level)}" for level in levels})


def _told_apart(stems: dict[str, str]) -> dict[str, str]:
    """A stem that is shared, or has lost most of its text, ends in a hash. A number could pass to another text."""
    counts = Counter(stems.values())

    def name(text: str, stem: str, digits: int) -> str:
        is_clear = counts[stem] == 1 and 2 * len(_words(text)) > sum(map(str.isalnum, text[:_LONGEST_NAME]))
        return stem if is_clear else f"{stem.rstrip('_')}_{sha256(text.encode()).hexdigest()[:digits]}"

    tries = ({text: name(text, stem, digits) for text, stem in stems.items()} for digits in (6, 12, 64))
    return next(names for names in tries if len(set(names.values())) == len(names))


def literal(text: str) -> str:
    """UTF-8, in ASCII source. A question mark is escaped because two could start a trigraph."""
    content = text.encode()
    if len(content) > _LONGEST_LITERAL:
        return _ARRAY + "{" + "".join(f"'\\{byte:o}', " for byte in content) + "0}"
    spelled = "".join(chr(byte) if 32 <= byte < 127 else f"\0{byte:03o}" for byte in content)
    return '"' + re.sub(r'["\\?]', r"\\\g<0>", spelled).replace("\0", "\\") + '"'


def comment(text: str) -> str:
    """Quoted, and unable to end a comment, open one, or join two lines."""
    printable = "".join(sign if sign.isprintable() else " " for sign in json.dumps(text, ensure_ascii=False))
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable)


def number(value: float, kind: str) -> str:
    """As a literal of the type `double` or `float`."""
    return repr(float(value)) if kind == "double" else _floats(value)[0]


class Tables:
    """Collects the constant tables, and counts their bytes for a target with 32-bit pointers."""

    def __init__(self, real: str = "double") -> None:
        self.definitions: list[str] = []
        self.real, self.bytes = real, 0
        self._kinds: dict[str, str] = {}

    def read(self, name: str, place: str) -> str:
        return f"READ({self._kinds[name]}, {name}[{place}])"

    def reals(self, name: str, values: Any, kind: str) -> str:
        return self._add(
            kind, name, _floats(values) if kind == "float" else [number(v, kind) for v in np.ravel(values)]
        )

    def counts(self, name: str, values: Sequence[int]) -> str:
        kind = next(f"uint{bits}_t" for bits in (8, 16, 32) if max(values) < 2**bits)
        return self._add(kind, name, list(map(str, values)))

    def texts(self, name: str, values: Sequence[str]) -> str:
        self.bytes += sum(len(text.encode()) + 1 for text in values)
        return self._add("const char *", name, list(map(literal, values)))

    def words(self, name: str, values: Sequence[str]) -> str:
        """One after the other, so that on AVR they can stay in flash."""
        self.bytes += len((text := "\0".join(values)).encode()) + 1
        self.definitions.append(f"static const char {name}[] IN_FLASH = {literal(text).removeprefix(_ARRAY)};")
        return name

    def integers(self, kind: str, name: str, rows: Sequence[Sequence[int]]) -> str:
        """Each row starts a line."""
        body = "".join(_lines(list(map(str, row))) for row in rows if row)
        self.definitions.append(f"static const {kind} {name}[{sum(map(len, rows))}] IN_FLASH = {{\n{body}}};")
        return name

    def _add(self, kind: str, name: str, items: list[str]) -> str:
        constant = f"{kind}const" if "*" in kind else f"const {kind}"
        self.definitions.append(f"static {constant} {name}[{len(items)}] IN_FLASH = {{\n{_lines(items)}}};")
        self._kinds[name] = kind
        self.bytes += _BYTES[kind] * len(items)
        return name


def _floats(values: Any) -> list[str]:
    if not (np.abs(values) <= np.finfo(np.float32).max).all():
        raise UsageError("this model has numbers that are too large for 32-bit floats. Export it without `float32`.")
    # Compilers warn of numbers so small that they lose digits.
    numbers = np.ravel(values).astype(np.float32)
    numbers[np.abs(numbers) < np.finfo(np.float32).tiny] = 0
    return [f"{number}f" for number in numbers.astype(str)]


def _lines(items: list[str]) -> str:
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > _LINE:
            lines.append("")
        lines[-1] += f" {item},"
    return "".join(f"   {line}\n" for line in lines)

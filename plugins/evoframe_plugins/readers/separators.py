"""What stands between the fields of a text file."""

import re
from collections import Counter
from itertools import dropwhile

BLANKS = " "
_DELIMITERS = (",", ";", "\t", "|")
_WORD = re.compile(r'"[^"]*"|\S+')
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?(?<!,)")
_QUOTED_FIELD = re.compile(r'(?<![^,;\t|\n ])"(?:[^"]|"")*+"(?![^,;\t|\n ])')
_LONG_CELL = re.compile(r'[^,;\t|\n"]+')
_SAMPLE_CELL = 1_000
_SAMPLE_FIELDS = 2_000
_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 20_000


def find_separator(top: list[str]) -> str:
    """Choose from the file's first lines."""
    from clevercsv import Detector

    # The header and the rows tell more than the comments above them.
    top = list(dropwhile(lambda line: line.startswith(("#", "%", "//", "!")) or not line.strip(), top)) or top
    unwrapped = _QUOTED_FIELD.sub(
        lambda field: field[0].replace("\n", " ") if len(field[0]) < _SAMPLE_CELL else '"text"',
        "\n".join(top[:_SAMPLE_LINES]),
    )
    lines = [_shortened(line) for line in [*unwrapped.split("\n"), *top[_SAMPLE_LINES:]] if line.strip()][
        :_SAMPLE_LINES
    ]
    longest = max(map(len, lines), default=1)
    lines = lines[: max(10, _SAMPLE_CHARACTERS // longest)]
    sample = _LONG_CELL.sub(lambda cell: cell[0][:_SAMPLE_CELL], "\n".join(lines))
    dialect = Detector().detect(sample, delimiters=_DELIMITERS) if lines else None
    delimiter = dialect.delimiter if dialect else None
    return BLANKS if lines and _is_aligned(lines, delimiter) else delimiter or ","


def _shortened(line: str) -> str:
    """clevercsv takes seconds over a very wide table. A comma is tried last, as it may be the decimal mark."""
    for mark in reversed(_DELIMITERS):
        if len(fields := line.split(mark, _SAMPLE_FIELDS)) > _SAMPLE_FIELDS:
            return start if (start := mark.join(fields[:-1])).count('"') % 2 == 0 else line
    return line


def _is_aligned(lines: list[str], delimiter: str | None) -> bool:
    """Columns set apart by runs of blanks are a format of their own, which no sniffer knows."""
    rows = [_WORD.findall(line) for line in lines]
    width, agreeing = Counter(map(len, reversed(rows))).most_common(1)[0]
    if width < 2 or 2 * agreeing < len(rows):
        return False
    words = [word for row in rows if len(row) == width for word in row if word[0] != '"']
    if any(mark in word for word in words if not _NUMBER.fullmatch(word) for mark in ",;|"):
        return False
    if not delimiter or 2 * sum(delimiter in line for line in lines) < len(lines):
        # Or it is one column, of values such as "New York" or "31 Jan 2024".
        has_one_name = len(rows[0]) == 1 and rows[0][0].isidentifier()
        return not has_one_name and (width > 2 or (len(rows[0]) == 2 and any(map(_NUMBER.fullmatch, words))))
    # The delimiter may be a decimal comma, or a tab that is one more blank. Between tabs, one blank belongs to a value.
    blanks = "  +" if delimiter == "\t" else " +"
    apart = sum(bool(re.search(rf"\d\.?{blanks}[-+]?\.?\d", line)) for line in lines)
    return 2 * apart > len(lines)

"""Which of a model's levels the labels of new rows mean, after pandas or a spreadsheet has respelled them."""

import re
from collections import defaultdict
from collections.abc import Collection

from evoframe.errors import UsageError
from evoframe.preparation.profile import Profile
from evoframe.tables.cells.labels import TRUTHS, is_number_or_truth, plain_level
from evoframe.tables.findings import Findings
from evoframe.tables.messages import counted, quoted, some
from evoframe.tables.table import Column, relabel

_LEADING_ZEROS = re.compile(r"^(?:\+|(-))?0*(?=\d)")
_KEEP_TEXT = "Keep such codes as text, as with dtype=str in pandas."


def match_levels(
    column: Column, known: Collection[str], profile: Profile | None, findings: Findings, *, ignore_case: bool
) -> Column:
    """Spell the levels as the model does. Remark on those that are unknown, and refuse those in doubt."""
    column, known = column.without_unused_levels(), dict.fromkeys(known)
    by_value = defaultdict(list)
    for level in known:
        by_value[_value(level)].append(level)
    if profile is None:
        column = relabel(column, [plain_level(level) for level in column.levels])
    else:
        column = _respelled(column, known, by_value, profile, findings)
    if ignore_case:
        column = _in_known_case(column, known, findings)

    counts = zip(column.levels, column.counts().tolist(), strict=True)
    if known and (unknown := {level: count for level, count in counts if level not in known}):
        text = f"the model does not know {some(map(quoted, unknown))} ({counted(sum(unknown.values()), 'row')})."
        if alike := [other for level in unknown for other in by_value.get(_value(level), ())]:
            text += f" It knows {some(map(quoted, alike))}. {_KEEP_TEXT}"
        findings.remark(column, text)
    return column


def _in_known_case(column: Column, known: Collection[str], findings: Findings) -> Column:
    folded = defaultdict(list)
    for level in known:
        folded[level.casefold()].append(level)
    labels = []
    for level in column.levels:
        equals = [level] if level in known else folded.get(level.casefold(), [level])
        if len(equals) > 1:
            raise _doubt(column, level, equals, "Write it as in training.", findings)
        labels.append(equals[0])
    return relabel(column, labels)


def _doubt(column: Column, written: str, equals: list[str], remedy: str, findings: Findings) -> UsageError:
    options = " or ".join(map(quoted, equals))
    return UsageError(
        f"{findings.source}, column {quoted(column.name)}: {quoted(written)} could be {options}. {remedy}"
    )


def _respelled(
    column: Column, known: Collection[str], by_value: dict[str, list[str]], profile: Profile, findings: Findings
) -> Column:
    as_text = {level: written for written, level in column.spellings.items()}  # stored numbers have no spelling
    declared = {level: written for written, level in profile.spellings.items()}
    labels, guesses = [], []
    for level in column.levels:
        written, plain, equals = as_text.get(level), plain_level(level), by_value.get(_value(level), [])
        if written is not None and (written in profile.spellings or (written in known and written not in declared)):
            labels.append(profile.spellings.get(written, written))
            continue
        labels.append(label := plain if plain in known or len(equals) != 1 else equals[0])
        if len(equals) > 1 and label in known:
            raise _doubt(column, written or level, equals, _KEEP_TEXT, findings)
        if written and label in known and _differ(written, declared.get(label, label), label in declared):
            guesses.append(f"{quoted(written)} is read as {quoted(declared.get(label, label))}")
    if guesses:
        findings.remark(column, f"{some(guesses)}.")
    return relabel(column, labels)


def _value(level: str) -> str:
    """The same for 007, 7 and 7.0, and for true and 1."""
    plain = plain_level(_LEADING_ZEROS.sub(r"\1", level))
    return TRUTHS.get(plain) or (plain if is_number_or_truth(plain) else level)


def _differ(written: str, trained: str, is_declared: bool) -> bool:
    """Whether these spellings of one value could be two codes. Programs disagree on 1.0, 2,5 and TRUE."""
    plain, other = plain_level(written), plain_level(trained)
    if plain in TRUTHS or other in TRUTHS:
        return False
    return plain != other or (is_declared and "." in plain and written.replace(",", ".") != trained.replace(",", "."))

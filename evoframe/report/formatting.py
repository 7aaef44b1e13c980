"""Numbers, names and conclusions as the report writes them."""

import unicodedata
from collections.abc import Collection
from math import ceil, log10

from evoframe.report.standings import Standings
from evoframe.tables.cells.dates import spell_date
from evoframe.tables.messages import some

MISSING = "\N{EN DASH}"
_UNPRINTABLE = {"Cc", "Cs", "Cn", "Zl", "Zp"}


def on_one_line(text: str) -> str:
    """On one line, and without the characters that XML and TeX refuse."""
    return "".join(" " if unicodedata.category(letter) in _UNPRINTABLE else letter for letter in text)


def shortened(name: str, longest: int = 36) -> str:
    """Cut in the middle: the names that a grid or an encoder makes differ at the end."""
    name, head = on_one_line(name), longest // 3
    return name if len(name) <= longest else f"{name[:head]}…{name[head + 1 - longest :]}"


def shortened_apart(names: Collection[str], longest: int = 36) -> list[str]:
    """Longer than asked, where different names would otherwise look alike."""
    while len({shortened(name, longest) for name in names}) < len(set(map(on_one_line, names))):
        longest += longest // 2
    return [shortened(name, longest) for name in names]


def number(value: float | None, like: float | None = None) -> str:
    """With the decimals that give `like`, by default the value itself, three significant digits."""
    if value is None:
        return MISSING
    size = max(abs(like or value), abs(value) / 1000) or 1
    if not 1e-5 <= size < 1e9:
        return f"{value:.2e}"
    return f"{value:z,.{max(0, 3 - ceil(log10(size)))}f}"


def spelt(value: str | float | None, kind: str) -> str:
    """One of a column's values, or a gap."""
    if value is None or isinstance(value, str):
        return "(gap)" if value is None else value
    if kind == "date" and abs(value) < 1e9:
        return spell_date(value).replace("T", " ")
    plain = f"{value:z.7g}" if abs(value) < 1e4 else f"{value:,.0f}" if 1e7 <= abs(value) < 1e15 else f"{value:,.7g}"
    return plain.replace("-", "\N{MINUS SIGN}")


def period(ends: tuple[str, str]) -> str:
    return " to ".join(dict.fromkeys(ends))


def whole(value: float | None) -> str:
    return f"{value:,.0f}" if value else MISSING


def mean_rank(standings: Standings, label: str) -> str:
    rank = standings.mean_ranks.dropna().get(label)
    return MISSING if rank is None else f"{rank:.2f}"


def tally(standings: Standings, label: str, against: str) -> str:
    """Wins, ties and losses."""
    return (
        "/".join(map(str, standings.tally(label, against)))
        if label != against and label in standings.order
        else MISSING
    )


def probability(p: float | None) -> str:
    return MISSING if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return MISSING
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def standing(standings: Standings, best: str, settled: Collection[str] = ()) -> str:
    """What the tests say of the best model against the others. It casts no doubt on those that are `settled`."""
    others = [label for label in standings.order if label != best]
    beaten = [label for label in others if standings.differ(best, label)]
    rivals = {
        "It is significantly better than": beaten,
        "There is too little evidence to tell it from": [label for label in others if label not in (*beaten, *settled)],
    }
    return " ".join(f"{opening} {some(names)}." for opening, names in rivals.items() if names)

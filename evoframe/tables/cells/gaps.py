"""The words that mark a missing value."""

# Among labels only these mean a gap: "None" and "-" are often categories.
GAPS_AMONG_LABELS = frozenset({"?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N"})
GAPS_AMONG_NUMBERS = frozenset(
    {gap.lower() for gap in GAPS_AMONG_LABELS}
    | {"", "none", "nat", "n.a.", "missing", ".", "..", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def na_is_a_code(levels: tuple[str, ...]) -> bool:
    """North America beside EU, or Namibia beside ZA."""
    others = [level for level in levels if level not in ("NA", "?")]
    codes = all(level.isalpha() and level.isupper() and len(level) <= 5 for level in others)
    return "NA" in levels and codes and any(len(level) == 2 and level not in ("NO", "OK") for level in others)

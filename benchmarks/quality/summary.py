"""Turn measurements into Markdown tables and the headline ratios."""

from collections.abc import Iterator

import pandas as pd
from scipy.stats import gmean

from benchmarks.quality.peers import PEERS
from benchmarks.quality.problems import PROBEN
from benchmarks.quality.searches import INGREDIENTS, SEARCHES

FLOOR = 0.01  # added to errors before a ratio is taken, so that one near zero cannot swing it


def means(records: list[dict], measure: str) -> pd.DataFrame:
    """[problem, entrant]"""
    table = pd.DataFrame(records).pivot_table(measure, "problem", "entrant")
    return table[[name for name in (*PEERS, *SEARCHES, *INGREDIENTS) if name in table]]


def error_ratio(errors: pd.Series, others: pd.Series) -> float:
    return gmean((errors + FLOOR) / (others + FLOOR))


def markdown(table: pd.DataFrame) -> str:
    rows = [[table.index.name, *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def _by_problem(records: list[dict], scale: float, digits: int) -> pd.DataFrame:
    errors, sizes = (means(records, m).drop(columns=[*INGREDIENTS], errors="ignore") for m in ("error", "connections"))
    table = (errors * scale).map(f"{{:.{digits}f}}".format)
    return table.assign(**{f"{name} size": sizes[name].map("{:,.0f}".format) for name in ("optuna_mlp", "evolved")})


def cross_validated(records: list[dict]) -> Iterator[str]:
    errors, sizes, seconds = (means(records, measure) for measure in ("error", "connections", "seconds"))
    trees = errors[["boosted_trees", "random_forest"]].min(axis=1)
    yield markdown(_by_problem(records, 1, 3))
    overall = {
        name: {
            **{
                f"against {title}": f"{error_ratio(errors[name], others):.3f}"
                for title, others in (
                    ("optuna_mlp", errors.optuna_mlp),
                    ("best trees", trees),
                    ("evolved", errors.evolved),
                )
            },
            "connections": f"{gmean(sizes[name]):,.0f}" if name in sizes else "",
            "CPU seconds": f"{gmean(seconds[name]):.2f}",
        }
        for name in errors
    }
    yield markdown(pd.DataFrame(overall).T.rename_axis("entrant"))


def against_proben1(records: list[dict]) -> Iterator[str]:
    errors, sizes = (means(records, measure) for measure in ("error", "connections"))
    published = pd.DataFrame(PROBEN, ["error", "connections"]).T
    best, pivot = published.error, published.connections.astype(int)
    yield markdown(_by_problem(records, 100, 2).assign(**{"best published": best, "pivot size": pivot}))
    for name in SEARCHES:
        wins = ((100 * errors[name]).round(2) <= best).sum()
        yield f"{name}: at or below the best published on {wins} of {len(best)}; connections {gmean(sizes[name]):,.0f}."
    yield f"The published pivot networks: connections {gmean(pivot):,.0f}."

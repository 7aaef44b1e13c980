"""Turn measurements into Markdown tables and the headline ratios."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd
from scipy.stats import gmean

from benchmarks.quality.peers import PEERS
from benchmarks.quality.problems import PROBEN, Trial
from benchmarks.quality.searches import INGREDIENTS, SEARCHES

FLOOR = 0.01  # added to errors before a ratio is taken, so that one near zero cannot swing it


def complete(records: list[dict], trials: Iterable[Trial]) -> list[dict]:
    """Keep an entrant's repeat only if it covers every trial: a mean over fewer compares with nothing."""
    wanted = {(trial.problem, trial.number) for trial in trials}
    passes = defaultdict(dict)
    for record in records:
        passes[record["entrant"], record["repeat"]][record["problem"], record["number"]] = record
    return [found[key] for found in passes.values() if wanted <= found.keys() for key in sorted(wanted)]


def means(records: list[dict], measure: str) -> pd.DataFrame:
    """[problem, entrant]"""
    table = pd.DataFrame(records).astype({measure: float}).pivot_table(measure, "problem", "entrant")
    return table[[name for name in dict.fromkeys((*PEERS, *SEARCHES, *INGREDIENTS, *table)) if name in table]]


def _ratios(errors: pd.Series, others: pd.Series) -> pd.Series:
    return (errors + FLOOR) / (others + FLOOR)


def error_ratio(errors: pd.Series, others: pd.Series) -> float:
    return gmean(_ratios(errors, others))


def markdown(table: pd.DataFrame) -> str:
    rows = [[table.index.name, *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def _by_problem(records: list[dict], scale: float, digits: int) -> pd.DataFrame:
    errors, sizes = (means(records, m).drop(columns=[*INGREDIENTS], errors="ignore") for m in ("error", "connections"))
    table = (errors * scale).map(f"{{:.{digits}f}}".format)
    sized = sizes.filter(["optuna_mlp", "evolved"])
    return table.assign(**{f"{name} size": sized[name].map("{:,.0f}".format) for name in sized})


def _by_entrant(records: list[dict], rivals: dict[str, pd.Series | None]) -> pd.DataFrame:
    """A rival that was not measured gets no column."""
    errors, sizes, seconds = (means(records, measure) for measure in ("error", "connections", "seconds"))
    rows = {
        name: {
            **{
                f"against {title}": f"{error_ratio(errors[name], others):.3f}"
                for title, others in rivals.items()
                if others is not None
            },
            "connections": f"{gmean(sizes[name]):,.0f}" if name in sizes else "",
            "CPU seconds": f"{gmean(seconds[name]):.2f}",
        }
        for name in errors
    }
    return pd.DataFrame(rows).T.rename_axis("entrant")


def on_modern(records: list[dict]) -> Iterator[str]:
    """These errors are far from 0, so ratios need no floor."""
    errors, sizes, seconds = (means(records, measure) for measure in ("error", "connections", "seconds"))
    yield markdown(_by_problem(records, 1, 4))
    if not {"catboost", "linear"} <= set(errors):
        return
    ratios, times = (table.div(table.catboost, axis=0) for table in (errors, seconds))
    columns = {
        "error against catboost": ratios.apply(gmean).map("{:.3f}".format),
        "tables won": (ratios < 1).sum(),
        "worst ratio": ratios.max().map("{:.2f}".format),
        "worst against linear": errors.div(errors.linear, axis=0).max().map("{:.2f}".format),
        "connections": sizes.apply(gmean).map("{:,.0f}".format),
        "CPU time against catboost": times.apply(gmean).map("{:.2f}".format),
        "worst where catboost takes 2 s": times[seconds.catboost > 2].max().map("{:.2f}".format),
    }
    yield markdown(pd.DataFrame(columns, errors.columns).fillna("").rename_axis("entrant"))


def on_pool(records: list[dict]) -> Iterator[str]:
    errors = means(records, "error")
    rivals = {"catboost": errors.get("catboost"), "evolved": errors.get("evolved")}
    yield markdown(_by_entrant(records, rivals))
    yield markdown(_by_problem(records, 1, 3))
    if "evolved" in errors and "linear" in errors:
        ratios = _ratios(errors.evolved, errors.linear)
        yield f"At worst, evolved has {ratios.max():.3f} of linear's error, on {ratios.idxmax()}.\n"


def cross_validated(records: list[dict]) -> Iterator[str]:
    errors, trees = means(records, "error"), ["boosted_trees", "random_forest"]
    rivals = {
        "optuna_mlp": errors.get("optuna_mlp"),
        "best trees": errors[trees].min(axis=1) if set(trees) <= set(errors) else None,
        "catboost": errors.get("catboost"),
        "evolved": errors.get("evolved"),
    }
    yield markdown(_by_problem(records, 1, 3))
    yield markdown(_by_entrant(records, rivals))


def against_proben1(records: list[dict]) -> Iterator[str]:
    errors, sizes = (means(records, measure) for measure in ("error", "connections"))
    published = pd.DataFrame(PROBEN, ["error", "connections"]).T
    best, pivot = published.error, published.connections.astype(int)
    yield markdown(_by_problem(records, 100, 2).assign(**{"best published": best, "pivot size": pivot}))
    for name in errors.filter(SEARCHES):
        wins = ((100 * errors[name]).round(2) <= best).sum()
        yield f"{name}: at or below the best published on {wins} of {len(best)}; connections {gmean(sizes[name]):,.0f}."
    yield f"The published pivot networks: connections {gmean(pivot):,.0f}.\n"

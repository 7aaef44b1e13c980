"""What each operator gained, from the record of a model's candidates.

A child's gain is the share of its parents' mean cost that it saves. On the ladder every child is also cut, so most lose
whatever their operators did. An operator is therefore also judged among rivals: the children of one generation.
"""

import numpy as np
import pandas as pd
from scipy import stats

NO_OPERATOR = "(none)"  # It only trained on.
_RIVALS = ["search", "generation", "over_cap"]  # A scout is cut much further than the rest of its generation.


def operator_gains(candidates: pd.DataFrame) -> pd.DataFrame:
    """A row for each operator, the one that most often outdid its rivals first."""
    children = _with_gains(candidates)
    names = dict.fromkeys(name for operators in children["operators"] for name in operators)
    rows = [(name, *_of_operator(children, name)) for name in names]
    columns = ["operator", "children", "beat_parents", "median_gain", "compared", "beat_rivals", "low", "high"]
    return pd.DataFrame(rows, columns=columns).sort_values("beat_rivals", ascending=False, kind="stable")


def _with_gains(candidates: pd.DataFrame) -> pd.DataFrame:
    """Those whose parents had a finite cost. One that diverged has lost more than any other."""
    costs = dict(zip(zip(candidates["search"], candidates["id"], strict=True), candidates["cost"], strict=True))
    before = [
        sum(costs.get((search, parent), np.nan) / len(parents) for parent in parents) if parents else np.nan
        for search, parents in zip(candidates["search"], candidates["parents"], strict=True)
    ]
    children = candidates.assign(before=before)[np.isfinite(before)]
    gains = ((children["before"] - children["cost"]) / children["before"].abs()).fillna(0)  # From 0 to 0 is no gain.
    return children.assign(gain=gains, operators=[names or (NO_OPERATOR,) for names in children["operators"]])


def _of_operator(children: pd.DataFrame, name: str) -> tuple[float, ...]:
    has_it = children["operators"].map(lambda operators: name in operators)
    gains, own = children["gain"], children[has_it]
    by_generation, own_by_generation = children.groupby(_RIVALS)["gain"], own.groupby(_RIVALS)["gain"]
    # Its rank among all, less its rank among those with the operator, counts the rivals below it, and half the ties.
    beaten = by_generation.rank()[has_it] - own_by_generation.rank()
    rivals = by_generation.transform("size")[has_it] - own_by_generation.transform("size")
    shares = own.assign(share=beaten / rivals)[rivals > 0].groupby(_RIVALS)["share"].agg(["sum", "size"])
    median = gains[has_it].quantile(0.5, interpolation="lower")
    return len(own), (gains[has_it] > 0).mean(), median, shares["size"].sum(), *_mean(shares["sum"], shares["size"])


def _mean(sums: pd.Series, counts: pd.Series) -> tuple[float, float, float]:
    """With its 95% interval. Children share their rivals, so only whole generations count as independent."""
    mean, generations = sums.sum() / counts.sum() if len(counts) else np.nan, len(counts)
    if generations < 2:
        return mean, np.nan, np.nan
    variance = ((sums - mean * counts) ** 2).sum() / counts.sum() ** 2 * generations / (generations - 1)
    # A few generations can agree by luck. The margin is at least that of as many coins that all show one side.
    margin = max(stats.t.ppf(0.975, generations - 1) * np.sqrt(variance), 1 - 0.025 ** (1 / generations))
    return mean, max(mean - margin, 0), min(mean + margin, 1)

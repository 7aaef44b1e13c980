"""Compare the models that several experiments share: mean ranks, Friedman's test, then Wilcoxon's."""

from collections.abc import Mapping, Sequence
from math import ceil, log2

import numpy as np
import pandas as pd

from evoframe.evaluation.significance import LEVEL, holm, outcome, pairs_to_compare
from evoframe.records import ExperimentRecord, Ranking, RankTest


def rank_models(experiments: Mapping[str, ExperimentRecord]) -> list[Ranking]:
    """One ranking for each set of experiments in which a label stands, of all the labels that stand in them all."""
    gains = {name: experiment.gains(experiment.headline) for name, experiment in experiments.items()}
    labels = dict.fromkeys(label for scores in gains.values() for label in scores)
    homes = dict.fromkeys(tuple(name for name in gains if label in gains[name]) for label in labels)
    rankings = []
    for names in homes:
        shared = [label for label in labels if all(label in gains[name] for name in names)]
        if len(names) > 1 and len(shared) > 1:
            baselines = {experiments[name].settings.get("baseline") for name in names}
            baseline = baselines.pop() if len(baselines) == 1 and baselines <= set(shared) else None
            table = np.array([[gains[name][label] for label in shared] for name in names])
            rankings.append(ranking(list(names), shared, table, baseline))
    return rankings


def relative(gains: pd.DataFrame) -> pd.DataFrame:
    """Each row over its largest size, since each table's errors have their own units. A rounding error is no lead."""
    return gains.div(gains.abs().max(axis=1).clip(lower=1e-300), axis=0).round(14)


def rank_tests(gains: pd.DataFrame, pairs: Sequence[tuple[str, str]], friedman: float | None) -> list[RankTest]:
    """From relative gains[experiment, model]. The pairs are one family."""
    from scipy import stats

    leads = [(gains[a] - gains[b]).to_numpy() for a, b in pairs]
    corrected = holm([float(stats.wilcoxon(lead[lead != 0]).pvalue) if lead.any() else 1.0 for lead in leads])
    return [
        RankTest(
            model=a,
            against=b,
            wins=int(np.sum(lead > 0)),
            losses=int(np.sum(lead < 0)),
            p=1.0 if p is None else p,
            outcome=outcome(np.sign(lead) @ stats.rankdata(np.abs(lead)), p if (friedman or 0) < LEVEL else None),
        )
        for (a, b), lead, p in zip(pairs, leads, corrected, strict=True)
    ]


def ranking(names: list[str], labels: list[str], gains: np.ndarray, baseline: str | None) -> Ranking:
    """From gains[experiment, model]."""
    from scipy import stats

    table, pairs, friedman = relative(pd.DataFrame(gains, columns=labels)), pairs_to_compare(labels, baseline), None
    if len(labels) > 2:
        friedman = (
            float(stats.friedmanchisquare(*table.to_numpy().T).pvalue) if table.nunique(axis=1).max() > 1 else 1.0
        )
    tests = rank_tests(table, pairs, friedman)
    needed = ceil(log2(2 * len(pairs) / LEVEL))
    if decided := [f"{t.model} is {t.outcome} than {t.against}" for t in tests if t.outcome != "undecided"]:
        text = f"Over {len(names)} experiments, {'; '.join(decided)}."
    elif len(names) < needed:
        text = (
            f"Too little evidence: these tests need {needed} experiments to show a difference, and have {len(names)}."
        )
    else:
        text = f"Too little evidence of a difference over {len(names)} experiments."
    ranks = table.rank(axis=1, ascending=False).mean().to_dict()
    return Ranking(experiments=names, mean_ranks=ranks, friedman_p=friedman, tests=tests, text=text)

"""Compare the models that several experiments share: mean ranks, Friedman's test, then Wilcoxon's."""

from collections.abc import Mapping
from math import ceil, log2

import numpy as np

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


def ranking(names: list[str], labels: list[str], gains: np.ndarray, baseline: str | None) -> Ranking:
    """From gains[experiment, model]."""
    from scipy import stats

    friedman = None
    if len(labels) > 2:
        friedman = float(stats.friedmanchisquare(*gains.T).pvalue) if np.ptp(gains, axis=1).any() else 1.0
    # Differences are taken relative to the scores' size, since each table's errors have their own units.
    relative = dict(zip(labels, (gains / np.abs(gains).max(1, keepdims=True).clip(1e-300)).T, strict=True))
    pairs = pairs_to_compare(labels, baseline)
    leads = [relative[a] - relative[b] for a, b in pairs]
    corrected = holm([float(stats.wilcoxon(lead[lead != 0]).pvalue) if lead.any() else 1.0 for lead in leads])
    tests = [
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
    needed = ceil(log2(2 * len(pairs) / LEVEL))
    if decided := [f"{t.model} is {t.outcome} than {t.against}" for t in tests if t.outcome != "undecided"]:
        text = f"Over {len(names)} experiments, {'; '.join(decided)}."
    elif len(names) < needed:
        text = (
            f"Too little evidence: these tests need {needed} experiments to show a difference, and have {len(names)}."
        )
    else:
        text = f"Too little evidence of a difference over {len(names)} experiments."
    ranks = dict(zip(labels, stats.rankdata(-gains, axis=1).mean(0).tolist(), strict=True))
    return Ranking(experiments=names, mean_ranks=ranks, friedman_p=friedman, tests=tests, text=text)

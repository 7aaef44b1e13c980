"""Run evoframe and its peers on the same folds, and print the tables of docs/quality.md."""

import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.quality import summary
from benchmarks.quality.measure import measure
from benchmarks.quality.peers import PEERS, peers_on
from benchmarks.quality.problems import SUITES
from benchmarks.quality.searches import INGREDIENTS, SEARCHES
from evoframe.training.resources import available_cores

_SUMMARIES = {
    "modern": summary.on_modern,
    "long": summary.on_modern,
    "pool": summary.on_pool,
    "proben1": summary.against_proben1,
}


def _chosen(option: str, names: list[str] | None, known: Collection[str]) -> list[str]:
    for name in names or []:
        if name not in known:
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(map(repr, known))}.", param_hint=option)
    return names or []


def main(
    data: Annotated[
        Path, typer.Argument(exists=True, help="The folder that holds modern/, pool/, tables/ and proben1/.")
    ],
    suites: Annotated[
        list[str] | None, typer.Option("--suite", help=f"Run only this suite: {', '.join(SUITES)}. Repeatable.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="Measure only this entrant. Repeatable.")] = None,
    logs: Annotated[Path, typer.Option(help="What is logged here is not measured again.")] = Path("runs/quality"),
    repeats: Annotated[int, typer.Option(min=1, help="Seeds for evoframe's entrants on the tables.")] = 2,
    splits: Annotated[int | None, typer.Option(min=1, help="Only the first so many splits of each table.")] = None,
    ingredients: Annotated[bool, typer.Option(help="Also the caps, the controls and each ingredient.")] = False,
) -> None:
    only = _chosen("--only", only, PEERS | SEARCHES | INGREDIENTS)
    for suite in _chosen("--suite", suites, SUITES) or SUITES:
        peers, searches = (
            peers_on(suite),
            SEARCHES | (INGREDIENTS if suite in ("modern", "pool") and (ingredients or only) else {}),
        )
        if only:
            peers, searches = ({name: group[name] for name in only if name in group} for group in (peers, searches))
        trials = [trial for trial in SUITES[suite](data) if splits is None or trial.number < splits]
        log = logs / f"{suite}.jsonl"
        measure(peers, trials, log, available_cores())
        seeds = range(1 if suite == "proben1" else repeats)  # Proben1's trials are seeds already.
        repeated = [dataclasses.replace(trial, repeat=repeat) for repeat in seeds for trial in trials]
        records = summary.complete(measure(searches, repeated, log, available_cores()), trials)
        if not records:
            parts = ["No entrant has finished this suite.\n"]
        else:
            parts = _SUMMARIES.get(suite, summary.cross_validated)(records)
        print(f"## {suite}\n", *parts, sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)

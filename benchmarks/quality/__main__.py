"""Run evoframe and its peers on the same folds, and print the tables of docs/quality.md."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.quality import summary
from benchmarks.quality.measure import measure
from benchmarks.quality.peers import PEERS
from benchmarks.quality.problems import SUITES
from benchmarks.quality.searches import INGREDIENTS, SEARCHES
from evoframe.training.workshop import available_cores


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds tables/ and proben1/.")],
    logs: Annotated[Path, typer.Option(help="What is logged here is not measured again.")] = Path("runs/quality"),
    repeats: Annotated[int, typer.Option(min=1, help="Seeds for evoframe's entrants on the tables.")] = 2,
    ingredients: Annotated[bool, typer.Option(help="Also leave out each ingredient of the search.")] = False,
) -> None:
    for suite in SUITES:
        trials, log = list(SUITES[suite](data)), logs / f"{suite}.jsonl"
        measure(PEERS, trials, log, available_cores())
        if suite != "proben1":  # whose trials are seeds already
            trials = [dataclasses.replace(trial, repeat=repeat) for repeat in range(repeats) for trial in trials]
        entrants = SEARCHES | (INGREDIENTS if ingredients and suite == "tables" else {})
        records = measure(entrants, trials, log, available_cores())
        parts = summary.against_proben1(records) if suite == "proben1" else summary.cross_validated(records)
        print(f"## {suite}\n", *parts, sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)

"""Run SRBench's black-box regressions by its protocol, and print the tables of docs/srbench.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

from benchmarks.quality.measure import measure
from benchmarks.quality.problems import Trial
from benchmarks.quality.searches import search
from benchmarks.quality.summary import markdown
from evoframe.training.resources import available_cores

SEEDS = (23654, 15795, 860, 5390, 29802, 21575, 11964, 11284, 22118, 6265)
MOST_TRAINING_ROWS = 10_000
NODES_FOR_A_WEIGHT = 2  # as SRBench counts its MLP
GROUPS = {"all": [False, True], "Friedman's": [True], "the others": [False]}


@dataclass(frozen=True)
class Split(Trial):
    def error(self, predicted: np.ndarray) -> float:
        return 1 - r2_score(self.target[self.test], predicted)


def splits(folder: Path, seeds: Sequence[int]) -> Iterator[Split]:
    for path in sorted(folder.glob("*.tsv.gz")):
        inputs = pd.read_csv(path, sep="\t").astype(float)
        target = inputs.pop("target").to_numpy()
        for seed in seeds:
            train, test = train_test_split(np.arange(len(target)), train_size=0.75, test_size=0.25, random_state=seed)
            # The rows are shuffled, so the first ones are a random sample.
            yield Split(
                path.name.removesuffix(".tsv.gz"), seed, inputs, target, False, train[:MOST_TRAINING_ROWS], test
            )


def beside(published: pd.DataFrame, records: list[dict]) -> pd.DataFrame:
    """A row for each table and method, on the tables that were measured. Ours is the median over the seeds."""
    medians = pd.DataFrame(records).groupby("problem")[["error", "connections", "seconds"]].median()
    ours = medians.assign(method="evolved", r2=1 - medians.error, size=NODES_FOR_A_WEIGHT * medians.connections)
    ours = ours.join(published.groupby("table").friedman.first(), how="inner").reset_index(names="table")
    return pd.concat([ours[published.columns], published[published.table.isin(ours.table)]], ignore_index=True)


def by_method(results: pd.DataFrame) -> pd.DataFrame:
    """Medians over the tables, best first."""
    r2 = results.pivot(index=["friedman", "table"], columns="method", values="r2")
    groups = {name: r2[r2.index.isin(members, "friedman")] for name, members in GROUPS.items()}
    table = pd.DataFrame({f"R², {name}": group.median().round(3) for name, group in groups.items()})
    table["Mean rank"] = r2.rank(axis=1, ascending=False).mean().round(1)
    for name in list(GROUPS)[1:]:
        lead = groups[name].rsub(groups[name].evolved, axis=0)
        table[f"`evolved` wins, loses: {name}"] = (lead > 0).sum().astype(str) + ", " + (lead < 0).sum().astype(str)
    medians = results.groupby("method")[["size", "seconds"]].median()
    table["Nodes"], table["Seconds"] = medians["size"].round().astype(int), medians.seconds.round(1)
    return table.sort_values("R², all", ascending=False)


def by_table(results: pd.DataFrame) -> pd.DataFrame:
    r2 = results.pivot(index="table", columns="method", values="r2")
    others, sizes = r2.drop(columns="evolved"), results.query("method == 'evolved'").set_index("table")["size"]
    best = {"Best published": others.max(axis=1), "By": others.idxmax(axis=1)}
    return r2[["evolved", "Operon", "XGB"]].assign(**best, Nodes=sizes).round(3)


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds srbench/, or is it: NAME.tsv.gz and published.csv.")],
    seeds: Annotated[int, typer.Option(min=1, max=len(SEEDS), help="How many of SRBench's seeds.")] = len(SEEDS),
    log: Annotated[Path, typer.Option(help="What is logged here is not measured again.")] = Path("runs/srbench.jsonl"),
) -> None:
    folder = data / "srbench" if (data / "srbench").is_dir() else data
    if not (folder / "published.csv").exists() or not (trials := list(splits(folder, SEEDS[:seeds]))):
        raise typer.BadParameter(f"{folder} must hold published.csv, and each table as NAME.tsv.gz.")
    records = measure({"evolved": search}, trials, log, available_cores())
    results = beside(pd.read_csv(folder / "published.csv"), [r for r in records if r["number"] in SEEDS[:seeds]])
    print(markdown(by_table(results)), markdown(by_method(results)), sep="\n")


if __name__ == "__main__":
    typer.run(main)

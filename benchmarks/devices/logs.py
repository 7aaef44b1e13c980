"""Measure models of raw sensor logs on emulated chips, and print the table of docs/sensors.md."""

import json
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
import typer

import evoframe
from benchmarks.devices.chips import StreamingM0, stream_on_atmega328p
from benchmarks.quality.problems import Trial
from benchmarks.quality.summary import markdown
from evoframe.networks import Stream

FOLDS, RAM = 3, 512
# name: the samples in a window, and the bytes of flash
LOGS = {
    "magic_wand": (150, 2048),
    "cwru_bearing": (256, 2048),
    "chest_accelerometer": (128, 2048),
    "ceiling_fan": (32, 768),
}
_WINDOWS_CHECKED, _BYTES_ON_THE_UNO = 60, 24_000
_MOST_FOR_PEERS = 6_000  # windows


class Problem(NamedTuple):
    name: str
    log: pd.DataFrame  # with a column `fold`, which keeps a subject, or else a recording, whole
    length: int
    budget: int


def problem(folder: Path, name: str) -> Problem:
    log = pd.read_csv(folder / f"{name}.csv.gz")
    return Problem(name, log.assign(fold=pd.factorize(log.get("subject", log.recording))[0] % FOLDS), *LOGS[name])


def searched(given: Problem, seed: int, final: bool = True, **options: Any) -> evoframe.Results:
    experiment = {
        "data": {"frame": given.log, "target": "label", "windows": {"length": given.length, "recording": "recording"}},
        "splitter": {"use": "predefined", "column": "fold"},
        "metrics": ["accuracy"],
        "final": final,
        "models": {"evolved": {"max_bytes": given.budget, "max_ram": RAM, **options}},
    }
    return evoframe.run({"seed": seed, "experiments": {"log": experiment}}, workers=1)


def _on_the_chips(model: evoframe.TrainedModel, given: Problem, folder: Path) -> dict[str, float]:
    """It is an error if either chip differs from Python, on one stream of pieces from all over the log."""
    firsts = np.linspace(0, len(given.log) - given.length, _WINDOWS_CHECKED).astype(int)
    stream = given.log[list(model.preparation.windows.channels)].iloc[np.add.outer(firsts, range(given.length)).ravel()]
    model.export(folder / "m.c", "c_int", check=stream)
    check, program = pd.read_csv(folder / "m_check.csv"), StreamingM0(folder / "m.c", "m")
    samples = check.filter(regex=r"^x\d").to_numpy("<i2").copy()
    run, some = (
        program.stream(samples, counted=range(2 * given.length)),
        samples[: _BYTES_ON_THE_UNO // samples[0].nbytes],
    )
    np.testing.assert_array_equal(run.results, check.expected)
    np.testing.assert_array_equal(stream_on_atmega328p(folder / "m.c", "m", some), check.expected[: len(some)])
    return {"flash": program.flash, "ram": run.ram, "instructions": run.instructions}


def _peers(model: evoframe.TrainedModel, given: Problem, folder: Path) -> Iterator[dict[str, Any]]:
    """The trees get the whole budget and the whole bank of features. Those that they read are priced on top."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    from benchmarks.devices.trees import best_trees

    windows, bank = model.preparation.windows, model.transform(given.log)
    bank = bank.iloc[:: 1 + len(bank) // _MOST_FOR_PEERS]
    labels, folds = (given.log[name].to_numpy()[bank.index] for name in ("label", "fold"))
    rows = np.add.outer(bank.index.to_numpy(), range(1 - given.length, 1))
    series = given.log[list(windows.channels)].to_numpy(float)[rows].transpose(0, 2, 1)
    for fold in range(FOLDS):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        trial = Trial(given.name, fold, bank.reset_index(drop=True), labels, True, train, test)
        [trees] = best_trees(trial, [given.budget], folder)
        features = Stream(windows, bank.columns[trees.read]).outline
        flash, ram = features.around(trees.flash, len(trees.read))
        yield {
            "model": "emlearn",
            "accuracy": np.mean(trees.predicted == labels[test]),
            "flash": flash,
            "ram": ram,
            "instructions": trees.run.instructions / given.length + features.instructions,
        }
        rocket = MiniRocketClassifier(random_state=0).fit(series[train], labels[train])
        yield {"model": "MiniRocket", "accuracy": rocket.score(series[test], labels[test])}


def _measurements(given: Problem, seeds: int, with_peers: bool) -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for seed in range(seeds):
            start, results = time.process_time(), searched(given, seed, final=seed == 0)
            found = {"model": "evoframe", "accuracy": results.summary.test[0]}
            found["seconds"] = (time.process_time() - start) / (FOLDS + (seed == 0))
            if seed == 0:
                found |= _on_the_chips(model := results.model("log", "evolved"), given, Path(folder))
            yield found
        if with_peers:
            yield from _peers(model, given, Path(folder))


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds the logs.")],
    only: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(LOGS)}. Repeatable.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Of the search.")] = 3,
    peers: Annotated[bool, typer.Option(help="Also measure emlearn and MiniRocket.")] = True,
    logs: Annotated[Path, typer.Option(help="What is logged here is not measured again.")] = Path("runs/logs"),
) -> None:
    if unknown := set(only or ()) - LOGS.keys():
        raise typer.BadParameter(f"{unknown.pop()!r} is not one of {', '.join(LOGS)}.", param_hint="--only")
    logs.mkdir(parents=True, exist_ok=True)
    records = []
    for name in only or LOGS:
        if not (log := logs / f"{name}.json").exists():
            log.write_text(json.dumps(list(_measurements(problem(data, name), seeds, peers))), "utf-8")
        records += [{"log": name, **record} for record in json.loads(log.read_text("utf-8"))]
    means = pd.DataFrame(records).groupby(["log", "model"], sort=False).mean()
    table = means.map("{:,.0f}".format).replace("nan", "").assign(accuracy=means.accuracy.map("{:.3f}".format))
    print(markdown(table[["accuracy", "flash", "ram", "instructions", "seconds"]].reset_index("model")))


if __name__ == "__main__":
    typer.run(main)

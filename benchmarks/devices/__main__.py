"""Measure evoframe and emlearn on an emulated Cortex-M0, and print the tables of docs/devices.md."""

import json
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

import evoframe
from benchmarks.devices.chips import CortexM0
from benchmarks.devices.problems import SUITES
from benchmarks.devices.trees import Entry, best_trees
from benchmarks.quality.problems import Trial
from benchmarks.quality.summary import error_ratio, markdown
from evoframe.api.trained_model import read_new_rows
from evoframe_plugins.exporters import CInt

_OPTIONS = {"usps": {"hidden": 160, "normalizer": "min_max"}}


def _fitted(trial: Trial, budget: int | None) -> evoframe.EvolvedClassifier | evoframe.EvolvedRegressor:
    kind = evoframe.EvolvedClassifier if trial.classify else evoframe.EvolvedRegressor
    estimator = kind(max_bytes=budget, options=_OPTIONS.get(trial.problem), random_state=trial.seed)
    return estimator.fit(trial.inputs.iloc[trial.train], trial.target[trial.train])


def _networks(trial: Trial, budgets: Sequence[int], folder: Path) -> Iterator[Entry]:
    """As `best_trees`."""
    for budget in budgets:
        _fitted(trial, budget).save(folder / "m.json")
        model = evoframe.load(folder / "m.json")
        for name, content in CInt().export(model, "m.c").files.items():
            (folder / name).write_bytes(content)
        network, program, target = model.in_integers(), CortexM0(folder / "m.c", "m_predict"), model.target
        table = read_new_rows(trial.inputs.iloc[trial.test], model.preparation, model.reading, 1)
        run = program.run(network.encode(table.columns, np.arange(len(table))))
        if trial.classify:
            predicted = np.array(target.classes)[run.results]
        else:
            predicted = target.decode(network.outputs(run.results[:, None]))[0][:, 0]
        topology = model.network.topology
        own = run.instructions_of_last(topology.hidden + topology.outputs)
        yield Entry(predicted, program.flash, run, own / topology.connections)


def _measurements(trial: Trial, budgets: Sequence[int]) -> Iterator[dict]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        floats = trial.error(_fitted(trial, None).predict(trial.inputs.iloc[trial.test]))
        for entrant, programs in {"evoframe": _networks, "emlearn": best_trees}.items():
            found = programs(trial, budgets, Path(folder))
            for budget, (predicted, flash, run, each, _) in zip(budgets, found, strict=True):
                names = {"entrant": entrant, "problem": trial.problem, "number": trial.number, "budget": budget}
                sizes = {"flash": flash, "ram": run.ram, "instructions": run.instructions, "each": each}
                yield names | {"error": trial.error(predicted), "floats": floats} | sizes


def tables(records: pd.DataFrame) -> Iterator[str]:
    means = records.groupby(["budget", "entrant", "problem"]).mean()
    errors = means.error.unstack(["budget", "entrant"]).map("{:.3f}".format)
    yield markdown(errors.set_axis([f"{entrant} {budget:,}" for budget, entrant in errors.columns], axis="columns"))
    rows = {}
    for (budget, entrant), own in means.groupby(["budget", "entrant"]):
        own = own.droplevel(["budget", "entrant"])
        rows[f"{entrant} in {budget:,} bytes"] = {
            "Error against emlearn's": f"{error_ratio(own.error, means.error[budget, 'emlearn']):.2f}",
            "Against the float default": f"{error_ratio(own.error, own.floats):.2f}",
            "Flash": f"{own.flash.median():,.0f}",
            "RAM": f"{own.ram.median():,.0f}",
            "Most RAM": f"{own.ram.max():,.0f}",
            "Instructions": f"{own.instructions.median():,.0f}",
            "For each connection": f"{own.each.median():.1f}".replace("nan", ""),
        }
    yield markdown(pd.DataFrame(rows).T.rename_axis("Model"))


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds pool/, tables/ and usps.h5.")],
    suites: Annotated[
        list[str] | None, typer.Option("--suite", help=f"Run only this suite: {', '.join(SUITES)}. Repeatable.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="Measure only this table. Repeatable.")] = None,
    folds: Annotated[int, typer.Option(min=1, max=3, help="So many of each table's three folds.")] = 3,
    logs: Annotated[Path, typer.Option(help="What is logged here is not measured again.")] = Path("runs/devices"),
) -> None:
    if unknown := set(suites or ()) - SUITES.keys():
        raise typer.BadParameter(f"{unknown.pop()!r} is not one of {', '.join(SUITES)}.", param_hint="--suite")
    logs.mkdir(parents=True, exist_ok=True)
    for suite in suites or SUITES:
        (trials, budgets), records = SUITES[suite], []
        for trial in trials(data):
            if trial.number < folds and (not only or trial.problem in only):
                if not (log := logs / f"{trial.problem}.{trial.number}.json").exists():
                    log.write_text(json.dumps(list(_measurements(trial, budgets))), "utf-8")
                records += json.loads(log.read_text("utf-8"))
        if records:
            print(f"## {suite}\n", *tables(pd.DataFrame(records)), sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)

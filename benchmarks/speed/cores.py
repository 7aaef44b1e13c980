"""How a study of many folds would use many cores: its serial share, and the bound that this sets.

    python -m benchmarks.speed.cores [FOLDS]

The table is 300 rows and ten inputs of scikit-learn's breast_cancer. The bound is a projection from this machine.
"""

import tempfile
import time
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import psutil
import typer
from sklearn.datasets import load_breast_cancer

import evoframe
from evoframe.config.plan import Plan
from evoframe.executors.local import executor, forecast
from evoframe.pipeline.run import run_plan

ROWS = 300


def study(table: Path, **settings: Any) -> dict:
    return {"experiments": {"one": {"data": {"path": str(table), "target": "target"}, **settings}}}


class Clocks:
    """An observer that notes when each stage first starts: by this process's CPU time, and by its worker's."""

    def __init__(self) -> None:
        self.own: dict[str, float] = {}
        self.worker: dict[str, float] = {}

    @evoframe.hookimpl
    def evoframe_stage_started(self, event: evoframe.Stage) -> None:
        if event.name not in self.own:
            self.own[event.name] = time.process_time()
            self.worker[event.name] = max([0, *(sum(child.cpu_times()[:2]) for child in psutil.Process().children())])


def serial_share(table: Path, folds: int) -> None:
    """One worker process runs every search, so that all the time of this process is serial. Both are CPU time."""
    start, clocks = time.process_time(), Clocks()
    plan = Plan(study(table, repeats=folds // 10))
    plan.registry.register(clocks)
    with (
        patch.object(forecast.Forecast, "processes_pay", return_value=True),
        patch.object(executor.LocalExecutor, "_has_room_here", return_value=False),
    ):
        run_plan(plan, table.with_name("run"), workers=2)
    before, relaying = clocks.own["run"] - start, clocks.own["compare"] - clocks.own["run"]
    comparing, saving = clocks.own["save"] - clocks.own["compare"], time.process_time() - clocks.own["save"]
    starting, searching = clocks.worker["search"], clocks.worker["compare"] - clocks.worker["search"]
    serial = before + comparing + saving
    print(f"{folds} folds of the three default models, in CPU seconds:")
    print(f"  searching {searching:.1f}; starting a worker process {starting:.1f}")
    print(f"  serial: reading and splitting {before:.2f}, comparing {comparing:.2f}, saving and report {saving:.2f}")
    print(f"  serial, beside the searches: the journal, the events and the results {relaying:.2f}")
    whole = serial + relaying + searching
    print(f"  serial share {(serial + relaying) / whole:.1%}; the run can serve {searching / relaying:.0f} workers")
    for cores in (16, 64):
        for longer in (1, 10):
            parallel = max((longer * searching + relaying) / cores, relaying)
            alone, together = serial + relaying + longer * searching, serial + starting + parallel
            searches = f"searches {longer} times as long" if longer > 1 else "this study"
            print(f"  projected bound on {cores} cores, {searches}: {together:.1f} s, {alone / together:.1f} times")


def main(folds: Annotated[int, typer.Argument(min=10, help="For the serial share; a multiple of 10.")] = 100) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        rows = load_breast_cancer(as_frame=True).frame.sample(ROWS, random_state=0)
        rows.filter(regex="^mean |target").to_csv(table, index=False)
        evoframe.run(study(table, splitter="holdout", final=False))  # imports, and compiles
        serial_share(table, folds)


if __name__ == "__main__":
    typer.run(main)

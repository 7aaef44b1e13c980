"""A default search on each of the pool's tables: its CPU time beside its rivals', and its share of Python's lock."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from scipy.stats import gmean

from benchmarks.quality.measure import measure
from benchmarks.quality.peers import PEERS
from benchmarks.quality.problems import Trial, pool
from benchmarks.quality.summary import markdown

_RATE = 200  # samples in a second
_OURS = Path(__file__).parents[2]


@contextmanager
def _server(checkout: Path) -> Iterator[subprocess.Popen]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(checkout), str(checkout / "plugins")])}
    command = [sys.executable, "-P", Path(__file__).with_name("fit_server.py")]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield server


def _seconds(server: subprocess.Popen, trial: Trial) -> float:
    pickle.dump((trial.inputs.iloc[trial.train], trial.target[trial.train], trial.classify), server.stdin)
    server.stdin.flush()
    return float(server.stdout.readline())


def _sampled(server: subprocess.Popen, trial: Trial) -> tuple[float, float]:
    """The CPU seconds, and the share of the time in which py-spy finds no thread holding the lock."""
    spy = shutil.which("py-spy", path=Path(sys.executable).parent)
    with tempfile.NamedTemporaryFile("r") as stacks:
        options = "--gil", "--nonblocking", "--format=raw", f"--rate={_RATE}", f"--output={stacks.name}"
        with subprocess.Popen([spy, "record", f"--pid={server.pid}", *options], stdout=subprocess.PIPE) as sampler:
            sampler.stdout.readline()  # It has attached.
            started, seconds = time.perf_counter(), _seconds(server, trial)
            samples = _RATE * (time.perf_counter() - started)
            sampler.send_signal(signal.SIGINT)
            sampler.communicate()
        return seconds, 1 - sum(int(line.split()[-1]) for line in stacks) / samples


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds pool/.")],
    tables: Annotated[list[str] | None, typer.Argument(help="By default all.")] = None,
    against: Annotated[Path | None, typer.Option(exists=True, help="A checkout of another version.")] = None,
    realmlp: Annotated[int, typer.Option(min=0, help="Fit RealMLP too, on every so many tables.")] = 0,
) -> None:
    trials, rows = [trial for trial in pool(data) if not trial.number and (not tables or trial.problem in tables)], {}
    checkouts = {"this version": _OURS} | ({"the other": against.resolve()} if against else {})
    with ExitStack() as held:
        servers = {name: held.enter_context(_server(checkout)) for name, checkout in checkouts.items()}
        log = Path(held.enter_context(tempfile.TemporaryDirectory()), "realmlp.jsonl")
        for server in servers.values():
            _seconds(server, min(trials, key=lambda trial: trial.inputs.size))  # which compiles
        for number, trial in enumerate(trials):
            rows[trial.problem] = row = {}
            for name, server in servers.items():
                row[f"Seconds, {name}"], row[f"Outside the lock, {name}"] = _sampled(server, trial)
            if realmlp and number % realmlp == 0:
                row["Seconds, RealMLP"] = measure({"realmlp": PEERS["realmlp"]}, [trial], log, 1)[-1]["seconds"]
    table = pd.DataFrame(rows).T.rename_axis("Table")
    print(markdown(table.map("{:.2f}".format)))
    for name, column in table.filter(like="Seconds").items():
        print(f"{name}: {gmean((column / table['Seconds, this version']).dropna()):.2f} times this version's")
    for name, column in table.filter(like="lock").items():
        print(f"{name}: from {column.min():.0%} to {column.max():.0%}, median {column.median():.0%}")


if __name__ == "__main__":
    typer.run(main)

"""Run entrants on trials, one core each, and append each measurement to a log."""

import json
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.quality.peers import LIBRARIES
from benchmarks.quality.problems import Trial
from benchmarks.quality.searches import warm_up


def _measure(name: str, entrant: Callable, trial: Trial) -> dict:
    warm_up()  # Compiling is not part of a search's time.
    if name in LIBRARIES:
        import_module(LIBRARIES[name])  # Nor is importing part of a peer's.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        started = time.process_time()
        predicted, connections = entrant(trial)
        seconds = time.process_time() - started
    return {
        "entrant": name,
        "problem": trial.problem,
        "number": trial.number,
        "repeat": trial.repeat,
        **trial.scores(predicted),
        "connections": connections,
        "seconds": seconds,
    }


def measure(entrants: Mapping[str, Callable], trials: Iterable[Trial], log: Path, processes: int) -> list[dict]:
    """Return every measurement. Those that the log already holds are not repeated."""
    records = [json.loads(line) for line in log.read_text("utf-8").splitlines()] if log.exists() else []
    done = {(record["entrant"], record["problem"], record["number"], record["repeat"]) for record in records}
    jobs = [
        delayed(_measure)(name, entrant, trial)
        for trial in trials
        for name, entrant in entrants.items()
        if (name, trial.problem, trial.number, trial.repeat) not in done
    ]
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", buffering=1, encoding="utf-8") as file:
        for record in Parallel(processes, return_as="generator_unordered")(jobs):
            print(json.dumps(record), file=file)
            records.append(record)
    return records

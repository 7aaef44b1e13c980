"""A small study on disk, and what a run of it leaves behind."""

import json
from collections import Counter
from pathlib import Path

import evoframe
from evoframe.config.plan import Plan
from evoframe.pipeline.run import run_plan
from tests.samples import write_table

PLUGIN = '''
import os
import evoframe


class Weary(evoframe.Mutation):
    """Keeps state: which connection it removes depends on how often it was called."""

    name = "weary"
    _calls: int = 0

    def mutate(self, genome, rng):
        self._calls += 1
        connections = genome.connections.copy()
        live = connections.ravel().nonzero()[0]
        connections.flat[live[self._calls % 5 :: 5]] = False
        return genome.replace(connections=connections)


class Faulty(evoframe.Mutation):
    name = "faulty"
    crash: bool = False

    def mutate(self, genome, rng):
        if self.crash:
            os._exit(1)
        raise RuntimeError("out of ideas")


@evoframe.hookimpl
def evoframe_mutations():
    return [Weary, Faulty]
'''

STUDY = """
seed = 0
plugins = ["operators.py"]

[defaults]
data = { path = "table.csv", target = "ring" }
splitter = { use = "kfold", k = 2 }
metrics = ["accuracy", "log_loss"]
normalizer = "z_score"

[experiments.first.models.linear]

[experiments.second.models.evolved]
population = 4
generations = 3
epochs = 10
hidden = 4
teacher = "linear"
mutation = ["weary", "add_unit"]
"""


def write_study(folder):
    write_table(folder)
    (folder / "operators.py").write_text(PLUGIN)
    (folder / "study.toml").write_text(STUDY)


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def results(folder):
    return json.loads(Path(folder, "results.json").read_bytes())


def computed(folder):
    return results(folder)["run"]["trainings_computed"]


def outputs(folder):
    """All that must be the same whenever, wherever and in however many pieces the study ran."""
    folder = Path(folder)
    files = [*folder.glob("models/**/*.json"), *folder.glob("predictions/*"), *folder.glob("candidates/*/*")]
    files += [folder / name for name in ("scores.csv", "history.csv", "curves.csv")]
    contents = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
    return contents | {key: value for key, value in results(folder).items() if key != "run"}


class Observer:
    """Counts the events, and does something once, when a search has finished its first generation."""

    def __init__(self, action=None):
        self.action, self.seen = action, Counter()

    @evoframe.hookimpl
    def evoframe_stage_finished(self, event):
        self.seen[event.name] += event.name != "compile"

    @evoframe.hookimpl
    def evoframe_generation_finished(self, event):
        self.seen["generation"] += 1
        if self.action and self.seen["generation"] == 1:
            self.action()


def observed(observer, scheduler=None, out="out", workers=1):
    plan = Plan(Path("study.toml"))
    plan.registry.register(observer)
    run_plan(plan, Path(out), scheduler=scheduler, workers=workers)
    return observer.seen


def make_endless():
    edit("study.toml", "generations = 3", "generations = 100000")

"""Observers hear of every stage and generation, and cannot change a run."""

import json
import threading
from collections import Counter
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
from pydantic import ValidationError

import evoframe
from evoframe.registry import PluginFile, Registry
from tests.plugins.choices import experiment_with

LISTENER = """
    import threading
    @hookimpl
    def evoframe_stage_started(event): heard.append(("started", event, threading.current_thread()))
    @hookimpl
    def evoframe_stage_finished(event): heard.append(("finished", event, threading.current_thread()))
    @hookimpl
    def evoframe_generation_finished(event): heard.append(("generation", event, threading.current_thread()))
"""


def run_with(*plugins):
    experiment = experiment_with("mutation", "flip", "table.csv") | {"splitter": "three_partition"}
    return evoframe.run({"plugins": list(plugins), "experiments": {"one": experiment}}, workers=2)


@pytest.fixture
def heard(plugin, monkeypatch):
    """Each run executes a plugin file anew, so the list lives outside it."""
    plugin(LISTENER, "listener.py")
    monkeypatch.setattr("builtins.heard", events := [], raising=False)
    return events


def test_every_stage_starts_and_finishes_on_the_main_thread(heard):
    run_with("listener.py")
    assert {thread for *_, thread in heard} == {threading.main_thread()}
    started, finished = (
        Counter(event.name for what, event, _ in heard if what == wanted and event.name != "compile")
        for wanted in ("started", "finished")
    )
    once = dict.fromkeys(["read", "split", "run", "compare", "save"], 1)
    assert started == finished == once | {"search": 3, "prepare": 3, "design": 3, "fit": 6, "score": 6}


def test_generations_are_those_of_the_results_and_immutable(heard):
    history = run_with("listener.py").history
    events = [event for what, event, _ in heard if what == "generation"]
    told = sorted((str(event.stage.search), event.generation.number, event.generation.connections) for event in events)
    assert told == list(history[["search", "generation", "connections"]].itertuples(index=False))
    with pytest.raises(FrozenInstanceError):
        events[0].stage.model = "other"
    with pytest.raises(ValidationError, match="frozen"):
        events[0].generation.best_cost = 0


@pytest.mark.parametrize("fault", ["1 / 0", "sys.exit(1)"])
def test_one_that_raises_warns_once_and_changes_nothing(fault, heard, plugin):
    place = plugin(f"@hookimpl(tryfirst=True)\ndef evoframe_generation_finished():\n    {fault}  # here")
    with pytest.warns(UserWarning, match=place) as warned:
        results = run_with("mine.py", "listener.py")
    assert len(warned) == 1
    assert sum(what == "generation" for what, *_ in heard) == len(results.history)
    assert results.to_dict()["experiments"] == run_with().to_dict()["experiments"]


def test_what_a_plugin_prints_stays_out_of_the_json(plugin, command):
    plugin("print('loading')\n@hookimpl\ndef evoframe_stage_started(event): print('stage', event.name)")
    Path("one.toml").write_text("""
        plugins = ["mine.py"]
        experiments.one = { data.builtin = "iris", splitter = "holdout", final = false, models.majority = {} }
    """)
    for flags in (["--dry-run"], []):
        result = command("run", "one.toml", "--json", *flags)
        assert json.loads(result.out)
        assert "stage read" in result.err


def test_tryfirst_is_told_first_and_trylast_last(plugin, capsys):
    for name, mark in {"first": "tryfirst=True", "last": "trylast=True", "plain": ""}.items():
        plugin(f"@hookimpl({mark})\ndef evoframe_stage_started(): print({name!r})", f"{name}.py")
    registry = Registry([PluginFile.read(Path(f"{name}.py")) for name in ("plain", "first", "last")])
    registry.announce("evoframe_stage_started", evoframe.Stage("run"))
    assert capsys.readouterr().out.split() == ["first", "plain", "last"]

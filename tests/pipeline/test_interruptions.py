"""However a run ends, the same command finishes it with the results of an unbroken one."""

import os
import signal
from pathlib import Path

import pytest

from tests import processes
from tests.processes import needs_posix, start, status, wait_until
from tests.study import computed, edit, outputs, results

pytestmark = needs_posix
ARGUMENTS = ("study.toml", "--workers", 1, "--out", "out")
LOG = Path("log")


def stopped(moment, count, how):
    return status(start(processes.run_until, moment, count, how, *ARGUMENTS, log=LOG))


@pytest.mark.parametrize(
    ("moment", "count", "share_left"),
    [("split", 1, 1), ("generation", 2, 0.99), ("search", 5, 0.8), ("run", 1, 0), ("os.rename", 3, 0)],
)
def test_a_killed_run_resumes(run, unbroken, moment, count, share_left):
    assert stopped(moment, count, signal.SIGKILL) == -signal.SIGKILL
    assert not Path("out/results.json").exists()
    assert run().status == 0
    assert outputs("out") == outputs(unbroken)
    assert computed("out") <= share_left * computed(unbroken)
    assert not list(Path("out").rglob("*.part"))


@pytest.mark.parametrize(("moment", "how"), [("generation", "SIGTERM"), ("os.rename", "SIGINT")])
def test_ctrl_c_and_kill_end_a_run_cleanly_and_it_resumes(run, unbroken, moment, how):
    assert stopped(moment, 2, signal.Signals[how]) == 128 + signal.Signals[how]
    assert LOG.read_text().endswith("Interrupted. The same command will resume.\n")
    assert "Traceback" not in LOG.read_text()
    assert run().status == 0
    assert outputs("out") == outputs(unbroken)
    assert computed("out") < computed(unbroken)
    assert not Path("out/previous").exists()


def test_ctrl_c_ends_a_training_that_would_take_hours_and_saves_what_is_finished(run, unbroken):
    edit("study.toml", "epochs = 10", "epochs = 1000000\npatience = 0\nbatch_size = 1\ntrainings = 100")
    process = start(processes.run, *ARGUMENTS, log=LOG)
    wait_until(lambda: LOG.exists() and "first: finished" in LOG.read_text())
    process.join(1)  # Lets the training begin.
    os.kill(process.pid, signal.SIGINT)
    assert status(process) == 130
    assert results("out")["experiments"] == {"first": results(unbroken)["experiments"]["first"]}


def test_max_seconds_ends_an_endless_search_with_its_best_and_a_rerun_agrees(run):
    edit("study.toml", "generations = 3", "generations = 100000\nmax_seconds = 0.1")
    assert "`max_seconds` cut a search short" in run().out
    before = outputs("out")
    for search in before["experiments"]["second"]["models"]["evolved"]["searches"]:
        assert search["facts"]["stopped_by"] == "max_seconds"
        assert search["facts"]["winner"]["cost"] == min(step["best_cost"] for step in search["history"])
    assert run().status == 0
    assert (outputs("out"), computed("out")) == (before, 0)


@pytest.mark.parametrize("room", [2_000, 40_000])
def test_a_full_disk_is_reported_and_the_run_resumes(run, unbroken, room):
    assert status(start(processes.run_with_room, room, *ARGUMENTS, log=LOG)) == 1
    assert "cannot write out/journal.sqlite" in LOG.read_text()
    assert "Traceback" not in LOG.read_text()
    assert run().status == 0
    assert outputs("out") == outputs(unbroken)


def test_a_disk_that_fills_while_saving_leaves_whole_files(rerun, unbroken):
    room = Path("out/results.json").stat().st_size // 2
    assert status(start(processes.run_with_room, room, *ARGUMENTS, log=LOG)) == 1
    assert "cannot write out/" in LOG.read_text()
    assert outputs("out") == outputs(unbroken)
    assert not list(Path("out").rglob("*.part"))


@pytest.mark.parametrize(
    ("moment", "count", "how"), [("os.rename", 4, "SIGKILL"), ("os.rename", 14, "SIGKILL"), ("generation", 2, "SIGINT")]
)
def test_the_earlier_outputs_survive_a_stop_while_they_are_replaced(rerun, unbroken, moment, count, how):
    edit("study.toml", "seed = 0", "seed = 1")
    assert stopped(moment, count, signal.Signals[how]) in (-signal.SIGKILL, 130)
    assert rerun().status == 0
    assert outputs("out/previous") == outputs(unbroken) != outputs("out")
    assert not Path("out/previous/1").exists()


def test_a_second_run_on_a_folder_is_refused_and_the_first_finishes(run, unbroken):
    first = start(processes.run_until, "generation", 1, signal.SIGSTOP, *ARGUMENTS, log=LOG)
    wait_until(Path("out/journal.sqlite").exists)
    second = run()
    while first.exitcode is None:
        os.kill(first.pid, signal.SIGCONT)
        first.join(0.05)
    assert (second.status, first.exitcode) == (2, 0)
    assert "another run is using out" in second.err
    assert outputs("out") == outputs(unbroken)

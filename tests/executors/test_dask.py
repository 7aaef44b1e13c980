"""Runs on a Dask cluster."""

import gc
import logging
import signal
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest
from distributed import Client

import evoframe
from evoframe.errors import EvoframeError
from tests import processes
from tests.executors.servers import Servers
from tests.processes import needs_posix, start, status, wait_until
from tests.samples import mixed_table, write_table
from tests.study import Observer, computed, edit, make_endless, observed, outputs, results

pytestmark = needs_posix


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with closing(Servers(tmp_path_factory.mktemp("cluster"))) as started:
        yield started


@pytest.fixture
def cluster(servers):
    servers.settle(2)
    return servers


def test_results_and_events_equal_the_local_runs(run, cluster, unbroken):
    assert observed(Observer(), cluster.address) == observed(Observer(), None, "local")
    assert outputs("out") == outputs(unbroken)
    assert computed("out") >= computed(unbroken)


def test_workers_need_neither_the_plugin_file_nor_the_table(run, cluster, unbroken):
    class Remover(Observer):
        @evoframe.hookimpl
        def evoframe_stage_started(self, event):
            if event.name == "run":
                Path("operators.py").unlink()
                Path("table.csv").unlink()

    edit("operators.py", "import os", "import os  # new to the workers")
    observed(Remover(), cluster.address)
    assert not Path("operators.py").exists()
    assert outputs("out") == outputs(unbroken)


def test_workers_that_hold_an_old_module_are_refused(run, cluster, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    edit("operators.py", "import os", f"import os, sys\nsys.path.append({str(tmp_path)!r})\nimport stride")
    edit("operators.py", "% 5 :: 5", "% 5 :: stride.STEP")
    for step, ending in (("5", 0), ("2  # edited", 2)):
        Path("stride.py").write_text(f"STEP = {step}")
        found = run("--scheduler", cluster.address)
        del sys.modules["stride"]  # as when the command ends
        assert found.status == ending
    assert "are not the client's" in found.err


def test_a_table_is_sent_once_and_without_its_dropped_columns(run, cluster, monkeypatch):
    table = mixed_table().drop(columns="amount").assign(patient="confidential")
    write_table(Path(), table=table)
    edit("study.toml", 'target = "ring"', 'target = "ring", drop = ["patient"]')
    sent, submit = {}, Client.submit

    def recorded(client, function, *arguments, key, **options):
        sent[key] = b"".join(argument for argument in arguments if isinstance(argument, bytes))
        return submit(client, function, *arguments, key=key, **options)

    monkeypatch.setattr(Client, "submit", recorded)
    assert run("--scheduler", cluster.address).status == 0
    assert sum(table["x"].to_numpy().tobytes() in content for content in sent.values()) == 1
    assert not any(b"confidential" in content for content in sent.values())


def test_a_failing_experiment_leaves_the_others(run, cluster, unbroken):
    edit("study.toml", '"weary"', '"faulty"')
    ending = run("--scheduler", cluster.address)
    assert ending.status == 1
    assert "operators.py, line 27: Faulty.mutate" in ending.err
    assert results("out")["experiments"] == {"first": results(unbroken)["experiments"]["first"]}


def test_a_killed_worker_costs_only_its_unfinished_search(run, cluster, unbroken):
    # The first worker to breed kills itself.
    Path("fuse").touch()
    fuse = str(Path("fuse").absolute())
    trap = f"with suppress(FileNotFoundError): os.remove({fuse!r}); os.kill(os.getpid(), 9)"
    edit("operators.py", "self._calls += 1", f"self._calls += 1\n        {trap}")
    edit("operators.py", "import os", "import os\nfrom contextlib import suppress")
    seen = observed(Observer(), cluster.address)
    assert sum(worker.is_alive() for worker in cluster.workers) == 1
    assert outputs("out") == outputs(unbroken)
    assert seen["prepare"] <= seen["search"] + 1


def test_a_search_that_kills_every_worker_fails_only_its_experiment(run, cluster, unbroken):
    edit("study.toml", '"weary"', '{ use = "faulty", crash = true }')
    edit(
        "study.toml",
        "[experiments.second.",
        '[experiments.second]\nfinal = false\nsplitter = "holdout"\n[experiments.second.',
    )
    cluster.settle(4)
    ending = run("--scheduler", cluster.address)
    assert ending.status == 1
    assert "3 workers ended while they ran one search" in ending.err
    assert results("out")["experiments"] == {"first": results(unbroken)["experiments"]["first"]}


def test_a_killed_client_resumes_from_its_finished_searches(run, cluster, unbroken):
    arguments = "study.toml", "--out", "out", "--scheduler", cluster.address
    assert status(start(processes.run_until, "search", 6, signal.SIGKILL, *arguments, log=Path("log"))) == -9
    assert observed(Observer(), cluster.address)["prepare"] == 1
    assert outputs("out") == outputs(unbroken)


@pytest.mark.parametrize(("how", "expected"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_workers_drop_the_searches_of_a_client_that_is_gone(run, cluster, how, expected):
    make_endless()
    arguments = "study.toml", "--out", "out", "--scheduler", cluster.address
    assert (
        status(start(processes.run_until, "generation", 2, signal.Signals[how], *arguments, log=Path("log")))
        == expected
    )
    assert "Traceback" not in Path("log").read_text()
    wait_until(lambda: not cluster.busy())


@pytest.fixture
def empty_cluster(tmp_path_factory):
    with closing(Servers(tmp_path_factory.mktemp("cluster"))) as started:
        yield started


def test_a_worker_with_another_version_is_refused(run, empty_cluster, unbroken, tmp_path_factory, caplog):
    other = tmp_path_factory.mktemp("other") / "evoframe-99.0.dist-info"
    other.mkdir()
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: evoframe\nVersion: 99.0\n")
    empty_cluster.add_worker(other.parent)
    ending = run("--scheduler", empty_cluster.address)
    assert ending.status == 2
    assert "its version of evoframe is 99.0" in ending.err

    empty_cluster.settle(2)
    assert run("--scheduler", empty_cluster.address).status == 0
    assert "Going on without the worker" in caplog.text
    assert (outputs("out"), results("out")["run"]["workers"]) == (outputs(unbroken), 1)


def test_the_only_worker_dies_and_its_replacement_finishes_the_run(run, empty_cluster, unbroken):
    def replace():
        first.kill()
        wait_until(lambda: not empty_cluster.client.nthreads())
        empty_cluster.add_worker()

    first = empty_cluster.add_worker()
    observed(Observer(replace), empty_cluster.address)
    assert outputs("out") == outputs(unbroken)


def test_a_lost_scheduler_ends_the_run_with_a_clear_error(run, empty_cluster, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    make_endless()
    empty_cluster.add_worker()
    empty_cluster.client.close()
    with pytest.raises(EvoframeError, match="connection to the scheduler is lost"):
        observed(Observer(empty_cluster.scheduler.kill), empty_cluster.address)
    assert "Traceback" not in caplog.text


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("scheme", ["tcp", "tls", "http"])
def test_an_unreachable_scheduler_gives_a_clear_error(run, monkeypatch, scheme):
    monkeypatch.setattr("evoframe.executors.dask.connection._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and nothing listens on it.
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        ending = run("--scheduler", address)
    gc.collect()
    assert ending.status == 2
    assert f"cannot reach a Dask scheduler at {address}" in ending.err


def test_without_dask_a_local_run_works_and_the_flag_names_the_extra(run, servers, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run("--only", "first").status == 0
    ending = run("--scheduler", servers.address)
    assert ending.status == 2
    assert "evoframe[dask]" in ending.err

"""Runs whose searches go to worker processes on this machine."""

import os
import re
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import psutil
import pytest
from sklearn.linear_model import LogisticRegression

import evoframe
from evoframe.executors.local import capacity, executor, forecast
from evoframe.executors.local.processes import Worker
from evoframe.report.page import build_report
from evoframe.store.run_folder import read_results
from tests.processes import forking, needs_posix, wait_until
from tests.samples import QUICK, run_one, write_table
from tests.study import Observer, computed, edit, make_endless, observed, outputs, results

pytestmark = needs_posix
TAUGHT = QUICK | {"generations": 1, "teacher": {"use": "mlp", "restarts": 4}}
PROCESS = "evoframe.executors.local.processes.LokyProcess"
BREEDING = "self._calls += 1"


def use_processes(patch, count=2):
    """At once, and before this process takes any search."""
    patch(executor, "_FIRST_THREADS", 0)
    patch(executor, "room_for_processes", lambda memory: count)
    patch(forecast.Forecast, "processes_pay", lambda *_: True)


@pytest.fixture
def processes(monkeypatch):
    """They are forked from a process that has done the importing, which saves seconds."""
    use_processes(monkeypatch.setattr)
    monkeypatch.setattr(PROCESS, lambda env, **given: forking().Process(**given))
    take = executor.LocalExecutor._next

    def workers_first(self):
        self._threads = self.cores if self._has_warned else 0
        return take(self)

    monkeypatch.setattr(executor.LocalExecutor, "_next", workers_first)


def in_workers(statement):
    """Have the study's mutation run this, unless it is in this process."""
    edit("operators.py", BREEDING, f"{BREEDING}\n        if os.getpid() != {os.getpid()}: {statement}")


def note_the_workers():
    in_workers("open(f'worker-{os.getpid()}', 'w').close()")
    return lambda: [int(file.name.removeprefix("worker-")) for file in Path().glob("worker-*")]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_results_and_events_equal_those_on_threads_and_no_process_is_left(run, unbroken, request):
    workers, on_threads = note_the_workers(), observed(Observer(), out="threads")
    request.getfixturevalue("processes")
    assert observed(Observer(), workers=3) == on_threads
    assert (outputs("out"), computed("out")) == (outputs(unbroken), computed(unbroken))
    assert workers()
    assert not any(map(is_running, workers()))


def test_workers_write_single_trainings_to_the_journal_and_read_them_back(run, processes, unbroken):
    assert run("--workers", 3).status == 0
    edit("study.toml", "generations = 3", "generations = 4")
    assert run("--workers", 3).status == run("--workers", 3, out="at_once").status == 0
    assert outputs("out") == outputs("at_once")
    evolved = results("out")["experiments"]["second"]["models"]["evolved"]
    earlier = sum(search["history"][2]["trainings"] for search in [*evolved["searches"], evolved["final"]["search"]])
    assert 0 < computed("out") <= computed("at_once") - earlier


def test_two_models_in_two_workers_fit_their_teacher_once(tmp_path, processes):
    def trainings(**models):
        experiment = {"data": write_table(tmp_path), "splitter": "holdout", "final": False, "models": models}
        record = evoframe.run({"experiments": {"one": experiment}}, workers=3).to_dict()
        return record["run"]["trainings_reused"], record["experiments"]["one"]["models"]

    reused, models = trainings(evolved=TAUGHT, other={"use": "evolved", **TAUGHT, "hidden": 3})
    assert reused >= models["other"]["searches"][0]["teacher_trainings"] > 0


def test_the_last_searches_get_the_cores_that_are_free(run, processes, monkeypatch):
    sizes, resize = [], Worker.resize
    monkeypatch.setattr(Worker, "resize", lambda worker, threads: (sizes.append(threads), resize(worker, threads)))
    assert run("--workers", 7).status == 0
    assert sizes[-1] == 7
    assert set(sizes) <= {3, 4, 7}  # seven cores for two searches, or for one


def test_workers_draw_the_same_report(tmp_path, processes, monkeypatch):
    calls, call = [], Worker.call
    monkeypatch.setattr(Worker, "call", lambda *given: calls.append(drawn := call(*given)) or drawn)
    experiment = {"data": write_table(tmp_path, "amount"), "splitter": "holdout", "models": {"mean": {}}}
    folder = evoframe.run({"experiments": dict.fromkeys("abc", experiment)}, out=tmp_path / "out", workers=3).folder
    assert calls
    for name, content in build_report(read_results(folder), folder).files.items():
        assert (folder / name).read_bytes() == content


def test_what_workers_print_and_warn_is_shown_here(run, processes):
    in_workers("print('breeding'); warnings.warn('odd genome')")
    edit("operators.py", "import os", "import os, warnings\nprint('loading')")
    with pytest.warns(UserWarning, match="odd genome") as warned:
        ending = run("--workers", 3, "--json")
    assert ending.out.encode() == Path("out/results.json").read_bytes()
    assert "breeding" in ending.err
    assert ending.err.count("loading") == len(warned) == 1


def test_a_kernel_that_workers_need_is_compiled_once_with_the_notice(run, processes):
    definition = "from evoframe.kernels.jit import kernel\n@kernel\ndef twice(x): return 2 * x"
    edit("operators.py", "import os", f"import os\n{definition}")
    in_workers("print(f'answer {twice(21)} in {os.getpid()} compiled {len(twice.stats.cache_misses)}')")
    ending = run("--workers", 3)
    assert "Compiling the kernels" in ending.err
    assert len(set(re.findall(r"answer 42 in (\d+) compiled 1", ending.err))) == 1


def test_a_failing_experiment_leaves_the_others(run, processes, unbroken):
    edit("study.toml", '"weary"', '"faulty"')
    ending = run("--workers", 3)
    assert ending.status == 1
    assert "operators.py, line 27: Faulty.mutate" in ending.err
    assert results("out")["experiments"] == {"first": results(unbroken)["experiments"]["first"]}


@pytest.mark.parametrize(
    ("fault", "warning"), [("1 / 0", ""), ("os.kill(os.getpid(), 9)", "one has ended, perhaps for lack of memory")]
)
def test_what_fails_only_in_a_worker_is_done_here(run, processes, unbroken, caplog, fault, warning):
    in_workers(fault)
    assert run("--workers", 3).status == 0
    assert outputs("out") == outputs(unbroken)
    assert [warning in message for message in caplog.messages] == [True] * bool(warning)


def test_workers_that_would_run_other_code_are_not_used(run, processes, unbroken, caplog, monkeypatch):
    workers = note_the_workers()
    monkeypatch.setattr("evoframe.executors.local.processes.core_digest", lambda: "as it was before an upgrade")
    assert run("--workers", 3).status == 0
    assert (outputs("out"), workers()) == (outputs(unbroken), [])
    assert "has changed since Python loaded it" in caplog.text


def test_a_system_that_refuses_processes_leaves_the_work_to_threads(run, processes, unbroken, caplog, monkeypatch):
    def refuse(*_, **__):
        raise OSError("no shared memory")

    monkeypatch.setattr(PROCESS, refuse)
    assert run("--workers", 3).status == 0
    assert outputs("out") == outputs(unbroken)
    assert "they cannot be started (no shared memory)" in caplog.text


def test_no_process_starts_for_a_teacher_that_cannot_be_pickled(tmp_path, processes, monkeypatch):
    class Local(LogisticRegression):
        def fit(self, X, y):
            fits.append(threading.current_thread())
            return super().fit(X, y)

    fits, pools = [], []
    monkeypatch.setattr(PROCESS, lambda *_, **__: pools.append(1))
    run_one(write_table(tmp_path), {"evolved": QUICK | {"teacher": Local()}})
    assert (len(fits), pools) == (3 * 5, [])


SCRIPT = """
import sys
from sklearn.linear_model import LogisticRegression
import evoframe, tomli
from tests.executors.test_worker_processes import use_processes

print("the script starts", flush=True)
use_processes(setattr, 1)
fits = []

class Counted(LogisticRegression):
    def fit(self, X, y):
        fits.append(len(X))
        print("fits", len(fits), flush=True)
        return super().fit(X, y)

study = tomli.loads(open("study.toml").read())
evolved = {"teacher": Counted(), "generations": 1, "population": 2, "epochs": 2, "hidden": 2}
study["experiments"]["first"] = {"splitter": "holdout", "final": False, "models": {"evolved": evolved}}
try:
    evoframe.run(study, out="out", workers=2)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    sys.stdin.readline()
    evoframe.run(study, out="out", workers=2)
"""


def test_a_script_without_a_guard_keeps_its_own_classes_and_leaves_no_orphan(run):
    """After Ctrl-C it runs again, as a notebook would, and is then killed."""
    noted, log = note_the_workers(), Path("log")
    make_endless()
    Path("script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    default_ctrl_c = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with log.open("w") as file:
        streams = {"stdin": subprocess.PIPE, "stdout": file, "stderr": file}
        script = subprocess.Popen(
            [sys.executable, "script.py"], env=environment, start_new_session=True, preexec_fn=default_ctrl_c, **streams
        )
    with script:
        try:
            (worker,) = wait_until(lambda: "fits 5" in log.read_text() and set(noted()) - {script.pid})
            os.killpg(script.pid, signal.SIGINT)
            wait_until(lambda: "interrupted" in log.read_text())
            assert not is_running(worker)
            script.stdin.close()
            wait_until(lambda: set(noted()) - {script.pid, worker})
            children = psutil.Process(script.pid).children(recursive=True)
        finally:
            script.kill()
    wait_until(lambda: not any(is_running(child.pid) for child in children))
    assert log.read_text().count("the script starts") == 1
    assert "Traceback" not in log.read_text()


def test_a_containers_memory_limit_counts(tmp_path):
    files = {
        "proc/self/cgroup": "4:memory:/old\n0::/job/step\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        "sys/fs/cgroup/job/memory.max": f"{64 * 10**9}\n",
        "sys/fs/cgroup/memory/old/memory.limit_in_bytes": f"{32 * 10**9}\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    own = psutil.Process().memory_info().rss
    assert sorted(capacity._free_in_control_groups(tmp_path)) == pytest.approx([32e9 - own, 64e9 - own], abs=1e8)


@pytest.mark.parametrize(
    ("free", "search", "files", "room"),
    [(256e9, 1e6, 1024, 63), (256e9, 1e6, 256, 48), (4e9, 1e6, 1024, 7), (64e9, 4e9, 1024, 5), (4e9, 4e9, 1024, 0)],
)
def test_processes_fit_the_cores_the_memory_and_the_open_files(monkeypatch, free, search, files, room):
    monkeypatch.setattr(os, "sysconf", lambda name: files)
    monkeypatch.setattr(capacity, "cpu_count", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: type("Memory", (), {"available": 1e12}))
    monkeypatch.setattr(capacity, "_free_in_control_groups", lambda: [free])
    assert capacity.room_for_processes(search) == room

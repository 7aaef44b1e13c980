import shutil
import sys
from contextlib import chdir
from functools import cache
from importlib.metadata import entry_points
from types import SimpleNamespace

import pytest
from hypothesis import settings

import evoframe
from evoframe.cli import main
from tests.study import write_study

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@cache
def _entry_points_on(path, group):
    return entry_points(group=group)


@pytest.fixture(autouse=True)
def _scan_packages_once(monkeypatch):
    """A scan takes longer than most tests' runs. A test that installs a plugin also changes the path."""
    monkeypatch.setattr("evoframe.registry.discovery.entry_points", lambda group: _entry_points_on((*sys.path,), group))


@pytest.fixture(autouse=True)
def _own_ledger(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))


@pytest.fixture(autouse=True, scope="session")
def _threads_only():
    """On a busy machine, a small run can seem long enough for worker processes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evoframe.executors.local.forecast.SECONDS_TO_START", float("inf"))
        yield


@pytest.fixture
def no_report(monkeypatch):
    """Drawing takes longer than most tests' runs."""
    monkeypatch.setattr("evoframe.report.write_report", lambda *_: None)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command line in this process, inside the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evoframe", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code or 0, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The folder of a local run of the study that nothing disturbed."""
    folder = tmp_path_factory.mktemp("unbroken")
    write_study(folder)
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr("evoframe.report.write_report", lambda *_: None)
        assert not evoframe.run("study.toml", out="out", workers=1).failures
    return folder / "out"


@pytest.fixture
def run(command, tmp_path, no_report):
    """Write the study into the test's folder, and give the command that runs it."""
    write_study(tmp_path)
    return lambda *flags, out="out": command("run", "study.toml", "--workers", 1, "--out", out, *flags)


@pytest.fixture
def rerun(run, unbroken, tmp_path):
    """The same, with the study already finished in `out`."""
    shutil.copytree(unbroken, tmp_path / "out")
    return run

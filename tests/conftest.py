import sys
from functools import cache
from importlib.metadata import entry_points
from types import SimpleNamespace

import pytest
from hypothesis import settings

from evoframe.cli import main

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

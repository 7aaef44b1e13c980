"""When worker processes are started, on a clock that the tests set."""

import sys
from types import SimpleNamespace

import pytest

from evoframe.executors.local import forecast


@pytest.fixture
def after(monkeypatch):
    """The forecast after searches have run for some seconds, and kept some cores busy."""
    clock = SimpleNamespace(wall=0.0, cpu=0.0)
    monkeypatch.setattr(forecast, "time", SimpleNamespace(monotonic=lambda: clock.wall, process_time=lambda: clock.cpu))
    monkeypatch.setattr(forecast, "SECONDS_TO_START", 2.5)

    def observed(seconds, busy, running, started, meanwhile=lambda _: None):
        made = forecast.Forecast()
        for _ in range(started):
            made.note_start("evolved")
        meanwhile(made)
        clock.wall, clock.cpu = clock.wall + seconds, clock.cpu + seconds * busy
        made.observe(["evolved"] * running)
        return made

    return observed


@pytest.mark.parametrize(
    ("seconds", "busy", "running", "started", "waiting", "cores", "pays"),
    [
        pytest.param(0.3, 3, 4, 4, {"evolved": 96}, 64, True, id="many folds on many cores, at once"),
        pytest.param(5, 6, 4, 4, {"evolved": 1}, 64, True, id="one long search waits beside idle cores"),
        pytest.param(1, 1.0, 2, 2, {"evolved": 20}, 2, True, id="Python's lock holds two cores to one"),
        pytest.param(2, 1.6, 2, 2, {"evolved": 8}, 2, True, id="ten folds idle for longer than a start takes"),
        pytest.param(1, 1.9, 2, 2, {"evolved": 20}, 2, False, id="threads nearly fill two cores"),
        pytest.param(60, 15.9, 4, 4, {"evolved": 6}, 16, False, id="a large table fills the cores"),
        pytest.param(0.3, 3, 4, 4, {"evolved": 6}, 64, False, id="it ends before they are ready"),
        pytest.param(0.5, 1, 4, 100, {"evolved": 300}, 64, False, id="many cheap searches"),
        pytest.param(2, 3, 4, 4, {"evolved": 1, "majority": 99}, 64, False, id="most are of an unknown kind"),
        pytest.param(60, 1, 4, 4, {}, 64, False, id="none is waiting"),
    ],
)
def test_processes_start_where_they_pay(after, seconds, busy, running, started, waiting, cores, pays):
    assert after(seconds, busy, running, started).processes_pay(waiting, cores) is pays


def test_compiling_and_importing_do_not_make_a_run_seem_long(after, monkeypatch):
    def pays(meanwhile):
        return after(9, 1, 4, 4, meanwhile).processes_pay({"evolved": 96}, 64)

    assert pays(lambda made: None)
    assert not pays(lambda made: made.on_start(None))
    assert not pays(lambda made: (made.on_start(None), made.on_end(None)))
    assert not pays(lambda made: monkeypatch.setitem(sys.modules, "a_large_library", sys))

import pytest

from evoframe.benchmarking import _clock
from evoframe.benchmarking import pytest_addoption as add_gate_options
from evoframe.benchmarking import timed as timed_fairly  # noqa: F401


def pytest_addoption(parser):
    add_gate_options(parser)
    parser.addoption("--slow-down", type=float, default=0, help="Add this share to every time, to try the gate.")


@pytest.fixture
def timed(timed_fairly, request):  # noqa: F811
    def slowed(work):
        start = _clock()
        work()
        end = start + (_clock() - start) * (1 + request.config.getoption("slow_down"))
        while _clock() < end:
            pass

    return lambda work: timed_fairly(lambda: slowed(work))

"""How the local executor shares one process among searches, tried with work that is no search."""

import threading
from contextlib import closing

import pytest

from evoframe.executors import Finished, WorkItem
from evoframe.executors.local.executor import LocalExecutor
from evoframe.registry import Registry
from evoframe.registry.user_code import UserCode
from evoframe.store.journal import SqliteJournal
from evoframe.training.resources import Resources
from tests.processes import PATIENCE


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The items that start before any has finished, and the sizes of the kernels' pool until all have."""

    def run(cores, count, memory=1):
        go, sizes = threading.Event(), []
        monkeypatch.setattr(Resources, "resize", lambda _, threads: sizes.append(threads))
        with (
            closing(SqliteJournal(tmp_path / "j")) as journal,
            LocalExecutor(cores, journal, Registry(), UserCode()) as local,
        ):
            messages = local.run(lambda *_: bytes(go.wait(PATIENCE)), [WorkItem(None, None, memory, "")] * count)
            assert next(messages) is None
            running = list(local._running)
            go.set()
            assert sorted(m.number for m in messages if isinstance(m, Finished)) == list(range(count))
        return running, set(sizes)

    return run


@pytest.mark.parametrize(
    ("cores", "count", "memory", "running"),
    [(2, 9, 1, 2), (64, 9, 1, 4), (64, 3, 1, 3), (64, 9, 200_000_000, 2), (64, 9, 10**10, 1)],
)
def test_searches_take_turns_by_cores_and_memory_and_their_kernels_get_every_core(
    started, cores, count, memory, running
):
    assert started(cores, count, memory) == (list(range(running)), {cores})


def test_a_resized_pool_has_that_many_threads():
    meeting = threading.Barrier(3, timeout=PATIENCE)
    with Resources(1, None) as resources:
        resources.resize(3)
        arrivals = [resources.pool.submit(meeting.wait) for _ in range(3)]
        assert {arrival.result() for arrival in arrivals} == {0, 1, 2}

"""Real processes that start in milliseconds, being forked from one that has done the importing."""

import itertools
import multiprocessing
import os
import signal
import sys
import time
from contextlib import chdir
from multiprocessing import forkserver
from pathlib import Path

import pytest

import evoframe.cli.display.progress
import evoframe.pipeline.run
import evoframe.report
from evoframe.cli import main
from evoframe.registry import Registry
from evoframe.store import journal

PATIENCE = 60  # Seconds. Only a test that is about to fail waits so long.
needs_posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


def forking():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.warm_up"])
    with chdir(Path(__file__).parents[1]):  # The server looks in its own folder, and skips what it cannot find.
        forkserver.ensure_running()
    return context


def start(function, *arguments, log):
    process = forking().Process(target=_logged, args=(log, function, *arguments), daemon=True)
    process.start()
    return process


def _logged(log, function, *arguments):
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs start with it ignored.
    function(*arguments)


def status(process):
    process.join(PATIENCE)
    ended_with = process.exitcode
    process.kill()
    return ended_with


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def skip_report(*_):
    """Drawing takes longer than these runs do."""


def run(*arguments):
    evoframe.report.write_report = skip_report
    sys.argv = ["evoframe", "run", *map(str, arguments)]
    main()


def run_until(moment, count, how, *arguments):
    """Send this process a signal when `moment` comes for the `count`th time: an event, or a file's "os.rename"."""
    counter, announce = itertools.count(1), Registry.announce

    def note(happening):
        if happening == moment and next(counter) == count:
            os.kill(os.getpid(), how)

    def watched(registry, hook, event):
        if hook != "evoframe_stage_started":
            note(getattr(event, "name", "generation"))
        announce(registry, hook, event)

    journal._SECONDS_BETWEEN_WRITES = 0  # The whole run is shorter than the usual pause.
    Registry.announce = watched
    sys.addaudithook(lambda happening, _: note(happening))
    run(*arguments)


def run_with_room(size, *arguments):
    """As on a disk that fills up: a write that would take a file beyond `size` bytes fails."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    run(*arguments)

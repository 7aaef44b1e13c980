"""A real Dask scheduler and workers, each a process of its own, on loopback only."""

import json
import os
import sys
from contextlib import suppress

from distributed import Client
from distributed.cli import dask_scheduler, dask_worker

from tests.processes import PATIENCE, start, wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def _scheduler(file):
    dask_scheduler.main([*LOOPBACK, "--port", "0", "--scheduler-file", str(file)])


def _worker(address, folder):
    """It starts in a folder of its own, and finds the packages in there first."""
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    dask_worker.main([address, *LOOPBACK, "--no-nanny", "--nthreads", "1", "--local-directory", str(folder)])


class Servers:
    def __init__(self, folder):
        self._folder, self.workers = folder, []
        self.scheduler = start(_scheduler, folder / "scheduler.json", log=folder / "scheduler.log")
        self.address = wait_until(self._written_address)
        self.client = Client(self.address, set_as_default=False, timeout=PATIENCE)

    def _written_address(self):
        with suppress(OSError, ValueError):
            return json.loads((self._folder / "scheduler.json").read_text())["address"]

    def add_worker(self, folder=None):
        folder, log = folder or self._folder, self._folder / f"worker{len(self.workers)}.log"
        self.workers.append(start(_worker, self.address, folder, log=log))
        return self.workers[-1]

    def settle(self, count):
        """Start workers until `count` are alive, and wait until the scheduler lists just those."""
        for _ in range(count - sum(worker.is_alive() for worker in self.workers)):
            self.add_worker()
        wait_until(lambda: len(self.client.nthreads()) == count)

    def busy(self):
        return sum(self.client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

    def close(self):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.join()

"""Imported once by the server that forks the tests' processes, so that none of them imports or loads anything."""

import tempfile
from pathlib import Path

import distributed.cli.dask_scheduler
import distributed.cli.dask_worker  # noqa: F401

import tests.processes  # noqa: F401
from tests.samples import QUICK, run_one, write_table

with tempfile.TemporaryDirectory() as folder:
    run_one(
        write_table(Path(folder)),
        {"linear": {}, "evolved": QUICK | {"teacher": "linear"}},
        workers=1,
        splitter="holdout",
    )

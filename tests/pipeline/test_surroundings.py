"""A file system without locks, a full disk, a terminal, and other runs in the same process."""

import errno
import os
import shutil
import sys
import warnings
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import evoframe
from evoframe.cli import main
from evoframe.store.run_folder import RunFolder
from evoframe.training.libraries import restrain_libraries
from tests.processes import needs_posix, start, status
from tests.study import edit

MODEL = "out/models/first/linear.json"


@needs_posix
@pytest.mark.parametrize("cause", [errno.ENOSYS, errno.ENOLCK])
def test_without_flock_a_live_run_holds_the_folder_and_a_dead_one_does_not(tmp_path, monkeypatch, cause):
    def unsupported(*_):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr("fcntl.flock", unsupported)
    monkeypatch.setattr("evoframe.store.folder_lock._LEASE_SECONDS", 0.5)
    with RunFolder(tmp_path / "live").locked():
        with pytest.raises(evoframe.UsageError, match="another run"), RunFolder(tmp_path / "live").locked():
            pass
        shutil.copytree(tmp_path / "live", tmp_path / "dead")  # Nobody renews the copy.
    with RunFolder(tmp_path / "dead").locked():
        assert (tmp_path / "dead/.evoframe-lease").exists()


def test_overlapping_runs_leave_the_libraries_as_they_were():
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = (blas_threads(), list(warnings.filters)), restrain_libraries(), restrain_libraries()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == {1}
        assert (blas_threads(), warnings.filters) == before


def into_a_full_disk(*arguments):
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)
    sys.argv = ["evoframe", *arguments]
    main()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("arguments", [("predict", MODEL, "table.csv"), ("compare", "out", "out"), ("--version",)])
def test_output_that_cannot_be_written_is_one_line(rerun, arguments):
    assert status(start(into_a_full_disk, *arguments, log=Path("log"))) == 1
    assert Path("log").read_text() == f"cannot write the output: {os.strerror(errno.ENOSPC)}\n"


def test_control_characters_are_spelt_out_for_the_terminal(run, command, monkeypatch):
    edit("table.csv", ",no", ",\x1b[2Jno\x9b")
    edit("study.toml", "first.models.linear]", '"a\\u001b".models."b\\u0007"]\nuse = "linear"')
    edit("study.toml", '"log_loss"', '"confusion"')
    endings = [run("--only", "a\x1b"), run("--dry-run"), run("--only", "c\x1b"), command("compare", "a", "b", "\x1b")]
    predict = "predict", next(Path("out/models").glob("*/*.json")), "table.csv"
    assert "\x1b[2Jno\x9b" in command(*predict).out  # A pipe gets the labels as they are.
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for ending in [*endings, command(*predict)]:
        assert "\\x1b" in ending.out + ending.err
        assert not set("\x1b\x07\x9b") & set(ending.out + ending.err)

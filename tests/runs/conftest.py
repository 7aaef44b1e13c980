import shutil
from contextlib import chdir

import pytest

import evoframe
from tests.runs.processes import skip_report
from tests.runs.study import write_study


@pytest.fixture(autouse=True)
def _never_draw(no_report):
    pass


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The folder of a local run of the study that nothing disturbed."""
    folder = tmp_path_factory.mktemp("unbroken")
    write_study(folder)
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr("evoframe.report.write_report", skip_report)
        assert not evoframe.run("study.toml", out="out", workers=1).failures
    return folder / "out"


@pytest.fixture
def run(command, tmp_path):
    """Write the study into the test's folder, and give the command that runs it."""
    write_study(tmp_path)
    return lambda *flags, out="out": command("run", "study.toml", "--workers", 1, "--out", out, *flags)


@pytest.fixture
def rerun(run, unbroken, tmp_path):
    """The same, with the study already finished in `out`."""
    shutil.copytree(unbroken, tmp_path / "out")
    return run

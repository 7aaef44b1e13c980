"""Earlier outputs are kept whole, whatever state they are in and wherever a save is cut."""

import errno
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from evoframe.errors import EvoframeError
from evoframe.store.file_names import named_files
from evoframe.store.run_folder import RunFolder, read_results
from tests.processes import needs_posix
from tests.study import edit, outputs

MODEL = "models/first/linear.json"


@pytest.mark.parametrize(("state", "has_ledger"), [("damaged", True), ("damaged", False), ("missing", True)])
def test_models_are_kept_when_the_results_are_unreadable(rerun, unbroken, caplog, state, has_ledger):
    results = Path("out/results.json")
    results.write_bytes(results.read_bytes()[:-3]) if state == "damaged" else results.unlink()
    if not has_ledger:
        Path("out/.evoframe-ledger").unlink()
    edit("study.toml", '"z_score"', '"min_max"')
    Path("study.toml").write_text(Path("study.toml").read_text().partition("[experiments.second")[0])
    assert rerun().status == 0
    assert f"results.json is {state}. The earlier outputs are kept in" in caplog.text
    for name in set(named_files(read_results(unbroken))) - {"results.json"}:
        assert Path("out/previous", name).read_bytes() == (unbroken / name).read_bytes()
    assert Path("out", MODEL).read_bytes() != (unbroken / MODEL).read_bytes()


def test_only_is_refused_when_it_could_not_keep_the_others(rerun):
    Path("out/results.json").write_bytes(Path("out/results.json").read_bytes()[:-3])
    ending = rerun("--only", "first")
    assert (ending.status, "Run without --only" in ending.err) == (2, True)


def test_a_disk_that_fills_while_saving_changes_nothing(rerun, unbroken, monkeypatch):
    def sync(_):
        if next(written) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    written, results = count(), read_results(unbroken).model_copy(update={"experiments": {}})
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(EvoframeError, match="No space"):
        RunFolder(Path("out")).save(results, {MODEL: b"new"})
    assert outputs("out") == outputs(unbroken)
    assert not list(Path("out").rglob("*.part"))


def test_a_model_is_kept_though_its_scores_are_the_same(rerun, unbroken):
    RunFolder(Path("out")).save(read_results(unbroken), {MODEL: b"new"})
    assert outputs("out/previous") == outputs(unbroken)


@needs_posix
def test_private_files_stay_private_and_so_do_their_copies(rerun):
    folder = RunFolder(Path("out"))
    folder.write({"summary.csv": b"old"})
    modes = {"results.json": 0o600, "predictions/first.csv": 0o640, "models": 0o700, "summary.csv": 0o600}
    for name, mode in modes.items():
        Path("out", name).chmod(mode)
    edit("study.toml", "seed = 0", "seed = 1")
    assert rerun("--only", "first").status == 0
    folder.write({"summary.csv": b"new"})
    for place in ("out", "out/previous"):
        assert {name: Path(place, name).stat().st_mode & 0o777 for name in modes} == modes


class Killed(BaseException):
    pass


def test_a_save_cut_at_any_step_leaves_only_whole_copies(unbroken, tmp_path, monkeypatch):
    whole = read_results(unbroken)
    first = whole.experiments["first"]

    def save(path, number):
        results = whole.model_copy(update={"experiments": {"first": first.model_copy(update={"rows": number})}})
        with (folder := RunFolder(path)).locked():
            folder.save(results, dict.fromkeys([MODEL, "predictions/first.csv"], b"run %d" % number))

    def run_in(path):
        number = read_results(path).experiments["first"].rows
        assert outputs(path)[MODEL] == outputs(path)["predictions/first.csv"] == b"run %d" % number
        return number

    def cut(function):
        def step(*arguments, **options):
            if next(steps) >= last:  # Nor does a killed process clean up.
                raise Killed
            return function(*arguments, **options)

        return step

    monkeypatch.setattr(os, "fsync", lambda _: None)
    for number in (1, 2, 3):
        save(tmp_path / "start", number)
    (tmp_path / "start/previous/notes.txt").write_text("mine")
    for last in count():
        path, steps = shutil.copytree(tmp_path / "start", tmp_path / str(last)), count()
        try:
            with monkeypatch.context() as patch:
                for name in ("rename", "replace"):
                    patch.setattr(os, name, cut(getattr(os, name)))
                patch.setattr(shutil, "rmtree", cut(shutil.rmtree))
                save(path, 4)
            break
        except Killed:
            assert all(run_in(copy) for copy in [*path.glob("previous"), *path.glob("previous/[0-9]")])
            assert not (path / "results.json").exists() or run_in(path) == 3
        save(path, 4)
        assert [run_in(path / place) for place in ("previous/1", "previous/2", "previous", ".")] == [1, 2, 3, 4]
        assert not [*path.glob("previous/3"), *path.glob(".previous*")]
        assert (path / "previous/notes.txt").read_text() == "mine"
    assert last > 15

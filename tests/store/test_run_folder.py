"""What a run keeps of the folder that it finds."""

from pathlib import Path

import pytest

from tests.study import edit, outputs, results

FAULTY = '[experiments.broken.models.evolved]\nmutation = "faulty"\npopulation = 2\nepochs = 2\n\n[experiments.first'


def test_one_failing_experiment_leaves_the_others(run, unbroken):
    edit("study.toml", "[experiments.first", FAULTY)
    ending = run()
    assert ending.status == 1
    assert "The experiment broken failed" in ending.err
    assert "RuntimeError: out of ideas" in results("out")["failures"]["broken"]
    assert outputs("out") | {"failures": {}} == outputs(unbroken)

    assert run("--only", "first").status == 0
    assert list(results("out")["failures"]) == ["broken"]
    edit("study.toml", '"faulty"', '"flip"')
    assert run("--only", "broken").status == 0
    assert (list(results("out")["experiments"]), results("out")["failures"]) == (["broken", "first", "second"], {})


def test_a_failed_experiment_starts_no_more_searches(run):
    edit("study.toml", '"weary"', '"faulty"')
    edit("study.toml", "[experiments.second.", "[experiments.second]\nrepeats = 50\n[experiments.second.")
    edit("operators.py", "        if self.crash:", "        print('breeding')\n        if self.crash:")
    assert 1 <= run().err.count("breeding") < 50


def test_runs_of_one_experiment_each_add_up_to_the_whole(run, unbroken):
    assert run("--only", "second").status == run("--only", "first").status == 0
    assert outputs("out") == outputs(unbroken)
    assert not Path("out/previous").exists()


def test_only_keeps_the_other_experiments_as_they_were(rerun, unbroken):
    edit("study.toml", "seed = 0", "seed = 1")
    assert rerun("--only", "first").status == 0
    now, before = outputs("out"), outputs(unbroken)
    assert now["experiments"]["first"] != before["experiments"]["first"]
    assert now["experiments"]["second"] == before["experiments"]["second"]
    assert now["models/second/evolved.json"] == before["models/second/evolved.json"]


def test_every_earlier_run_with_other_settings_is_kept(rerun, unbroken):
    history = [outputs(unbroken)]
    for seed in (1, 2, 3):
        edit("study.toml", f"seed = {seed - 1}", f"seed = {seed}")
        assert rerun("--only", "first").status == 0
        history.append(outputs("out"))
    assert [outputs(f"out/previous/{place}") for place in (1, 2, "")] == history[:3]


def test_a_dropped_experiment_moves_to_previous_but_the_users_files_stay(rerun, unbroken):
    own = [Path("out/notes.txt"), Path("out/models/first/mine.json")]
    for file in own:
        file.write_text("mine")
    edit("study.toml", "[experiments.first.models.linear]", "")
    assert rerun().status == 0
    assert outputs("out/previous") == outputs(unbroken)
    assert not Path("out/models/first/linear.json").exists()
    assert not Path("out/predictions/first.csv").exists()
    assert [file.read_text() for file in own] == ["mine", "mine"]


def test_damaged_results_are_kept_and_written_anew(rerun, unbroken):
    Path("out/results.json").write_text('{"format": 1, "exper')
    assert rerun().status == 0
    assert outputs("out") == outputs(unbroken)
    assert Path("out/previous/results.json").read_text() == '{"format": 1, "exper'


def test_a_newer_versions_results_are_left_alone(rerun):
    edit("out/results.json", '"format": 1', '"format": 2')
    ending = rerun()
    assert (ending.status, results("out")["format"]) == (2, 2)
    assert "Upgrade evoframe" in ending.err


@pytest.mark.parametrize("out", ["table.csv", "table.csv/inside"])
def test_a_folder_that_cannot_be_made_is_refused(run, out):
    ending = run(out=out)
    assert ending.status == 2
    assert "Choose a folder with --out" in ending.err

import json
import re
import time

import pytest

from tests.study import results

STUDY = """
[defaults]
splitter = { use = "kfold", k = 3 }
models.linear = { grid = { ridge = [1, 1000] } }
[experiments.ring]
data = { path = "table.csv", target = "ring", drop = ["amount"] }
splitter = "three_partition"
repeats = 2
[experiments.amount]
data = { path = "table.csv", target = "amount" }
final = false
"""
FAILING = """
import evoframe

class Failing(evoframe.Model):
    name = "failing"

    def fit(self, design, train, context):
        print("about to fail")
        return 1 / 0

@evoframe.hookimpl
def evoframe_models():
    return [Failing]
"""


@pytest.fixture(autouse=True)
def _never_draw(no_report):
    pass


def test_a_dry_run_lists_the_models_and_counts_the_searches(command, write, tmp_path):
    result = command("run", write(STUDY), "--dry-run")
    assert result.status == 0
    assert "ring: classification, 150 rows, 12 folds" in result.out
    assert "linear-ridge=1000" in result.out
    assert "20 searches in all" in result.out  # 2 models * (2 repeats * 3 rotations + a final one, and 3 folds)
    assert not (tmp_path / "runs").exists()
    assert json.loads(command("run", "study.toml", "--dry-run", "--json", "--only", "amount").out) == {
        "searches": 6,
        "experiments": {"amount": {"linear-ridge=1": 3, "linear-ridge=1000": 3}},
    }


def test_json_prints_the_results_and_nothing_else(command, write, tmp_path):
    result = command("run", write(STUDY), "--json", "--workers", 1)
    assert (result.status, result.out) == (0, (tmp_path / "runs/study/results.json").read_text())
    ring, amount = json.loads(result.out)["experiments"].values()
    assert [fold["repeat"] for fold in ring["folds"]] == [1] * 6 + [2] * 6
    assert len({fold["digest"] for fold in ring["folds"]}) == 12
    assert (tmp_path / "runs/study" / ring["models"]["linear-ridge=1"]["final"]["file"]).is_file()
    assert amount["models"]["linear-ridge=1"]["final"] is None


def test_the_summary_gives_a_few_lines_for_each_experiment_and_the_ranks(command, write, tmp_path):
    ring, amount, across, _ = command("run", write(STUDY), "--workers", 1).out.strip().split("\n\n")
    best, other = (m["test"] for m in results(tmp_path / "runs/study")["experiments"]["amount"]["models"].values())
    best, other = sorted((best, other), key=lambda scores: scores["rmse"]["mean"])
    assert ring.startswith("ring: classification, 150 rows, three_partition with 12 folds\n")
    assert [len(text.splitlines()) for text in (ring, amount)] == [6, 6]
    found = re.search(r"(?s): (\S+) on rows .* mae (\S+) and r2 (\S+)\.\n.*Others: \S+ (\S+) ", amount).groups()
    expected = [score["mean"] for score in (*best.values(), other["rmse"])]
    assert list(map(float, found)) == pytest.approx(expected, rel=0.01)
    assert "Too little evidence: these tests need 6 experiments to show a difference, and have 2." in across


def test_a_large_grid_or_no_single_score_leaves_the_summary_short(command, write):
    grid = "models.linear.grid.ridge = [1, 2, 3, 4, 5, 6, 7]\nmodels.majority = {}\nbaseline = 'majority'"
    file = f'[experiments.a]\ndata.builtin = "iris"\nsplitter = "holdout"\n{grid}\n'
    out = command("run", write(file), "--workers", 1).out
    assert re.search(r"Others: .*, majority 1.10 and 3 more.\n", out)
    out = command("run", write(file + 'metrics = "confusion"'), "--workers", 1).out
    assert "How sure: Accuracy" in out


def test_the_time_that_is_printed_includes_the_report(command, write, monkeypatch):
    def draw_for_a_day(*_, clock=time.monotonic):
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 86_400)

    monkeypatch.setattr("evoframe.report.write_report", draw_for_a_day)
    out = command("run", write(STUDY), "--only", "amount", "--workers", 1).out
    assert float(re.search(r"after ([\d.]+) s", out)[1]) >= 86_400


def test_a_failed_experiment_gives_status_1_and_the_others_finish(command, write, tmp_path):
    (tmp_path / "failing.py").write_text(FAILING)
    result = command("run", write(f'plugins = ["failing.py"]\n{STUDY}models.failing = {{}}'), "--json", "--workers", 1)
    results = json.loads(result.out)
    assert (result.status, list(results["experiments"]), list(results["failures"])) == (1, ["ring"], ["amount"])
    assert "failing.py, line 9" in result.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.toml"], "`evoframe init DATA` writes an experiment file"),
        (["."], "cannot read ."),
        (["table.csv"], "is not valid TOML"),
        (["study.toml", "--only", "rings"], 'Did you mean "ring"?'),
        (["study.toml", "--workers", 0], "from 1 to"),
        (["study.toml", "--fast"], "--fast"),
    ],
)
def test_a_wrong_command_gives_status_2(command, write, arguments, words):
    write(STUDY)
    result = command("run", *arguments)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_paths_are_relative_to_the_experiment_file(command, write, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert command("run", write(STUDY), "--dry-run").status == 0

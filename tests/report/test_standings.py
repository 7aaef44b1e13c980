"""The table and the figures for a paper, from made-up scores whose standings are known."""

import shutil
import subprocess

import numpy as np
import pytest

from evoframe.evaluation.rank_tests import rank_models
from evoframe.evaluation.scores import summarise
from evoframe.evaluation.significance import compare_models, pairs_to_compare
from evoframe.records import ExperimentRecord
from evoframe.report.experiment_view import ExperimentView, Study
from evoframe.report.figures import canvas, cost_by_trainings, learning_curves, rank_diagram
from evoframe.report.summary_latex import summary_latex

WOBBLE = np.array([1, -1, 2, -2, 0, 0]) / 100
SCORES = {"best": [0.9] * 6, "close": 0.895 + WOBBLE, "poor": 0.5 + WOBBLE[::-1]}


@pytest.fixture
def experiment(finished):
    def make(scores, name="one", baseline=None, costs=None, folds=6):
        ring = finished.to_dict()["experiments"]["ring"]
        ring["folds"], ring["settings"]["baseline"], models = ring["folds"][:folds], baseline, {}
        for place, (label, values) in enumerate(scores.items(), 1):
            accuracy = {"accuracy": summarise(values[:folds])}
            searches = [{"history": history(course)} for course in (costs or {}).get(label, [])]
            changes = {
                "test": accuracy,
                "train": accuracy,
                "connections": summarise([1000 * place]),
                "searches": searches,
            }
            models[label] = ring["models"]["rbf"] | changes
        record = ExperimentRecord(**ring | {"models": models})
        tests = compare_models(
            record.models, {"accuracy": True}, record.folds, pairs_to_compare(list(scores), baseline)
        )
        return ExperimentView(name, record.model_copy(update={"comparisons": tests}), finished.folder)

    return make


def history(costs):
    generation = {"number": 1, "of": 3, "mean_cost": None, "connections": 9}
    return [generation | {"trainings": trainings, "best_cost": cost} for trainings, cost in costs.items()]


def study_of(experiments):
    (ranking,) = rank_models({experiment.name: experiment.record for experiment in experiments})
    return Study(ranking, experiments)


def rows_of(latex):
    return [line.removesuffix(r" \\").split(" & ") for line in latex.splitlines() if " & " in line]


def test_one_experiment_has_a_row_for_each_model(experiment):
    assert rows_of(summary_latex([experiment(SCORES)], []))[1:] == [
        ["Model", r"accuracy $\uparrow$", "Connections", "Mean rank", "W/T/L", "$p$"],
        ["best", r"$\mathbf{0.900}\,{\scriptstyle\pm 0.000}$", "1,000", "1.33", "--", "--"],
        ["close", r"$\mathbf{0.895}\,{\scriptstyle\pm 0.014}$", "2,000", "1.67", "2/0/4", "0.772"],
        ["poor", r"$0.500\,{\scriptstyle\pm 0.014}$", "3,000", "3.00", "0/0/6", r"$<$\,0.001"],
    ]


def test_a_baseline_does_not_spare_a_model_the_test_against_the_best(experiment):
    made = experiment(SCORES | {"base": 0.7 - WOBBLE}, baseline="base")
    standings = made.standings("accuracy")
    assert (standings.leaders, standings.references) == (["best", "close"], ["best", "base"])
    assert [standings.p(test.against, test.model) for test in made.record.comparisons] == [
        test.p for test in made.record.comparisons
    ]


def test_a_single_fold_leaves_only_the_best_and_its_equals_bold(experiment):
    made = experiment({"a": [0.3], "b": [0.1 + 0.2], "c": [0.29], "d": [None]}, folds=1)
    assert sorted(made.standings("accuracy").leaders) == ["a", "b"]
    assert rank_diagram.ranks(made) is None


def eight_tables(experiment, names=tuple(SCORES)):
    """The first two take turns to win, and the third always loses."""
    scores = ([0.9 + WOBBLE, 0.9 + (-1) ** n / (50 + n) - WOBBLE, 0.5 - n / 100 + WOBBLE] for n in range(8))
    return [experiment(dict(zip(names, row, strict=True)), f"{names[n % 3]} {n}") for n, row in enumerate(scores)]


def test_many_experiments_end_with_sizes_ranks_and_tests(experiment):
    tables = eight_tables(experiment)
    assert rows_of(summary_latex(tables, [study_of(tables)]))[-4:] == [
        ["Median connections", "1,000", "2,000", "3,000"],
        ["Mean rank", r"$\mathbf{1.50}$", r"$\mathbf{1.50}$", "3.00"],
        ["W/T/L against best", "--", "4/0/4", "0/0/8"],
        ["$p$ against best", "--", "0.844", f"{3 * 2 / 256:.3f}"],
    ]


def test_bars_join_the_longest_runs_that_do_not_differ(experiment):
    turns = [WOBBLE, -WOBBLE, WOBBLE * 1.01, WOBBLE[::-1]]
    made = experiment(
        {label: mean + turn for label, mean, turn in zip("abcd", (0.9, 0.88, 0.86, 0.2), turns, strict=True)}
    )
    with canvas.styled():
        numbers = rank_diagram.ranks(made).numbers
    assert list(numbers["model"]) == list("abcd")
    assert list(numbers["bars"]) == ["1", "1 2", "2", ""]


def test_cost_against_work_averages_searches_that_spend_differently(experiment):
    costs = {"best": [{4: 8.0, 10: 4.0}, {2: None, 6: 6.0, 8: 2.0}], "close": [{5: 6.0}]}
    with canvas.styled():
        alone = cost_by_trainings.work(experiment(SCORES, costs=costs)).numbers
        tenfold = {"best": [{6: 70.0, 8: 50.0, 10: 30.0}], "close": [{5: 60.0}]}
        tables = [experiment(SCORES, "one", costs=costs), experiment(SCORES, "two", costs=tenfold)]
        across = cost_by_trainings.work_across(study_of(tables)).numbers
    assert alone.to_numpy().tolist() == [["best", 6, 7], ["best", 8, 5], ["best", 10, 3], ["close", 5, 6]]
    assert list(across["relative_cost"]) == pytest.approx(alone["best_cost"] / 3)


@pytest.mark.parametrize(("teacher", "step"), [(0, "epoch"), (3, "stage")])
def test_the_curve_counts_stages_under_a_teacher(finished, teacher, step):
    ring = finished.to_dict()["experiments"]["ring"]
    final = ring["models"]["evolved"]["final"]
    final["fit"]["teacher_trainings"], final["search"]["facts"] = teacher, {}
    with canvas.styled():
        drawing = learning_curves.curve(ExperimentView("ring", ExperimentRecord(**ring), finished.folder), "evolved")
    assert drawing.figure.axes[0].get_xlabel().startswith(step)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")
def test_the_latex_compiles_with_awkward_names(experiment, tmp_path):
    tables = eight_tables(experiment, ["[a]_1^2 & 5% #", "*(μ+λ) Größe Ω", '\\end{tabular}$~"<|'])
    alone = experiment({"(x)": [1e12] * 6, "[y]": [None] * 6, "z": -1e-9 + WOBBLE}, "[alone]", baseline="z")
    (tmp_path / "summary.tex").write_text(summary_latex([*tables, alone], [study_of(tables)]), "utf-8")
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{summary}\end{document}"
    (tmp_path / "paper.tex").write_text(source)
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, input=b"", capture_output=True)
    assert done.returncode == 0, done.stdout

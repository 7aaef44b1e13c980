"""The figures of a search: its course, its front over time, its winner's lineage and its operators."""

import shutil

import pytest

import evoframe
from tests.report.reading import Page, figures_of, numbers_of, words_in
from tests.samples import mixed_table

ODD = "=<b>$x$ & y</b>"
PLUGIN = f"""
import evoframe
from evoframe_plugins.strategies.genetic import Genetic


class Odd(evoframe.Mutation):
    name = "{ODD}"

    def mutate(self, genome, rng):
        return genome.replace()


class Counting(Genetic):
    name = "counting"

    def tell(self, search, candidates):
        super().tell(search, candidates)
        search.record(**{{"{ODD}": search.generation**2}})


@evoframe.hookimpl
def evoframe_mutations():
    return [Odd]


@evoframe.hookimpl
def evoframe_strategies():
    return [Counting]
"""
SMALL = {"teacher": False, "population": 6, "generations": 6, "epochs": 5, "hidden": 4}
OF_A_SEARCH = {f"{kind}-evolved" for kind in ("course", "fronts", "lineage", "operators")} | {"diversity"}


def run_into(folder, options, final=True):
    (folder / "odd.py").write_text(PLUGIN)
    data = {"frame": mixed_table(80)[["x", "y", "amount"]], "target": "amount"}
    experiment = {"data": data, "splitter": "holdout", "final": final, "models": {"evolved": SMALL | options}}
    settings = {"plugins": [str(folder / "odd.py")], "experiments": {"one": experiment}}
    return evoframe.run(settings, out=folder / "run", workers=1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = {"strategy": "counting", "crossover": {"use": "uniform", "rate": 1}, "mutation": ["default", ODD]}
    options |= {"selection": {"use": "tournament", "size": 1}}  # so that parents differ
    return run_into(tmp_path_factory.mktemp("searches"), options)


@pytest.fixture
def final(run):
    return run.candidates("one", "evolved").query("search == 'final'").set_index("id")


def test_the_lineage_holds_every_ancestor_and_no_other(run, final):
    def ancestors(candidate):
        return {candidate}.union(*map(ancestors, final.parents[candidate]))

    lineage = numbers_of(run.folder, "one/lineage-evolved").set_index("id")
    line = [final.winner.idxmax()]
    while final.parents[line[0]]:
        line.insert(0, final.parents[line[0]][0])
    assert set(lineage.index) == ancestors(line[-1]) > set(line)
    assert lineage.index[lineage.main_line].tolist() == line


def test_each_front_is_that_of_the_candidates_so_far(run, final):
    fronts = numbers_of(run.folder, "one/fronts-evolved").groupby("generation")
    assert (fronts.ngroups, max(fronts.groups)) == (5, final.generation.max())
    for generation, front in fronts:
        points = set(final[final.generation <= generation][["connections", "error"]].itertuples(False, None))
        unbeaten = [a for a in points if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in points)]
        assert front.connections.tolist() == sorted(size for size, _ in unbeaten)


def test_the_course_has_both_best_costs_and_the_strategys_figures(run, final):
    course = numbers_of(run.folder, "one/course-evolved")
    assert course.min_cost.tolist() == pytest.approx(final.groupby("generation").cost.min().tolist()[:6])
    assert course.best_cost.tolist() == pytest.approx(course.min_cost.cummin().tolist())
    assert course[f"figure_{ODD}"].tolist() == [1, 4, 9, 16, 25, 36]
    diversity = run.history.query("search == '1'").diversity
    assert numbers_of(run.folder, "one/diversity").diversity.tolist() == diversity.tolist()


def test_a_plugins_names_stay_text(run):
    for figure in ("course", "lineage", "operators"):
        assert ODD in words_in(run.folder / f"figures/one/{figure}-evolved.svg")
    assert f"'{ODD}" in numbers_of(run.folder, "one/operators-evolved").operator.tolist()


def test_they_are_drawn_again_from_the_folder_and_a_damaged_record_costs_only_its_own(
    run, tmp_path, command, blank_figures
):
    folder = shutil.copytree(run.folder, tmp_path / "run", ignore=shutil.ignore_patterns("figures", "journal.*"))
    assert command("report", folder).status == 0
    for figure in OF_A_SEARCH:
        assert numbers_of(folder, f"one/{figure}").equals(numbers_of(run.folder, f"one/{figure}"))
    shutil.rmtree(folder / "figures")
    (folder / "candidates/one/evolved.csv").write_text("search,id\n")
    result = command("report", folder)
    assert (result.status, result.err.count("evolved.csv is damaged")) == (1, 1)
    assert figures_of(folder, "one") & OF_A_SEARCH == {"course-evolved", "diversity"}


def test_a_large_run_draws_them_only_when_asked(run, tmp_path, command, blank_figures, monkeypatch):
    monkeypatch.setattr("evoframe.report.page._MOST_OPEN_EXPERIMENTS", 0)
    folder = shutil.copytree(run.folder, tmp_path / "run", ignore=shutil.ignore_patterns("figures"))
    assert command("report", folder).status == 0
    assert not figures_of(folder, "one") & OF_A_SEARCH
    assert "with the course of its search" in Page(folder).text
    assert command("report", folder, "--model", "evolved").status == 0
    assert figures_of(folder, "one") >= OF_A_SEARCH


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("options", "drawn"),
    [
        ({"population": 1, "generations": 1, "hidden": 0, "strategy": "map_elites"}, {"course", "fronts", "lineage"}),
        ({"optimizer": "sgd", "learning_rate": 1e30, "generations": 2}, set()),
    ],
)
def test_a_search_with_little_to_show_leaves_no_gap(options, drawn, tmp_path, blank_figures):
    folder = run_into(tmp_path, options, final=False).folder
    assert figures_of(folder, "one") & OF_A_SEARCH - {"diversity"} == {f"{kind}-evolved" for kind in drawn}
    assert "figures are missing" not in Page(folder).text

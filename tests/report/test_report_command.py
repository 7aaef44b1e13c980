import matplotlib
import pytest

import evoframe
from evoframe.report.figures import canvas
from evoframe.store.run_folder import RunFolder, read_results
from tests.report.reading import Page, figures_of
from tests.samples import write_table


def test_it_draws_the_same_figures_from_the_folder_alone(finished, copied, command):
    folder = copied("amounts")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert command("report", folder).status == 0
        assert matplotlib.rcParams["font.size"] == 30
    first, again = (
        {f.name: f.read_bytes() for f in run.glob("figures/amounts/*")} for run in (finished.folder, folder)
    )
    assert first == again
    assert not (folder / "journal.sqlite").exists()


@pytest.mark.usefixtures("blank_figures")
def test_another_model_can_be_shown(copied, command):
    folder = copied("map")
    assert command("report", folder, "--model", "kmeans").status == 0
    assert figures_of(folder, "map") == {"scores", "sizes", "centres-kmeans"}
    refusal = command("report", folder, "--model", "kmean")
    assert (refusal.status, 'Did you mean "kmeans"?' in refusal.err) == (2, True)


def test_a_missing_folder_is_not_made(command, tmp_path):
    refusal = command("report", "absent")
    assert (refusal.status, "it has no results.json" in refusal.err) == (2, True)
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize(
    ("content", "message"), [('{"format": 1, "exp', "is damaged"), ("[]", "is damaged"), ('{"format": 99}', "Upgrade")]
)
def test_unreadable_results_leave_the_old_report(command, tmp_path, content, message):
    (tmp_path / "results.json").write_text(content)
    (tmp_path / "report.html").write_text("old")
    refusal = command("report", ".")
    assert (refusal.status, message in refusal.err) == (2, True)
    assert (tmp_path / "report.html").read_text() == "old"


def test_a_folder_in_use_is_refused(copied, command):
    with RunFolder(folder := copied("amounts")).locked():
        refusal = command("report", folder)
    assert (refusal.status, "another run is using" in refusal.err) == (2, True)


@pytest.mark.parametrize(
    ("file", "damage", "lost"),
    [
        ("models/amounts/mlp.json", lambda text: text[:50], "network-mlp"),
        ("predictions/amounts.csv", None, "predicted-mlp"),
        ("predictions/amounts.csv", lambda text: "", "predicted-mlp"),
        ("predictions/amounts.csv", lambda text: text[: len(text) // 2], "predicted-mlp"),
        ("predictions/amounts.csv", lambda text: text.rpartition(",")[0] + ",oops\n", "predicted-mlp"),
    ],
)
@pytest.mark.usefixtures("blank_figures")
def test_a_damaged_file_costs_only_its_figure(finished, copied, command, file, damage, lost):
    path = (folder := copied("amounts")) / file
    path.write_text(damage(path.read_text())) if damage else path.unlink()
    ending = command("report", folder)
    assert (ending.status, str(path) in ending.err, str(path) in Page(folder).text) == (1, True, True)
    assert figures_of(folder, "amounts") == figures_of(finished.folder, "amounts") - {lost}


def test_a_failure_to_draw_loses_no_result(tmp_path, monkeypatch, caplog):
    def fail(figure):
        raise RuntimeError("no fonts")

    monkeypatch.setattr(canvas, "to_svg", fail)
    experiment = {"data": write_table(tmp_path), "splitter": "holdout", "models": {"majority": {}}}
    results = evoframe.run({"experiments": {"one": experiment}}, out=tmp_path / "run", workers=1)
    assert not results.failures
    text = Page(results.folder).text
    for told in (text, caplog.text):
        assert "figures/one/scores: RuntimeError: no fonts" in told
    assert read_results(results.folder).experiments["one"].models["majority"].verdict.text in text


@pytest.mark.usefixtures("blank_figures")
def test_a_page_that_cannot_be_written_says_where_the_results_are(copied, command):
    (folder := copied("amounts")).joinpath("report.html").mkdir()
    ending = command("report", folder)
    assert (ending.status, f"The results are saved in {folder}, but the report is not" in ending.err) == (1, True)


@pytest.mark.parametrize("name", ["report.html", "summary.csv", "figures/amounts/scores.svg"])
def test_a_users_file_is_not_drawn_over(copied, command, name):
    (file := copied("amounts") / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    refusal = command("report", "run")
    assert (refusal.status, f"{file.name} is in the way" in refusal.err, file.read_text()) == (2, True, "mine")


def test_without_a_ledger_the_earlier_report_is_kept(copied, command):
    (folder := copied("amounts")).joinpath(".evoframe-ledger").unlink()
    (folder / "summary.csv").write_text("perhaps edited")
    assert command("report", "run").status == 0
    assert (folder / "previous/summary.csv").read_text() == "perhaps edited" != (folder / "summary.csv").read_text()


@pytest.mark.parametrize(
    "change", [lambda record: record["models"].pop("rbf"), lambda record: record["models"].clear()]
)
def test_results_that_lack_a_model_are_called_damaged(copied, command, change):
    refusal = command("report", copied("ring", change))
    assert (refusal.status, 'is damaged: the experiment "ring" lacks' in refusal.err) == (2, True)
    assert '"rbf"' in refusal.err

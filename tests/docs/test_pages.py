"""Every example in the manual runs, and every link leads somewhere."""

from contextlib import closing
from importlib.metadata import entry_points
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from evoframe.errors import UsageError
from evoframe.report import write_report
from evoframe.search.effort import Effort
from evoframe.search.teacher.perceptrons import Perceptron
from tests.docs.follower import Follower
from tests.docs.pages import PAGES, ROOT, anchors_of, blocks_of, links_of
from tests.exporters.runtimes import chips

FIRST_HOUR = "docs/first-hour.md"
SEQUELS = ["docs/models.md", "docs/export.md", "docs/formats.md", "docs/report.md"]  # They use the first hour's run.


@pytest.fixture(autouse=True)
def _small_searches(monkeypatch):
    """The pages show searches at their real size. Here every step of them runs, but briefly."""
    usual, small = Effort.suiting, {"hidden": 6, "restarts": 1, "made_up": 300, "steps": 40, "top": 60}
    monkeypatch.setattr(Effort, "suiting", lambda *given: usual(*given)._replace(**small))
    monkeypatch.setattr("evoframe.search.recipe.MOST_WORK", 2e6)
    monkeypatch.setattr(
        "evoframe.search.teacher._BUILT_IN", [Perceptron((8,), "tanh", True, 0.05, 0.0, 0.0, steps=200)]
    )


@pytest.fixture
def follow(command, monkeypatch, tmp_path_factory):
    monkeypatch.setattr("evoframe.registry.discovery.entry_points", entry_points)  # A page may install a plugin.
    installed = entry_points(group="evoframe").names
    with monkeypatch.context() as patch, closing(Follower(command, patch, tmp_path_factory.mktemp("own"))) as follower:
        yield follower.follow
    assert entry_points(group="evoframe").names == installed


def dead_links(page):
    for link in links_of(page):
        if not (parts := urlsplit(link)).scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            has_anchor = parts.fragment and target.suffix == ".md"
            if not target.exists() or (has_anchor and unquote(parts.fragment) not in anchors_of(target)):
                yield link


@pytest.mark.parametrize("page", [page for page in PAGES if page not in (FIRST_HOUR, *SEQUELS)])
def test_examples_run(page, follow, no_report):
    if page in ("docs/walkthroughs/chip.md", "docs/walkthroughs/firmware.md"):
        chips()
    follow(ROOT / page)


def test_the_first_hour_and_its_sequels_run(follow, no_report, monkeypatch):
    for page in FIRST_HOUR, *SEQUELS:
        if page == "docs/report.md":  # Drawing would take most of the other pages' time.
            monkeypatch.setattr("evoframe.report.write_report", write_report)
        follow(ROOT / page)
    assert Path("runs/experiments/report.html").exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert not list(dead_links(ROOT / page))


def test_the_tutorial_builds_the_example_plugin():
    written = {block.title: block.text for block in blocks_of(ROOT / "docs/tutorial.md")}
    files = [path for path in (ROOT / "plugins/example").iterdir() if path.suffix in (".py", ".toml")]
    packaged = {title: text for title, text in written.items() if title}
    assert {path.name: path.read_text("utf-8") for path in files} == packaged


@pytest.mark.parametrize(
    ("block", "error"),
    [
        ("sh\nevoframe plugins mutashun", AssertionError),
        ("sh\nfalse | cat\ntrue", AssertionError),
        ("bash\ntrue", AssertionError),
        ("python\n1 / 0", ZeroDivisionError),
        ('toml\n[experiments.a]\ndata.builtin = "iris"\nsplitter = "kfould"', UsageError),
    ],
)
def test_a_wrong_example_fails(block, error, follow):
    language, text = block.split("\n", 1)
    Path("page.md").write_text(f"```{language} skip\n{text}\n```\n")
    follow(Path("page.md"))
    Path("page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(error):
        follow(Path("page.md"))


def test_dead_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `run.toml` file\n[a](#the-runtoml-file) [b](page.md#other) ![c](gone.png) [d](page.md)")
    assert list(dead_links(page)) == ["page.md#other", "gone.png"]

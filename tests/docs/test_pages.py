"""Every example in the manual runs, and every link leads somewhere."""

from contextlib import closing
from importlib.metadata import entry_points
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from evoframe.errors import UsageError
from tests.docs.follower import Follower
from tests.docs.pages import PAGES, ROOT, anchors_of, blocks_of, links_of
from tests.exporters.runtimes import chips

WITH_REPORTS = {"README.md", "docs/report.md"}  # Drawing would take most of the other pages' time.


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


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, follow, request):
    if page == "docs/walkthroughs/chip.md":
        chips()
    if page not in WITH_REPORTS:
        request.getfixturevalue("no_report")
    follow(ROOT / page)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert not list(dead_links(ROOT / page))


def test_the_tutorial_builds_the_example_plugin():
    written = {block.title: block.text for block in blocks_of(ROOT / "docs/tutorial.md")}
    files = [path for path in (ROOT / "plugins/example").iterdir() if path.suffix in (".py", ".toml")]
    packaged = {title: text for title, text in written.items() if title not in (None, "", "annealing.py", "race.toml")}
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

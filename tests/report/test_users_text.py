"""Names that mean something to HTML, matplotlib, LaTeX, a file system or a spreadsheet."""

import csv
from urllib.parse import unquote

import pytest

import evoframe
from evoframe.formulas.latex_escapes import latex_text
from tests.report.reading import Page, words_in
from tests.samples import mixed_table, write_table

EXPERIMENT = '../<script>"{{ 7*7 }}" #1?'
LABELS = ["_<img src=x>/$\\a$", "=1+1"]
CLASSES = {"yes": "=$a^$", "no": "<b>&amp;"}
COLUMNS = {"x": "@$\\frac$ 鳍", "y": "</text>\x01]]>"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("text")
    table = mixed_table()[["x", "y", "ring"]].replace(CLASSES).rename(columns=COLUMNS)
    models = {label: {"use": "rbf", "centres": 8 + extra} for extra, label in enumerate(LABELS)}
    experiment = {"data": write_table(place, table=table), "splitter": {"use": "kfold", "k": 2}, "models": models}
    return evoframe.run({"experiments": {EXPERIMENT: experiment}}, out=place / "run", workers=1).folder


def test_in_the_page(folder):
    page = Page(folder)
    assert "missing." not in page.text
    assert all(name in page.text for name in (EXPERIMENT, *LABELS, *CLASSES.values(), COLUMNS["x"]))
    assert "script" not in dict(page.elements)
    assert all(source.startswith("data:") for source in page.values("src"))


def test_in_figures(folder):
    (network, _), (confusion, _), (sizes,) = (folder.glob(f"figures/*/{k}*.svg") for k in ("network", "conf", "sizes"))
    assert {COLUMNS["x"], "</text> ]]>", *CLASSES.values()} <= set(words_in(network))
    assert set(CLASSES.values()) <= set(words_in(confusion))
    assert set(LABELS) <= set(words_in(sizes))


def test_in_file_names(folder):
    assert {path.name for path in folder.parent.iterdir()} == {"run", "table.csv"}
    linked = {folder / unquote(link) for link in Page(folder).values("href") if link.startswith("figures")}
    assert linked == {path for path in (folder / "figures").rglob("*") if path.is_file()}
    assert len({path.parent for path in linked}) == 1
    assert not set('<>"$\\?#') & set("".join(path.parent.name + path.name for path in linked))


def test_in_csv_cells(folder):
    files = [folder / "summary.csv", *folder.glob("figures/*/*.csv")]
    cells = {cell for file in files for row in csv.reader(file.read_text("utf-8").splitlines()) for cell in row}
    assert {"'=1+1", "'=$a^$", "'" + COLUMNS["x"]} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_in_the_latex_table(folder):
    text = (folder / "summary.tex").read_text("utf-8")
    assert all(latex_text(name) in text for name in (EXPERIMENT, *LABELS))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("5% & $#_", r"5\% \& \$\#\_"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("[1]*", "{[}1{]}{*}"),
        ("a<b|c", r"a\textless{}b\textbar{}c"),
        ("a---b\n\nc", "a-{}-{}-b  c"),
    ],
)
def test_latex_text(name, source):
    assert latex_text(name) == source

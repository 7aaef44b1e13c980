"""Comments, huge cells and stray cells."""

import datetime

import openpyxl
import pytest

from evoframe.errors import UsageError
from evoframe_plugins.readers import excel

ROWS = "1.5,2,3\n2.5,4,1\n0.5,7,9\n"


@pytest.mark.parametrize("mark", ["#", "% ", "//"])
@pytest.mark.parametrize("comments", [["site: a, b, c", "units: cm, K, %"], ["a, b, c, d, e"] * 150, ['5" gauge; new']])
@pytest.mark.parametrize("separator", ",; ")
def test_comments_above_the_header_are_skipped(read, cells, mark, comments, separator):
    table = ("x,y,z\n" + ROWS).replace(",", separator)
    assert cells(read("".join(f"{mark}{line}\n" for line in comments) + table)) == cells(read(table))


@pytest.mark.parametrize("name", ["#", "# x", "% fat"])
def test_a_header_may_start_as_a_comment_does(read, cells, name):
    assert cells(read(f"# by a, b, c\n{name},y,z\n{ROWS}"))[name] == [1.5, 2.5, 0.5]


def test_a_row_may_start_as_a_comment_does(read, cells):
    assert cells(read("#f00,1\n#0f0,2\nblue,3\nred,5\n"))["column 2"] == [1, 2, 3, 5]


@pytest.mark.parametrize("text", ["word " * 30_000, '"' + "a, b\n" * 30_000 + '"'], ids=["bare", "quoted"])
def test_a_long_cell_is_read(read, cells, text):
    assert cells(read(f"note,x\nshort,1\n{text},2\nbrief,5\n"))["x"] == [1, 2, 5]


def test_tiny_decimals_keep_their_digits(read):
    masses = [f"{row * 1e-18:.22f}" for row in range(1, 40)]
    table = read("x,y\n" + "".join(f"{mass},1\n" for mass in masses))
    assert table.columns[0].values.tolist() == list(map(float, masses))


def workbook(path, stray):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("clean")):
        for row in (["x", "y"], [datetime.timedelta(hours=6), 1], [datetime.timedelta(hours=36), 2]):
            sheet.append(row)
    book.active[stray] = "x"
    book.save(path)


def test_a_stray_cell_is_named_before_the_sheet_is_loaded(read, tmp_path):
    workbook(tmp_path / "t.xlsx", "XFD1048576")
    with pytest.raises(UsageError, match="row 1,048,576 and column 16,384"):
        read(None, "t.xlsx")
    took = read(None, "t.xlsx", sheet="clean").columns[0]
    assert (took.values.tolist(), took.unit) == ([0.25, 1.5], "days")


def test_other_formats_are_checked_once_they_are_loaded(read, tmp_path, monkeypatch):
    workbook(tmp_path / "t.xlsx", "IV9000")
    monkeypatch.setattr(excel, "strays_by_sheet", lambda path: {})
    with pytest.raises(UsageError, match="row 9,000 and column 256"):
        read(None, "t.xlsx")

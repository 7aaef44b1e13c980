"""The table is found among titles, headers and stray rows."""

import pytest

from evoframe.errors import UsageError


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1.5,a\n2.5,b\n", ["column 1", "column 2"], 2),
        ("1,2,\n3,4,\n", ["column 1", "column 2"], 2),
        ("p,x\ne,x\np,y\ne,y\n", ["column 1", "column 2"], 4),
        ("kind,cap\np,x\ne,x\np,y\ne,y\n", ["kind", "cap"], 4),
        ("0,1,2\n1.5,2.5,3.5\n4,5,6\n", ["0", "1", "2"], 2),
        ("land,2019,2020,2021\na,1,2,3\nb,4,5,7\na,1,1,1\nb,2,2,2\n", ["land", "2019", "2020", "2021"], 4),
        (",x,x\n0,1,2\n1,3,4\n", ["column 1", "x", "x (2)"], 2),
        ("inputs=2\noutputs=1\n0.5 0.1 1\n0.25  0.2 0\n", ["column 1", "column 2", "column 3"], 2),
        ("2024-01-31 12:00\t1\n2024-02-01 13:00\t2\n", ["column 1", "column 2"], 2),
        ("1.5   2\t3\n2.5   4\t5\n", ["column 1", "column 2", "column 3"], 2),
        ("city\nNew York\nSan Jose\n", ["city"], 2),
    ],
)
def test_headers_are_told_from_rows(read, content, names, rows):
    table = read(content)
    assert ([column.name for column in table.columns], len(table)) == (names, rows)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", ["", '"A title\nin two lines",,\n'])
@pytest.mark.parametrize(
    "header",
    ['"colour\n(main)",size in cm,y', 'colour (main),"size\n\nin\r\ncm","y\n"', '"colour\n(main)","size\nin cm","y"'],
)
@pytest.mark.parametrize("sizes", [["big", "small"], [1, 2]])
def test_a_header_may_hold_wrapped_text(read, cells, separator, title, header, sizes):
    top = f"{title}{header}\n"
    table = read((top + f"red,{sizes[0]},yes\nblue,{sizes[1]},no\n" * 3).replace(",", separator))
    assert cells(table) == {"colour (main)": ["red", "blue"] * 3, "size in cm": sizes * 3, "y": ["yes", "no"] * 3}
    assert table.lines[0] == top.count("\n") + 1


def test_what_is_skipped_is_reported_and_lines_stay_true(read):
    table = read('Survey\nx,note\n1,"two\nlines"\n\n2,b\n,\n3,c\n')
    assert table.lines.tolist() == [3, 6, 8]
    assert "Skipped line 1" in table.notices[0]
    assert "line 7" in table.notices[1]


def test_dashes_that_recur_are_values(read, cells):
    assert cells(read("a,b\n-,-\n+,-\n-,+\n", header=True)) == {"a": ["-", "+", "-"], "b": ["-", "-", "+"]}


def test_options_override_the_layout(read, cells):
    assert cells(read("1,2\n3,4\n", header=True)) == {"1": [3], "2": [4]}
    assert cells(read("a,b\nc,d\n", names=["x", "y"])) == {"x": ["a", "c"], "y": ["b", "d"]}
    assert cells(read("a,b\n1,2\n", names=["x", "y"], header=True)) == {"x": [1], "y": [2]}
    assert cells(read("p,q\nx:y\n1:2\n", skip_lines=1, separator=":")) == {"x": [1], "y": [2]}
    with pytest.raises(UsageError, match="1 name, but there are 2 columns"):
        read("1,2\n3,4\n", names=["x"])

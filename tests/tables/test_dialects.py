"""A file saved another way gives the same table."""

import csv
import datetime
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoframe.errors import UsageError
from evoframe.pipeline.table_loader import read_table
from evoframe.tables.options import DataOptions

CLEAN = "size,colour,count\n1.5,red,3\n,blé,4\n-2.25,red,1200\n"
CELLS = {"size": [1.5, None, -2.25], "colour": ["red", "blé", "red"], "count": [3, 4, 1200]}
SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "padding": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "nul": CLEAN.replace("red", "red\0"),
    "last separators": CLEAN.replace("\n", ",\n"),
    "last separators in rows only": CLEAN.replace("\n", ",\n").replace("count,", "count"),
    "empty rows": CLEAN.replace("3\n", "3\n\n,,\n   \n") + ",,\n\n",
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey of 2024,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nBy,me\n" + CLEAN,
    "group names": "Shape,,Stock\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "repeated header": CLEAN.replace("3\n", "3\nSecond part\nsize,colour,count\n"),
    "underlined header": CLEAN.replace("count\n", "count\n----,------,-----\n"),
    "no units": CLEAN.replace("count\n", "count\n-,,[-]\n"),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "NA": CLEAN.replace("\n,", "\nNA,"),
    "thousands": CLEAN.replace("1200", '"1,200.0"'),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200,0"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "accountants' minus": CLEAN.replace("-2.25", "(2.25)"),
    "currency": CLEAN.replace("1.5", "$1.5").replace("-2", "-$2"),
    "aligned": 'size   colour  count\n 1.5   "red"   3\n   ?   blé\t4\n-2.25  red     1200.\n',
}


@pytest.mark.parametrize("way", SAVED)
def test_another_way_of_saving_gives_the_same_table(read, cells, way):
    assert cells(read(SAVED[way])) == CELLS


@pytest.mark.parametrize("row", [' "red",1,"tall"', '"red",1, "tall"'])
def test_a_space_before_a_quote_is_padding_however_late_it_comes(read, row):
    colour, _, height = read("colour,size,height\n" + "red,1,tall\nblue,2,low\n" * 20_000 + row).columns
    assert (colour.levels, height.levels) == (("blue", "red"), ("low", "tall"))


def test_what_is_skipped_is_reported_and_lines_stay_true(read):
    table = read('Survey\nx,note\n1,"two\nlines"\n\n2,b\n,\n3,c\n')
    assert table.lines.tolist() == [3, 6, 8]
    assert "Skipped line 1" in table.notices[0]
    assert "line 7" in table.notices[1]


def test_another_code_page_is_an_option_and_the_choice_is_shown(read, cells):
    content = "x,city\n1,Київ\n2,Львів\n".encode("cp1251")
    assert read(content).reading["encoding"] != "cp1251"
    assert cells(read(content, encoding="cp1251"))["city"] == ["Київ", "Львів"]
    with pytest.raises(UsageError, match="not utf-8 text"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(("city", "encoding"), [("Київ", "cp1251"), ("東京、大阪", "shift_jis"), ("Orléans", "cp1252")])
def test_a_guessed_code_page_is_a_warning_with_a_sample(read, city, encoding):
    content = f"x,city\r\n1,Rome\r\n2,{city}\r\n".encode(encoding)
    table = read(content)
    assert table.notices[0].startswith("Warning")
    assert 'line 3 reads "2,' in table.notices[0]
    assert table.notices[0].isprintable()
    assert (city in table.notices[0]) == (encoding == "cp1252")
    assert read(content, encoding=encoding).notices == read(content.decode(encoding).encode("utf-16")).notices == ()


def test_a_stray_byte_does_not_overrule_a_byte_order_mark(read, cells):
    with pytest.raises(UsageError, match=r'line 5 reads "1,blé.,2", with the stray byte 0x92\. Mend it\.$'):
        read((CLEAN + "1,blé").encode("utf-8-sig") + b"\x92,2\n")
    assert cells(read(b"\xef\xbb\xbf" + CLEAN.encode("cp1252"), encoding="cp1252")) == CELLS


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


@pytest.mark.parametrize("header", ["", "a\tb\tc\n", "a\t\tb\tc\n"])
@pytest.mark.parametrize("row", ["7\t\t8\t9\n", "7\t\t\t8\t\t9\n", "\t7\t8\t9\t\n"])
@pytest.mark.parametrize("before", [0, 600])
def test_a_doubled_tab_is_no_gap_in_a_row_that_is_full(read, cells, header, row, before):
    table = read(header + "1\t5\t3\n" * before + row + "4\t\t6\n" + "1\t5\t3\n" * 3)
    rows = list(zip(*cells(table).values(), strict=True))
    assert rows == [(1, 5, 3)] * before + [(7, 8, 9), (4, None, 6)] + [(1, 5, 3)] * 3
    assert f"tabs are ignored in line {before + 1 + bool(header)}." in table.notices[-1]


def test_a_doubled_tab_beside_a_gap_is_a_bad_row(read):
    with pytest.raises(UsageError, match="line 3: 4 fields"):
        read("a\tb\tc\n1\t2\t3\n4\t\t\t6\n7\t8\t9\n")


def test_an_accent_far_down_decides_the_encoding(read):
    table = read(("x,label\n" + "1,plain\n" * 40_000 + "2,café\n").encode("cp1252"))
    assert table.columns[1].levels == ("café", "plain")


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


def test_dashes_that_recur_are_values(read, cells):
    assert cells(read("a,b\n-,-\n+,-\n-,+\n", header=True)) == {"a": ["-", "+", "-"], "b": ["-", "-", "+"]}


def test_options_override_the_layout(read, cells):
    assert cells(read("1,2\n3,4\n", header=True)) == {"1": [3], "2": [4]}
    assert cells(read("a,b\nc,d\n", names=["x", "y"])) == {"x": ["a", "c"], "y": ["b", "d"]}
    assert cells(read("a,b\n1,2\n", names=["x", "y"], header=True)) == {"x": [1], "y": [2]}
    assert cells(read("p,q\nx:y\n1:2\n", skip_lines=1, separator=":")) == {"x": [1], "y": [2]}
    with pytest.raises(UsageError, match="1 name, but there are 2 columns"):
        read("1,2\n3,4\n", names=["x"])


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", '"%B %d, %Y"', "%d-%b-%y"]
)
@pytest.mark.parametrize(("time", "share"), [("", 0), (" 18:00", 0.75), (" 6:00 PM", 0.75), (" 19:00:00+01:00", 0.75)])
def test_dates_become_days_since_1970(read, cells, spelling, time, share):
    days = [datetime.date(1970, 2, 1), datetime.date(2024, 1, 31)]
    table = read("day,x\n" + "".join(f'"{day.strftime(spelling.strip(chr(34)))}{time}",1\n' for day in days))
    assert table.columns[0].kind == "date"
    assert cells(table)["day"] == [31 + share, 19_753 + share]


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(
        st.tuples(
            st.integers(-(10**6), 10**6).map(lambda hundredths: hundredths / 100),
            st.sampled_from(["red", "dark blue", "crème", "a, b", "c; d", 'the "best"', "None"]),
            st.none() | st.integers(0, 5000),
        ),
        min_size=3,
        max_size=80,
    ),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    gap=st.sampled_from(["", "?", "NA"]),
    top=st.sampled_from([[], [["size", "label", "count"]], [["A title"], [], ["size", "label", "count"]]]),
)
def test_round_trip(tmp_path_factory, readers, cells, rows, separator, decimal, quoting, line_end, encoding, gap, top):
    rows = [*rows, (0.5, "red", 7)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows(top)
    writer.writerows([str(size).replace(".", decimal), label, gap if n is None else n] for size, label, n in rows)
    folder = tmp_path_factory.getbasetemp()
    (folder / "dialect.csv").write_bytes(text.getvalue().encode(encoding))
    table = read_table(DataOptions(path="dialect.csv"), readers, folder)
    assert list(zip(*cells(table).values(), strict=True)) == rows

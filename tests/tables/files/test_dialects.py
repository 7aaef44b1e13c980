"""A file saved another way gives the same table."""

import csv
import io

import pytest
from clevercsv import Detector
from hypothesis import given, settings
from hypothesis import strategies as st

from evoframe.errors import UsageError
from evoframe.pipeline.table_loader import read_table
from evoframe.tables.options import DataOptions
from evoframe_plugins.readers.separators import find_separator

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
    "ctrl-z": CLEAN + "\x1a",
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


def test_the_separator_of_a_wide_table_is_found_from_the_start_of_its_lines(monkeypatch):
    samples, detect = [], Detector.detect
    monkeypatch.setattr(Detector, "detect", lambda self, text, **k: samples.append(text) or detect(self, text, **k))
    assert find_separator([";".join(["1"] * 5000)] * 2) == ";"
    assert samples[0].count(";") < 5000

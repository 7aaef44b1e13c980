"""ARFF is read as Weka reads it."""

import datetime

import pandas as pd
import pytest

from evoframe.errors import UsageError
from evoframe.tables.options import ReadOptions
from evoframe_plugins.readers.arff import Arff

ARFF = """\
% A comment
@RELATION 'a table'
@attribute 'the size'\tINTEGER % in cm
@attribute grade {low, 'very high', NA}
@attribute day date "dd/MM/yyyy HH:mm"
@data
1.5, 'very high', "01/02/1970 12:00"
?,NA,?
"""


def test_arff_keeps_declared_order_and_reads_dates(read, cells):
    table = read(ARFF, "t.arff")
    assert cells(table) == {"the size": [1.5, None], "grade": ["very high", "NA"], "day": [31.5, None]}
    assert (table.columns[1].levels, table.columns[1].declared) == (("low", "very high", "NA"), True)


def test_sparse_arff_fills_in_zero_and_the_first_level(read, cells):
    table = read("@relation r\n@attribute x real\n@attribute y {no,yes}\n@data\n{1 yes}\n{}\n{0 2,1 ?}\n", "t.ARFF")
    assert cells(table) == {"x": [0, 0, 2], "y": ["yes", "no", None]}


def test_arff_names_every_bad_row_and_goes_on(read):
    content = ARFF + "1,low,?,9\n2,odd,?\n3,low,yesterday\nfour,low,?\n5,'low,?\n6,low,?\n"
    with pytest.raises(UsageError, match=r"(?s)line 9.*line 10.*odd.*line 11.*line 12.*four.*line 13"):
        read(content, "t.arff")
    assert read(content, "t.arff", bad_rows="skip").lines.tolist() == [7, 8, 14]


def arff(declaration, rows):
    return f"@relation r\n@attribute a numeric\n@attribute b {declaration}\n@data\n{rows}\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1 x\n2 y",
        "1\tx\n\t2 \t y\t",
        "1,x,\n2,y,,",
        "1,,x\n,2,y\n,,",
        "1,x% note, it's long\n2,y%",
        "1'x'\n'2' \"\\171\"",
        "{0 1}\n{0,2 1 y,} % note",
    ],
)
@pytest.mark.parametrize("levels", ["{x,y}", "{x y}", "{ x,,\t'y', }% note"])
def test_any_run_of_blanks_and_commas_separates_values(read, cells, levels, rows):
    table = read(arff(levels, rows), "t.arff")
    assert (cells(table), table.notices) == ({"a": [1, 2], "b": ["x", "y"]}, ())


@pytest.mark.parametrize(
    ("levels", "rows", "expected"),
    [
        ("{low, very high}", "1,very high\n2,low", {"a": [1, 2], "b": ["very high", "low"]}),
        ("{5%,10%} % note", "1,10%\n2,5% % note", {"a": [1, 2], "b": ["10%", "5%"]}),
        ("{x,y}", "1,\n,y", {"a": [1, None], "b": [None, "y"]}),
    ],
)
def test_what_other_programs_write_is_read_with_a_notice(read, cells, levels, rows, expected):
    table = read(arff(levels, rows), "t.arff")
    assert cells(table) == expected
    assert "Only commas" in table.notices[0]


def test_every_declared_level_is_a_category_of_its_own(read, cells, save):
    content = arff("{'',a,'a ','?'}", "1,''\n2,a\n3,'a '\n4,'?'\n5,?\n{0 6}")
    assert cells(read(content, "t.arff"))["b"] == ["''", "a", "'a\N{OPEN BOX}'", "?", None, "''"]
    column = Arff().read(save(arff("{3.10,3.1}", "1,3.1"), "t.arff"), ReadOptions()).frame["b"]
    assert column.dtype == pd.CategoricalDtype(["3.10", "3.1"], ordered=True)


@pytest.mark.parametrize(
    ("pattern", "written", "moment"),
    [
        ("yyyy-M-d H:m:s.S", "2021-3-1 7:5:9.5", "2021-03-01 07:05:09.005"),
        ("yyyyMMddHHmmssSSS", "20210301070509120", "2021-03-01 07:05:09.120"),
        ("yyyy-MM-dd'T'HH:mmXXX", "2021-03-01T07:05-03:30", "2021-03-01 10:35"),
        ("EEE, d MMM yyyy hh 'o''clock' a z", "Mon, 1 March 2021 12 o'clock AM GMT+01:00", "2021-02-28 23:00"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Thu Jul 01 07:05:09 PDT 2021", "2021-07-01 14:05:09"),
        ("yyyy.DDD kk", "2020.061 24", "2020-03-01"),
        ("d/M/yy", "1/3/1901", "1901-03-01"),
        ("HH:mm", "06:00", "1970-01-01 06:00"),
    ],
)
def test_dates_follow_their_java_pattern(read, cells, pattern, written, moment):
    table = read(arff(f'date "{pattern}"', f'1,"{written}"\n2,?\n{{0 3}}'), "t.arff")
    days = (pd.Timestamp(moment) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert cells(table)["b"] == [pytest.approx(days, abs=1e-9), None, 0]


def test_a_two_digit_year_is_at_most_80_years_ago(read, cells):
    years = [datetime.date.today().year + ahead for ahead in (-80, -71, 0, 19)]
    table = read(arff("date yyMMdd", "\n".join(f"1,{year % 100:02}0301" for year in years)), "t.arff")
    assert cells(table)["b"] == [(datetime.date(year, 3, 1) - datetime.date(1970, 1, 1)).days for year in years]
    assert f"{years[0]} to {years[-1]}" in table.notices[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (arff("{x}", "1,x,x\n2,x,x"), "every row is bad, starting with line 5: 3 fields"),
        (arff("{x}", "1,x,{-2}"), "its weight is -2"),
        (arff("{x}", "{0 1,0 2}"), "each index once"),
        (arff("date yyyy-MM-dd", "1,2021-02-30"), "not a date"),
        (arff("{x", "1,x"), "line 3: .* closing brace"),
        (arff("", "1,x"), "line 3: expected a name and a type"),
        (arff("relational\n@attribute c real\n@end b", "1,'2'"), "line 3: .* relational"),
        ("@relation r\n@attribute a real\n1\n", "line 3: expected @attribute or @data"),
    ],
)
def test_a_refusal_advises_no_option_that_would_fail(read, content, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        read(content, "t.arff")
    assert " = " not in str(caught.value)

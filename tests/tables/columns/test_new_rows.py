"""Reading the rows to predict: known columns, of known kinds."""

import pandas as pd
import pytest

from evoframe.errors import UsageError
from evoframe.pipeline.table_loader import read_columns
from evoframe.tables.builder import columns_from_frame
from evoframe.tables.options import ReadOptions


@pytest.fixture
def new_rows(save, readers, cells):
    def new_rows(content, kinds, levels=None, **options):
        return cells(read_columns(save(content), kinds, ReadOptions(**options), readers, levels))

    return new_rows


@pytest.mark.parametrize(
    ("content", "kinds", "expected"),
    [
        ("junk,B ,a\n01/02/03,x,1\n", {"a": "numeric", "b": "nominal"}, {"a": [1], "b": ["x"]}),
        ("a,b\nx,y\n", {"a": "nominal"}, {"a": ["x"]}),
        ("a\n1.5\n", {"a": "numeric"}, {"a": [1.5]}),
        ("a\n31 Jan 1970\n", {"a": "date"}, {"a": [30]}),
        ("home town\nNew York\n", {"home town": "nominal"}, {"home town": ["New York"]}),
        ("a,b,c\n1,,?\n2,,\n", {"b": "nominal", "c": "date"}, {"b": [None, None], "c": [None, None]}),
        ("a,b\n,1\n,2\n", {"a": "numeric"}, {"a": [None, None]}),
        ("p,x\n", {"column 2": "nominal"}, {"column 2": ["x"]}),
        ("1,2,\n", {"column 3": "numeric"}, {"column 3": [None]}),
        ("a,b\n007,44241\n", {"a": "nominal", "b": "date"}, {"a": ["007"], "b": [18672]}),
    ],
)
def test_small_files(new_rows, content, kinds, expected):
    assert new_rows(content, kinds) == expected


def test_every_absent_column_is_named(new_rows):
    with pytest.raises(UsageError, match='lacks 2 columns: "b", "c"'):
        new_rows("a,x\n1,2\n", dict.fromkeys("abc", "numeric"))


def test_words_do_not_pass_as_numbers(new_rows):
    with pytest.raises(UsageError, match='line 2, column "a"'):
        new_rows("a,b\nlow,1\n", {"a": "numeric"})


def test_levels_match_those_of_training_however_they_are_saved(load, new_rows, cells):
    inputs = load("n,ok,y\n1.0,TRUE,a\n2.50,FALSE,b\n1.0,TRUE,a\n", target="y", nominal="n").inputs
    assert [column.levels for column in inputs] == [("1", "2.5"), ("false", "true")]
    kinds, expected = {"n": "nominal", "ok": "nominal"}, {"n": ["1", "2.5"], "ok": ["true", "false"]}
    assert new_rows("n;ok\n1;true\n2,5;False\n", kinds) == expected
    assert cells(columns_from_frame(pd.DataFrame({"n": [1, 2.5], "ok": [True, False]}), kinds)) == expected


def test_choices_of_training_carry_over(new_rows):
    assert new_rows("a,b\nNA,1\n", {"a": "nominal"}) == {"a": [None]}
    assert new_rows("a,b\nNA,1\n", {"a": "nominal"}, levels={"a": ["EU", "NA"]}) == {"a": ["NA"]}
    assert new_rows("a,b\nRED,1\n", {"a": "nominal"}, letter_case="merge") == {"a": ["red"]}


def test_a_frame_loses_no_row(cells):
    assert cells(columns_from_frame(pd.DataFrame({"a": [None, None]}), {"a": "numeric"})) == {"a": [None, None]}

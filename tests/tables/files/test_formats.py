import datetime

import openpyxl
import pandas as pd
import pytest

from evoframe.api import Reader, Sheet
from evoframe.errors import PluginError, UsageError
from evoframe.pipeline.table_loader import load_dataset, read_table
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import DataOptions, ReadOptions


def test_excel_finds_the_table_and_keeps_stored_values(read, cells, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in [[], ["Title"], ["x", "day", "ok"], [1.234, datetime.date(1970, 1, 3), True], ["2,5", None, False]]:
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    for choice in (None, "data", 2):
        table = read(None, "t.xlsx", sheet=choice, decimal=",")
        assert cells(table) == {"x": [1.234, 2.5], "day": [2, None], "ok": ["TRUE", "FALSE"]}
        assert table.lines.tolist() == [4, 5]
    with pytest.raises(UsageError, match="are: Sheet, Data"):
        read(None, "t.xlsx", sheet="other")


FRAME = pd.DataFrame(
    {
        "count": pd.array([1, None], "Int64"),
        "ok": pd.array([True, None], "boolean"),
        "size": pd.Categorical(["small", "big"], ["small", "big"], ordered=True),
        "code": pd.Categorical([10, 2]),
        "digits": pd.array(["1.5", None], "string"),
        "word": pd.Series(["b", None], dtype=object),
        "day": pd.to_datetime(["1970-01-02 01:00+01:00", None]),
    }
)
FRAME_CELLS = {
    "count": [1, None],
    "ok": ["True", None],
    "size": ["small", "big"],
    "code": ["10", "2"],
    "digits": [1.5, None],
    "word": ["b", None],
    "day": [1, None],
}


def test_a_frame_keeps_its_types(cells):
    table = table_from_frame(FRAME, ReadOptions())
    assert cells(table) == FRAME_CELLS
    assert [(column.levels, column.declared) for column in table.columns[2:4]] == [
        (("small", "big"), True),
        (("2", "10"), False),
    ]


def test_parquet_reads_as_its_frame_does(read, cells, tmp_path):
    pytest.importorskip("pyarrow")
    FRAME.drop(columns="code").set_index("word").to_parquet(tmp_path / "t.parquet")
    assert cells(read(None, "t.parquet")) == {name: values for name, values in FRAME_CELLS.items() if name != "code"}


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff"])
def test_a_misnamed_file_is_refused_until_its_reader_is_set(read, name):
    with pytest.raises(UsageError, match=name):
        read("x,y\n1,2\n", name)
    assert len(read(None, name, reader="csv")) == 1


@pytest.mark.parametrize("content", [b"<html><table>", b"PK\3\4 cut short"])
def test_the_text_reader_is_not_advised_for_what_it_cannot_read(read, content):
    with pytest.raises(UsageError, match=r"save it again as \.xlsx or \.csv\.$"):
        read(content, "t.xls")


def test_an_outside_reader_only_returns_cells(save, cells, tmp_path):
    class Json(Reader):
        name = "json"
        suffixes = (".json",)

        def read(self, path, options):
            return Sheet(pd.read_json(path, dtype=False))

    options = DataOptions(path=save('[{"x": "1,5", "y": "a"}, {"x": "?", "y": "b"}]', "t.json").name)
    assert cells(read_table(options, {"json": Json}, tmp_path)) == {"x": [1.5, None], "y": ["a", "b"]}
    save("not JSON", "t.json")
    with pytest.raises(PluginError, match=r'test_formats.py, line \d+: .*\("json"\)'):
        read_table(options, {"json": Json}, tmp_path)


def test_builtin_tables_have_their_own_targets(tmp_path):
    iris = load_dataset(DataOptions(builtin="iris"), {}, tmp_path)
    assert (len(iris), len(iris.inputs), iris.classes) == (150, 4, ("setosa", "versicolor", "virginica"))
    assert load_dataset(DataOptions(builtin="diabetes"), {}, tmp_path).task == "regression"


def test_a_hidden_sheet_is_read_only_if_it_is_asked_for(read, cells, tmp_path):
    book = openpyxl.Workbook()
    for sheet, value in ((book.active, 1), (book.create_sheet("Data"), 2)):
        sheet.append(["x", "y"])
        sheet.append([value, "a"])
    book.worksheets[0].sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "t.xlsx")
    assert (cells(read(None, "t.xlsx"))["x"], cells(read(None, "t.xlsx", sheet=1))["x"]) == ([2], [1])

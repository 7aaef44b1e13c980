import datetime

import openpyxl
import pandas as pd
import pytest

from evoframe.api import Reader, Sheet
from evoframe.data.frames import table_from_frame
from evoframe.data.options import DataOptions, ReadOptions
from evoframe.errors import PluginError, UsageError
from evoframe.orchestrator.reading import load_dataset, read_table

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
    content = ARFF + "1,low,?,\n2,odd,?\n3,low,yesterday\nfour,low,?\n5,'low,?\n6,low,?\n"
    with pytest.raises(UsageError, match=r"(?s)line 9.*line 10.*odd.*line 11.*line 12.*four.*line 13"):
        read(content, "t.arff")
    assert read(content, "t.arff", bad_rows="skip").lines.tolist() == [7, 8, 14]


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
    with pytest.raises(UsageError, match="Sheet, Data"):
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

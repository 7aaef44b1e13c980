"""A table that is too large is refused before its columns are worked on."""

import numpy as np
import pandas as pd
import pytest

from evoframe import limits
from evoframe.errors import UsageError
from evoframe.pipeline import table_loader
from evoframe.tables.options import DataOptions

FRAME = pd.DataFrame(np.random.default_rng(0).random((40, 5)), columns=[*"abcdy"]).assign(id=range(40), same=1)
SUFFIXES = ["csv", "arff", "xlsx", "parquet"]


@pytest.fixture(params=SUFFIXES)
def path(request, tmp_path):
    path = tmp_path / f"t.{request.param}"
    if request.param == "arff":
        header = "".join(f"@attribute {name} real\n" for name in FRAME)
        path.write_text(f"@relation r\n{header}@data\n{FRAME.to_csv(index=False, header=False)}")
    else:
        getattr(FRAME, f"to_{request.param.replace('xlsx', 'excel')}")(path, index=False)
    return path


@pytest.fixture
def load(path, readers):
    def load(key=None, **options):
        return table_loader.load_dataset(DataOptions(path=path.name, target="y", **options), readers, path.parent, key)

    return load


@pytest.mark.parametrize(("name", "most"), [("INPUTS", 3), ("CELLS", 200)])
def test_the_reader_refuses_it(load, monkeypatch, name, most):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))
    with monkeypatch.context() as patch:
        patch.setattr(table_loader, "table_from_sheet", lambda *_: pytest.fail("the reader went on"))
        with pytest.raises(UsageError, match=f"over the limit of {most}"):
            load()
    assert len(load(drop=["A"]).inputs) == len(load(drop=["2"]).inputs) == len(load(key="c").inputs) == 3


def test_a_wide_table_can_still_be_shown(path, readers, monkeypatch):
    monkeypatch.setattr(limits, "INPUTS", limits.INPUTS._replace(most=3))
    assert len(table_loader.read_table(DataOptions(path=path.name), readers, path.parent).columns) == 7


def test_columns_that_vary_only_far_down_count_too(save, readers, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INPUTS", limits.INPUTS._replace(most=2))
    options = DataOptions(path=save("a,b,c\n" + "0,0,0\n" * 600 + "1,2,3\n").name)
    with pytest.raises(UsageError, match="3 inputs"):
        table_loader.load_dataset(options, readers, tmp_path)

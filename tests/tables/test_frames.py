import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from evoframe import EvolvedClassifier, EvolvedRegressor, UsageError
from evoframe.frames import as_frame
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import ReadOptions

NOON = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.UTC)
ARROW = pa.table(
    {
        "shop": pa.array(["10", "20", None]).dictionary_encode(),
        "count": [1, None, 3],
        "share": [0.5, None, 2.0],
        "day": [NOON.date(), None, NOON.date()],
        "moment": [NOON, None, NOON],
        "wait": [datetime.timedelta(hours=6), None, datetime.timedelta(0)],
        "open": [True, False, None],
    }
)
LINEAR = {"options": {"use": "linear"}, "random_state": 0}
ROWS = np.random.default_rng(0).integers(1, 50, (40, 2))
SUMS = ROWS.sum(axis=1)


@pytest.mark.parametrize(
    "frame",
    [
        ARROW,
        ARROW.to_batches()[0],
        pl.DataFrame(ARROW),
        pl.LazyFrame(ARROW),
        ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_every_library_keeps_its_types(frame):
    columns = table_from_frame(as_frame(frame), ReadOptions()).columns
    assert [(column.kind, column.cells()[~column.missing].tolist()) for column in columns] == [
        ("nominal", ["10", "20"]),
        ("numeric", [1, 3]),
        ("numeric", [0.5, 2]),
        ("date", [19783, 19783]),
        ("date", [19783.5, 19783.5]),
        ("numeric", [0.25, 0]),
        ("nominal", ["True", "False"]),
    ]


def test_a_masked_cell_is_a_gap():
    masked = np.ma.masked_equal([[1, -9999], [2, 3]], -9999)
    for rows in (masked, list(masked), masked.astype(str), masked.astype("M8[s]")):
        assert as_frame(rows).isna().to_numpy().tolist() == [[False, True], [False, False]]
    first_masked = np.ma.array(SUMS, mask=np.arange(40) == 0)
    for estimator in (EvolvedRegressor(**LINEAR), EvolvedClassifier(**LINEAR)):
        with pytest.raises(UsageError, match="masked cell or another gap in 1 of"):
            estimator.fit(ROWS, first_masked)
    with pytest.raises(UsageError, match="sample_weight"):
        EvolvedRegressor(**LINEAR).fit(ROWS, SUMS, sample_weight=first_masked)


def test_sparse_rows_are_the_dense_ones():
    dense = EvolvedRegressor(**LINEAR).fit(ROWS, SUMS).predict(ROWS)
    fitted = EvolvedRegressor(**LINEAR).fit(sparse.coo_array(ROWS), SUMS)
    np.testing.assert_array_equal(fitted.predict(sparse.csc_matrix(ROWS)), dense)
    with pytest.raises(UsageError, match="over the limit"):
        as_frame(sparse.csr_array((10**5, 10**5)))

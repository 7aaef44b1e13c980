"""A compressed table reads as the plain one."""

import bz2
import gzip
import io
import lzma
import zipfile

import pandas as pd
import pytest

from evoframe import limits
from evoframe.api import Reader, ReadOptions, Sheet
from evoframe.errors import UsageError
from evoframe.pipeline.table_loader import read_columns, read_table
from evoframe.tables.files import compression
from evoframe.tables.options import DataOptions

CSV = b"x,y\n" + b"1,a\n2,b\n" * 100
ARFF = b"@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n" + CSV[4:]
CELLS = {"x": [1, 2] * 100, "y": ["a", "b"] * 100}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


PACKED = {
    "t.csv.gz": gzip.compress(CSV),
    "t.gz": gzip.compress(CSV[:50]) + gzip.compress(CSV[50:]),
    "t.arff.BZ2": bz2.compress(ARFF),
    "t.tsv.xz": lzma.compress(CSV.replace(b",", b"\t")),
    "t.zip": zipped({"data/": "", "data/t.arff": ARFF, "__MACOSX/data/._t.arff": "?", ".DS_Store": "?"}),
}


@pytest.mark.parametrize("name", PACKED)
def test_it_is_read_for_training_and_for_predicting(read, cells, readers, tmp_path, name):
    assert cells(read(PACKED[name], name)) == CELLS
    assert cells(read_columns(tmp_path / name, {"x": "numeric", "y": "nominal"}, ReadOptions(), readers)) == CELLS


@pytest.mark.parametrize("name", PACKED)
def test_the_size_limit_holds_after_unpacking(read, monkeypatch, name):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.FILE_BYTES._replace(most=len(CSV) - 1))
    with pytest.raises(UsageError, match=f"{name}: unpacked.* over the limit"):
        read(PACKED[name], name)


@pytest.mark.parametrize("name", PACKED)
def test_a_download_cut_short_is_refused(read, name):
    with pytest.raises(UsageError, match=f"{name}: this cannot be unpacked"):
        read(PACKED[name][:-25], name)


@pytest.mark.parametrize("name", PACKED)
def test_a_file_that_is_measured_first_is_read_whole(read, cells, monkeypatch, name):
    monkeypatch.setattr(compression, "_UNMEASURED", 100)
    assert cells(read(PACKED[name], name)) == CELLS


def test_an_archive_of_several_files_names_them(read):
    with pytest.raises(UsageError, match=r'2 files: "train.csv", "test.csv"'):
        read(zipped({"train.csv": CSV, "test.csv": CSV}), "t.zip")


def test_a_file_that_a_browser_has_unpacked_gets_advice(read):
    with pytest.raises(UsageError, match=r"take \.gz off its name"):
        read(ARFF, "t.arff.gz")


def test_a_reader_that_claims_the_suffix_gets_the_file_as_saved(save, cells, readers, tmp_path):
    class Packed(Reader):
        name = "packed"
        suffixes = (".csv.gz",)

        def read(self, path, options):
            return Sheet(pd.read_csv(io.BytesIO(gzip.decompress(path.read_bytes())), nrows=1))

    options = DataOptions(path=save(PACKED["t.csv.gz"], "t.csv.gz").name)
    assert cells(read_table(options, readers | {"packed": Packed}, tmp_path)) == {"x": [1], "y": ["a"]}

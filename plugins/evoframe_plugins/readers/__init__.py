"""The file formats that evoframe reads."""

from evoframe.api import Reader, hookimpl
from evoframe_plugins.readers.arff import Arff
from evoframe_plugins.readers.csv import Csv
from evoframe_plugins.readers.excel import Excel
from evoframe_plugins.readers.parquet import Parquet


@hookimpl
def evoframe_readers() -> list[type[Reader]]:
    return [Csv, Arff, Excel, Parquet]

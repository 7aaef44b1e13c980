"""Parquet."""

from pathlib import Path

from evoframe.api import Reader, ReadOptions, Sheet, UsageError, check_size

_TOP_ROWS = 30


class Parquet(Reader):
    """Parquet, with the types that the file stores. Needs the `parquet` extra."""

    name = "parquet"
    suffixes = (".parquet", ".pq")

    def read(self, path: Path, options: ReadOptions) -> Sheet:
        import pandas as pd

        try:
            import pyarrow.parquet
        except ImportError:
            raise UsageError("reading Parquet needs pyarrow: pip install 'evoframe[parquet]'") from None
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                check_size(file.schema_arrow.names, [], file.metadata.num_rows, options)
            frame = pd.read_parquet(path, engine="pyarrow")
        except pyarrow.ArrowException as error:
            raise UsageError(f"this is not a readable Parquet file ({error}).") from None
        check_size(list(map(str, frame.columns)), frame.head(_TOP_ROWS).to_numpy(object).tolist(), len(frame), options)
        # An index with a name is a column that pandas has set aside.
        return Sheet(frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame)

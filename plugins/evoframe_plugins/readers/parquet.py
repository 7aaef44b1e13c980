"""Parquet."""

from pathlib import Path

from evoframe.api import Reader, ReadOptions, Sheet, UsageError


class Parquet(Reader):
    """Parquet, with the types that the file stores. Needs the `parquet` extra."""

    name = "parquet"
    suffixes = (".parquet", ".pq")

    def read(self, path: Path, options: ReadOptions) -> Sheet:
        import pandas as pd

        try:
            import pyarrow
        except ImportError:
            raise UsageError("reading Parquet needs pyarrow: pip install 'evoframe[parquet]'") from None
        try:
            frame = pd.read_parquet(path, engine="pyarrow")
        except pyarrow.ArrowException as error:
            raise UsageError(f"this is not a readable Parquet file ({error}).") from None
        # An index with a name is a column that pandas has set aside.
        return Sheet(frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame)

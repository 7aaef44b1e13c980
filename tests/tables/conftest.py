import pytest

from evoframe.pipeline.table_loader import load_dataset, read_table
from evoframe.tables.options import DataOptions
from evoframe_plugins.readers import evoframe_readers


@pytest.fixture(scope="session")
def readers():
    return {reader.name: reader for reader in evoframe_readers()}


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def read(save, readers, tmp_path):
    """Save a file, unless its content is None, and read it as a table."""

    def read(content, name="table.csv", **options):
        return read_table(DataOptions(path=save(content, name).name, **options), readers, tmp_path)

    return read


@pytest.fixture
def load(save, readers, tmp_path):
    def load(content, key=None, **options):
        return load_dataset(DataOptions(path=save(content).name, **options), readers, tmp_path, key)

    return load


@pytest.fixture(scope="session")
def cells():
    """A table as {name: values}, with None for a gap."""

    def cells(table):
        return {
            column.name: [
                None if gap else column.levels[value] if column.has_levels else value
                for value, gap in zip(column.values.tolist(), column.missing, strict=True)
            ]
            for column in table.columns
        }

    return cells

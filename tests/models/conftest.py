import pytest

from evoframe.store.models import model_bytes


@pytest.fixture
def saved(tmp_path):
    def save(model):
        (path := tmp_path / "model.json").write_bytes(model_bytes(model))
        return path

    return save

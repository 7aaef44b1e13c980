import pytest

from evoframe.config.plan import Plan
from evoframe.errors import UsageError
from evoframe.pipeline.run import read_and_split
from tests.samples import mixed_table


@pytest.fixture
def write(tmp_path):
    """Write an experiment file beside `table.csv`, the mixed table."""
    mixed_table().to_csv(tmp_path / "table.csv", index=False)

    def written(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return tmp_path / "study.toml"

    return written


@pytest.fixture
def settings(write):
    """Each experiment's resolved settings."""
    return lambda *file: {experiment.name: experiment.settings() for experiment in read_and_split(Plan(write(*file)))}


@pytest.fixture
def mistakes(settings):
    """The messages about a wrong file, by key path."""

    def found(text):
        with pytest.raises(UsageError) as error:
            settings(text)
        reports = (report.partition("\n  ") for report in str(error.value).split("study.toml: ")[1:])
        return {path: message.splitlines()[0] for path, _, message in reports}

    return found

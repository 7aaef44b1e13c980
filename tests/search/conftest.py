import pytest

from tests.samples import QUICK, mixed_table, run_one, write_table


@pytest.fixture
def search(tmp_path):
    """Run `evolved` on one fold, and return its results."""

    def run(target="ring", run_with=None, **options):
        settings = {"splitter": {"use": "holdout", "test": 0.3}, **(run_with or {})}
        data = write_table(tmp_path, target, mixed_table(300).drop(columns={"ring", "amount"} - {target}))
        return run_one(data, {"evolved": {**QUICK, **options}}, **settings)["models"]["evolved"]

    return run

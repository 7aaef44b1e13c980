import pandas as pd
import pytest


@pytest.fixture
def prepared(command, tmp_path):
    """What `evoframe prepare` writes for these columns, whose last `tested` rows are the test rows."""

    def run(columns, settings="", tested=1, data=""):
        table = pd.DataFrame(columns)
        if "y" not in table:
            table["y"] = table.index % 2
        table["part"] = ["learn"] * (len(table) - tested) + ["test"] * tested
        table.to_csv(tmp_path / "table.csv", index=False)
        (tmp_path / "study.toml").write_text(
            f'[experiments.a]\ndata = {{ path = "table.csv", target = "y" {data} }}\n'
            f'splitter = {{ use = "predefined", column = "part", test = "test" }}\n{settings}'
        )
        result = command("prepare", "study.toml", "--out", "rows.csv")
        if result.status:
            return result.err
        return pd.read_csv(tmp_path / "rows.csv").drop(columns=["row", "role", "y"]).to_dict("list")

    return run

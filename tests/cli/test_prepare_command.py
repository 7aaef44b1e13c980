import pandas as pd
import pytest

from tests.samples import mixed_table

STUDY = """
[defaults]
data = { path = "table.csv", target = "ring", drop = ["amount"] }
normalizer = "min_max"
models = { linear = {}, mlp = { encoder = "ordinal" } }
[experiments.thirds]
splitter = "three_partition"
[experiments.tenths]
"""


@pytest.fixture
def prepare(command, tmp_path):
    table = mixed_table()
    table.loc[1, "ring"] = None
    table.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)
    return lambda *arguments: command("prepare", "study.toml", "--out", "rows.csv", *arguments)


def test_rows_come_with_their_numbers_roles_and_targets(prepare):
    result = prepare("--only", "thirds", "--fold", 3)
    assert (result.status, result.out) == (0, "")
    assert "Left out 1 row without a target" in result.err
    rows = pd.read_csv("rows.csv")
    assert list(rows) == [
        *("row", "role", "x", "y", "noise", "noise is missing"),
        *("colour=blue", "colour=green", "colour=red", "colour is missing", "ring"),
    ]
    assert rows.row.tolist() == [1, *range(3, 151)]
    assert rows.ring.tolist() == mixed_table().ring.drop(1).tolist()
    assert sorted(rows.role.value_counts()) == [49, 50, 50]
    assert rows[rows.role == "search"].x.agg(["min", "max"]).tolist() == [0, 1]


def test_a_models_own_preparation_can_be_shown(prepare):
    prepare("--only", "tenths", "--model", "mlp")
    rows = pd.read_csv("rows.csv")
    assert (set(rows.role), "colour" in rows) == ({"train", "test"}, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "choose an experiment with --only. Choices: thirds, tenths."),
        (["--only", "thirds", "--fold", 7], "has the folds 1 to 6"),
        (["--only", "thirds", "--fold", 0], "there is no fold 0"),
        (["--only", "thirds", "--model", "rbf"], "Choices: linear, mlp."),
        (["--only", "thirds", "--out", "table.csv"], "would overwrite table.csv"),
    ],
)
def test_a_wrong_request_gives_status_2(prepare, arguments, words):
    result = prepare(*arguments)
    assert result.status == 2
    assert words in result.err

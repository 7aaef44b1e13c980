import pytest

import evoframe

TABLE = "город,y\n" + "".join(f"{'Москва' if row % 2 else 'Тверь'},{row % 3}\n" for row in range(20))
STUDY = '# café\n[experiments.e]\ndata = { path = "t.csv", target = "y" }\nsplitter = "holdout"\nmodels.linear = {}\n'


@pytest.mark.parametrize(
    ("table", "study", "warning"),
    [("cp1251", "utf-8", "is a guess: line 1 reads .* set `encoding`"), ("utf-8", "cp1252", "café.* save it as UTF-8")],
)
def test_a_run_warns_of_a_guessed_encoding(table, study, warning, tmp_path, no_report):
    (tmp_path / "t.csv").write_text(TABLE, table)
    (tmp_path / "e.toml").write_text(STUDY, study)
    with pytest.warns(UserWarning, match=warning):
        evoframe.run(tmp_path / "e.toml", out=tmp_path / "run")


def test_a_column_may_be_declared_nominal_by_its_number(command, tmp_path):
    codes = [f"{whole}.{part}" for whole in range(20) for part in ("1", "10")]
    (tmp_path / "t.csv").write_text("code,y\n" + "".join(f"{code},{len(code) % 2}\n" for code in codes * 5))
    by_name, by_number = (command("inspect", "t.csv", "--nominal", name, "--json").out for name in ("code", "1"))
    assert "3.10" in by_number or "0.10" in by_number
    assert by_number == by_name

import pytest

from tests.samples import run_one, write_table

SIZES = {"size": ["low", "high", "low", "mid", "unseen"]}


@pytest.mark.parametrize(
    ("encoder", "inputs"),
    [
        ("one_hot", {"size=high": [0, 1, 0, 0, 0], "size=low": [1, 0, 1, 0, 0], "size=mid": [0, 0, 0, 1, 0]}),
        ("ordinal", {"size": [1, 0, 1, 2, 1]}),
        ("binary", {"size bit 0": [0, 1, 0, 1, 0], "size bit 1": [1, 0, 1, 1, 0]}),
        ("frequency", {"size": [0.5, 0.25, 0.5, 0.25, 0]}),
    ],
)
def test_each_encoder_with_an_unseen_level(prepared, encoder, inputs):
    assert prepared(SIZES, f'encoder = "{encoder}"\nnormalizer = "none"') == inputs


def mapping(values, other=""):
    return f'normalizer = "none"\ncolumns.size.encoder = {{ use = "mapping", values = {{ {values} }} {other} }}'


def test_a_mapping_takes_the_users_numbers(prepared):
    assert prepared(SIZES, mapping("low = 1, mid = 5, high = 9, unseen = 7")) == {"size": [1, 9, 1, 5, 7]}
    assert prepared(SIZES, mapping("low = 1", ", other = -2")) == {"size": [1, -2, 1, -2, -2]}
    assert 'no number for "high", "unseen". List them, or set `other`' in prepared(SIZES, mapping("low = 1, mid = 2"))


@pytest.mark.parametrize(
    ("cells", "values", "data"),
    [
        (["TRUE", "FALSE", "TRUE", "open"], "TRUE = 2, False = 3, open = 4", ""),
        (["1.0", "2.50", "1.0", "3"], '"1.0" = 2, "2.50" = 3, "3.0" = 4', ', nominal = ["size"]'),
        (["Low", "Mid", "LOW", "High"], "Low = 2, mid = 3, HIGH = 4", ', letter_case = "merge"'),
        (["low", "Low", "low", "very  big"], 'low = 2, Low = 3, "very  big" = 4', ', letter_case = "keep"'),
    ],
)
def test_a_mapping_matches_levels_as_the_table_is_read(prepared, cells, values, data):
    assert prepared({"size": cells}, mapping(values), data=data) == {"size": [2, 3, 2, 4]}


def test_a_mapping_with_two_numbers_for_a_level_is_refused(prepared):
    assert 'two numbers for "true"' in prepared({"size": ["true", "false"] * 2}, mapping("true = 1, TRUE = 2"))


def test_ordinal_follows_an_arff_files_declared_order(command, tmp_path):
    rows = "high,a\nlow,b\nmid,a\n" * 2
    (tmp_path / "t.arff").write_text(f"@relation t\n@attribute s {{low,mid,high}}\n@attribute y {{a,b}}\n@data\n{rows}")
    (tmp_path / "study.toml").write_text(
        '[experiments.a]\ndata = { path = "t.arff", target = "y" }\n'
        'splitter = "holdout"\nencoder = "ordinal"\nnormalizer = "none"'
    )
    command("prepare", "study.toml", "--out", "rows.csv")
    assert [float(line.split(",")[2]) for line in (tmp_path / "rows.csv").read_text().split()[1:]] == [2, 0, 1] * 2


@pytest.mark.parametrize("encoder", ["one_hot", "ordinal", "binary", "frequency"])
def test_one_zero_and_a_gap_are_three_states(prepared, encoder):
    inputs = prepared({"flag": ["1", "0", "", "1", "1"]}, f'encoder = "{encoder}"', data=', nominal = ["flag"]')
    assert len(set(zip(*inputs.values(), strict=True))) == 3
    assert inputs["flag is missing"] == [0, 0, 1, 0, 0]


def test_columns_have_their_own_encoder_and_normalizer(prepared):
    columns = {"a": ["p", "q", "r", "p"], "b": ["p", "q", "q", "p"], "Age": [10, 30, 20, 50], "n": [1, 5, 2, 9]}
    settings = 'normalizer = "min_max"\ncolumns = { a.encoder = "ordinal", age.normalizer = "none" }'
    assert prepared(columns, settings) == {
        "a": [0, 0.5, 1, 0],
        "b=p": [1, 0, 0, 1],
        "b=q": [0, 1, 1, 0],
        "Age": [10, 30, 20, 50],
        "n": pytest.approx([0, 1, 0.25, 2]),
    }


def test_one_hot_says_when_it_drops_rare_levels(tmp_path):
    def notices(most):
        experiment = run_one(write_table(tmp_path), {"majority": {}}, encoder={"use": "one_hot", "max_levels": most})
        return [notice for notice in experiment["data"]["notices"] if "max_levels" in notice]

    (notice,) = notices(1)
    assert 'does not tell 2 of the 3 levels of "colour" apart' in notice
    assert not notices(2)  # all zeros then means the third

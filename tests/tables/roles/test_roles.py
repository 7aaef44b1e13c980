import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from evoframe.errors import UsageError
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.assignment import assign_roles

ROWS = 60
NOISE = np.random.default_rng(0).normal(size=(3, ROWS)).round(3)
LABELS = np.resize(["yes", "no", "no"], ROWS)


def csv(**columns):
    return pd.DataFrame({"x": NOISE[0], **columns}).to_csv(index=False)


def names(columns):
    return [column.name for column in columns]


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        (["yes", "no"], "classification", ("no", "yes")),
        (["TRUE", "FALSE"], "classification", ("FALSE", "TRUE")),
        (["+1", "-1"], "classification", ("-1", "+1")),
        (["0.0", "1.0"], "classification", ("0.0", "1.0")),
        ([10, 2, 1], "classification", ("1", "2", "10")),
        (range(20, 40), "regression", ()),
        (NOISE[1], "regression", ()),
    ],
)
def test_the_task_is_announced_and_classes_stay_as_written(load, values, task, classes):
    dataset = load(csv(Class=np.resize(values, ROWS)), target=" class")
    assert (dataset.task, dataset.classes) == (task, classes)
    assert any(f"task is {task}" in notice for notice in dataset.notices)


def test_other_tasks(load):
    content = csv(a=NOISE[1], b=np.resize([0, 1, np.nan], ROWS))
    assert load(content).task == "clustering"
    assert names(load(content, target=[3, "a"]).targets) == ["b", "a"]
    assert load(content, target="b", task="regression").targets[0].kind == "numeric"
    assert load(content, target="b", task="clustering").labels[:3].tolist() == [0, 1, -1]


def test_rows_without_a_target_are_reported(load):
    dataset = load("x,y\n1.5,a\n2.5,\n3.5,b\n4.5,a\n", target="y")
    assert (dataset.row_numbers.tolist(), dataset.inputs[0].values.tolist()) == ([1, 3, 4], [1.5, 3.5, 4.5])
    assert "Left out 1 row without a target: line 3." in dataset.notices


def test_the_positive_class(load):
    assert load(csv(y=np.resize(["yes", "yes", "no"], ROWS)), target="y").positive == "yes"
    assert load(csv(y=np.resize(["ill", "well", "well"], ROWS)), target="y").positive == "ill"
    assert load(csv(y=np.resize([0, 1, 1], ROWS)), target="y").positive == "1"
    assert load(csv(y=np.resize([1, 1, 2], ROWS)), target="y").positive == "2"
    assert load(csv(y=np.resize([0, 1], ROWS)), target="y", positive=0).positive == "0"
    assert load(csv(y=np.resize(["TRUE", "FALSE"], ROWS)), target="y", positive=False).positive == "FALSE"


def test_useless_columns_are_left_out_unless_their_kind_is_set(load):
    content = csv(
        n=range(ROWS),
        PatientID=np.random.default_rng(0).permutation(ROWS) * 7,
        code=[f"A{row}" for row in range(ROWS)],
        note=[f"seen by nurse {row}" for row in range(ROWS)],
        same=1,
        blank="",
        flag=[None] + [1] * (ROWS - 1),
        y=LABELS,
    )
    dataset = load(content, target="y")
    assert names(dataset.inputs) == ["x", "flag"]
    assert dataset.left_out == {
        **dict.fromkeys(["n", "PatientID", "code"], "identifier"),
        "note": "free text",
        "same": "constant",
        "blank": "empty",
    }
    assert all(any(f'"{name}"' in notice for notice in dataset.notices) for name in dataset.left_out)
    assert names(load(content, target="y", numeric="n", nominal="code", drop=[1]).inputs) == ["n", "code", "flag"]


def test_the_splitters_column_is_kept_apart(load):
    dataset = load(csv(id=range(ROWS), y=LABELS), key="ID", target="y")
    assert (dataset.key.name, names(dataset.inputs)) == ("id", ["x"])
    assert not any("identifier" in notice for notice in dataset.notices)


@pytest.mark.parametrize(
    ("leak", "target"),
    [
        (np.resize(["p", "q", "r"], ROWS), LABELS),
        (NOISE[1] + 20 * (LABELS == "yes"), LABELS),
        (np.where(LABELS == "yes", "2024-01-01", ""), LABELS),
        (np.exp(NOISE[1]), NOISE[1]),
    ],
)
def test_an_input_that_gives_the_target_away_earns_a_warning(load, leak, target):
    (warning,) = [text for text in load(csv(leak=leak, y=target), target="y").notices if text.startswith("Warning")]
    assert 'column "leak",' in warning


def test_classes_that_look_like_gaps_are_kept_with_the_option_that_the_refusal_names(load):
    content = csv(y=["NA", "None"] * 30)
    with pytest.raises(UsageError, match=r'empty in every row.*missing = \["\?"\]'):
        load(content, target="y")
    assert load(content, target="y", missing=["?"]).classes == ("NA", "None")


def test_notices_stay_few_for_a_wide_table():
    frame = pd.DataFrame({f"c{n}": [1, ["NA", "a"] * 30, LABELS][n % 3] for n in range(300)} | {"y": LABELS})
    notices = assign_roles(table_from_frame(frame, options := DataOptions(path="", target="y")), options).notices
    assert len(notices) <= 6
    assert max(map(len, notices)) < 300


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (csv(label=LABELS), {"target": "lable"}, 'Did you mean "label"'),
        (csv(y=LABELS), {"target": 0}, "numbered from 1 to 2"),
        (csv(y="a"), {"target": "y"}, "only one class"),
        (csv(y=""), {"target": "y"}, "empty in every row"),
        (csv(y=LABELS), {"target": "y", "drop": "x"}, "no column left"),
        (csv(y=LABELS), {"target": "y", "drop": "y"}, "also in `drop`"),
        (csv(y=LABELS), {"target": "y", "task": "regression"}, "holds labels"),
        (csv(y=LABELS), {"task": "classification"}, "needs a `target`"),
        (csv(y=LABELS), {"target": "y", "positive": "maybe"}, "Choices: no, yes"),
        (csv(y=LABELS), {"nominal": "x", "numeric": 1}, "in both"),
        ("x,y\n1,a\n", {"target": "y"}, "too few"),
        ("x,y\n" + "".join(f"1,c{row % 1001}\n" for row in range(2100)), {"target": "y"}, "1,001 classes"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_learnt_is_refused(load, content, options, message):
    with pytest.raises(UsageError, match=message):
        load(content, **options)


@pytest.mark.parametrize(
    "options", [{"path": None}, {"builtin": "iris"}, {"target": True}, {"encoding": "base64"}, {"separator": ", "}]
)
def test_wrong_options_are_refused(options):
    with pytest.raises(ValidationError):
        DataOptions(**{"path": "t.csv"} | options)


def test_a_target_listed_twice_is_not_blamed_on_drop(load):
    with pytest.raises(UsageError, match="is also listed twice"):
        load(csv(y=NOISE[1], z=NOISE[2]), target=["y", "y"], drop=["z"])


def test_years_in_a_row_are_no_identifier(load):
    content = csv(year=range(1950, 1950 + ROWS), n=range(50, 50 + ROWS), y=LABELS)
    assert load(content, target="y").left_out == {"n": "identifier"}


def test_a_count_is_an_input_if_there_is_no_other(load):
    assert names(load(csv(x=range(ROWS), y=NOISE[1]), target="y").inputs) == ["x"]


def test_sentences_are_free_text_even_if_they_recur(load):
    notes = np.resize([f"the nurse saw bed {bed} today" for bed in range(10)], ROWS)
    beds = np.resize([f"bed {bed}" for bed in range(10)], ROWS)
    assert load(csv(note=notes, bed=beds, y=LABELS), target="y").left_out == {"note": "free text"}


def test_repeated_rows_are_no_evidence_of_a_leak(load):
    once = pd.DataFrame({"x": NOISE[0, :24], "town": [f"t{row}" for row in range(24)], "y": LABELS[:24]})
    notices = load(pd.concat([once] * 5).to_csv(index=False), target="y").notices
    assert not any("given away" in notice for notice in notices)

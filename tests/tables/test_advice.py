"""Every option that a message on a column advises works."""

import re
import tomllib

import pandas as pd
import pytest

from evoframe.errors import UsageError
from evoframe.pipeline.table_loader import read_columns
from evoframe.tables.builder import columns_from_frame, table_from_frame
from evoframe.tables.options import ReadOptions

CODES = [f"A{row}" for row in range(12)]


def csv(x, y=None):
    return pd.DataFrame({"x": x, "y": y or [row**2 / 4 for row in range(len(x))]}).to_csv(index=False, sep=";")


def said(load, content, **options):
    try:
        return "\n".join(load(content, target="y", **options).notices)
    except UsageError as error:
        return str(error)


def settings_in(message):
    return [tomllib.loads(setting) for setting in re.findall(r'\w+ = (?:\[.*?\]|".*?")', message)]


@pytest.mark.parametrize(
    "values",
    [[1.5, "low", 3, "high", 7, 9], ["1:00:00", "2:30:00", "DNF", "0:10:00"], ["2024-01-01", "soon", "2024-03-01"]],
)
def test_each_remedy_for_a_stray_word_works_alone(load, values):
    settings = settings_in(said(load, csv(values)))
    assert len(settings) == 4
    for options in settings:
        assert load(csv(values), target="y", **options).inputs[0].name == "x"


@pytest.mark.parametrize("values", [["13/01/2024", "01/14/2024", "15/01/2024"], ["1,5", "2.5", "3.25"]])
def test_the_remedy_for_two_conventions_in_one_column_works(load, values):
    first, second = settings_in(said(load, csv(values)))
    assert load(csv(values), target="y", **first, **second).inputs[0].missing.sum() == 1


@pytest.mark.parametrize(
    ("x", "advised"),
    [
        (CODES, ["nominal"]),
        ([f"{row} {'kg' if row % 2 else 'lb'}" for row in (1, 2, 1, 2)], ["nominal"]),
        ([7] * 4, []),
    ],
)
def test_a_kind_is_advised_only_if_it_makes_an_input(load, x, advised):
    assert re.findall("`(numeric|nominal)`", said(load, csv(x))) == advised
    for kind in advised:
        assert load(csv(x), target="y", **{kind: "x"}).inputs[0].name == "x"


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_target_of_codes_is_not_sent_from_one_task_to_the_other(load, task):
    assert said(load, csv([0.5, 2] * 6, CODES), task=task).endswith("Choose another `target`.")


def test_a_huge_target_is_spelled_so_that_it_can_be_listed(load):
    content = csv([0.5, 2, 1, 4], [1.5, 2.5, 0.5, -1.7976931348623157e308])
    value = re.search(r"reaches (\S+), too large", said(load, content))[1]
    assert len(load(content, target="y", missing=[value])) == 3


def test_new_rows_are_not_advised_to_change_a_kind_or_to_skip_every_row(save, readers):
    with pytest.raises(UsageError) as caught:
        read_columns(save("x\nlow\n"), {"x": "numeric"}, ReadOptions(), readers)
    assert [name for options in settings_in(str(caught.value)) for name in options] == ["missing", "numeric"]


@pytest.mark.parametrize(
    ("values", "kind"), [(["1", "2", "low"], "numeric"), (["1,234"], "numeric"), (["1/2/2024"], "date")]
)
def test_a_data_frames_user_is_advised_no_option(values, kind):
    frame = pd.DataFrame({"x": values})
    for attempt in (lambda: columns_from_frame(frame, {"x": kind}), lambda: table_from_frame(frame, ReadOptions())):
        with pytest.raises(UsageError, match=values[-1]) as caught:
            attempt()
        assert not settings_in(str(caught.value))

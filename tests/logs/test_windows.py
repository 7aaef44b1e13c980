"""A log is read as windows, which cross no break and lie on one side of every split."""

import io
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe.api import Splitter
from evoframe.pipeline.default_splitter import default_splitter
from evoframe.pipeline.folds import split
from evoframe.registry import Registry
from evoframe.training.context import checked_inner_splits
from tests.logs.made_up_logs import motor_log, windows_in
from tests.samples import mixed_table, run_one, write_table


def feature(dataset, name):
    return next(column.values for column in dataset.inputs if column.name == name)


def test_windows_start_afresh_after_a_recording_a_gap_in_time_and_an_empty_cell():
    log = motor_log(3).drop(index=range(140, 143)).reset_index(drop=True)
    log.loc[205, "y"] = np.nan
    dataset = windows_in(log, hop=20)
    assert dataset.starts.tolist() == [0, 20, 40, 60, 100, 140, 160, 206, 226, 246]
    assert feature(dataset, "x sum").tolist() == [log.x[start : start + 32].sum() for start in dataset.starts]
    assert dataset.row_numbers.tolist() == (dataset.starts + 32).tolist()
    assert dataset.left_out == {
        "recording": "recording",
        "ms": "time",
        "load": "steady",
        "x": "channel",
        "y": "channel",
    }


@pytest.mark.parametrize(
    "times",
    [
        lambda count: np.floor(np.arange(count) * 1.5),
        lambda count: np.arange(count) // 25,
        lambda count: np.arange(count) * 10 + np.random.default_rng(0).integers(-3, 4, count),
        lambda count: pd.date_range("2024-01-01", periods=count, freq="10ms"),
    ],
    ids=["rounded", "coarse", "jitter", "dates"],
)
def test_an_uneven_clock_is_no_gap(times):
    dataset = windows_in(motor_log().assign(ms=times(1200)))
    assert (len(dataset), list(dataset.windows.time)) == (36, ["ms"])


def test_devices_that_write_to_one_file_are_told_apart():
    log = motor_log()
    mixed = windows_in(log.sort_values("ms", kind="stable"), recording="recording")
    assert np.array_equal(feature(mixed, "x change 4"), feature(windows_in(log), "x change 4"))


def test_subjects_whose_recordings_have_the_same_number_are_told_apart():
    dataset = windows_in(motor_log().assign(recording=1, subject=np.arange(1200) // 100), recording="recording")
    assert (len(dataset), len(set(dataset.recordings)), list(dataset.windows.channels)) == (36, 12, ["x", "y"])


def test_the_target_is_the_commonest_class_or_the_mean():
    log = motor_log().assign(state=np.where(np.arange(1200) % 100 < 50, 7, 9), load=np.arange(1200) % 37 * 0.5)
    assert windows_in(log).targets[0].cells()[:3].tolist() == ["7", "7", "9"]
    assert windows_in(log, target="load").targets[0].values[1] == pytest.approx(log.load[32:64].mean())


def test_a_scaling_gives_the_sensors_integers():
    log = motor_log()
    assert feature(windows_in(log), "y max")[0] == round(100 * log.y[:32].max())
    assert feature(windows_in(log, scaling={"y": (200, 7)}), "y max")[0] == round(200 * log.y[:32].max()) + 7


@pytest.mark.parametrize("recordings", [1, 12])
@pytest.mark.parametrize(
    "splitter", ["holdout", "three_partition", "time_series", {"use": "predefined", "column": "x"}, "kfold"], ids=str
)
def test_no_split_parts_overlapping_windows(splitter, recordings):
    log = motor_log(samples=200).assign(recording=np.arange(2400) * recordings // 2400, ms=np.arange(2400))
    dataset, splitter = windows_in(log, hop=8), Splitter.model_validate(splitter, context=Registry().build)
    if splitter.name == "predefined":
        vars(dataset)["key"] = evoframe.Column("x", "numeric", np.arange(len(dataset)) // 30 % 2.0)
    splitting = split(dataset, splitter, 1, 0)
    for _, fold in splitting.folds:
        inner = checked_inner_splits(splitter, splitting.facts.take(fold.search), 3, np.random.default_rng(0))
        assert inner
        for one, other in (
            (fold.search, fold.test),
            (fold.train, fold.test),
            *((*map(fold.search.take, s),) for s in inner),
        ):
            assert np.abs(np.subtract.outer(dataset.starts[one], dataset.starts[other])).min() >= 32
            if splitter.duplicates != "apart":
                assert not {*dataset.recordings[one]} & {*dataset.recordings[other]}


def test_the_default_folds_keep_subjects_whole_and_ask_about_single_recordings():
    subjects = windows_in(motor_log().assign(subject=np.arange(1200) // 300))
    assert default_splitter(subjects, None).splitter == {"use": "grouped", "column": "subject", "k": 4}
    assert "pieces = 5" in default_splitter(windows_in(motor_log(3, 400)), None).reason
    assert default_splitter(windows_in(motor_log(3, 400), pieces=5), None).splitter == {"use": "kfold", "k": 5}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 101}, "no window of 101 samples.*at most 100 samples"),
        ({"length": 20_000}, "over the limit of 16,384"),
        ({"channels": "recording"}, '"recording" must hold numbers'),
        ({"channels": ["x", "state"]}, "two roles"),
        ({"recording": "take"}, "windows.recording: no column"),
        ({"scaling": {"ms": 2}}, '"ms" is no input of numbers'),
        ({"scaling": {"y": 1e-3}}, "the same whole number throughout"),
        ({"scaling": 1e12}, "does not fit in 31 bits"),
    ],
)
def test_mistakes_name_their_cause(options, message):
    with pytest.raises(evoframe.UsageError, match=message):
        windows_in(motor_log(), **options)


def test_a_log_with_its_newest_sample_first_is_refused():
    with pytest.raises(evoframe.UsageError, match='"ms", runs backwards'):
        windows_in(motor_log()[::-1])


def test_a_channel_that_holds_the_target_is_refused():
    with pytest.raises(evoframe.UsageError, match='column "x"'):
        windows_in(motor_log().assign(load=lambda log: 2 * log.x + 1), target="load")


def test_a_log_is_not_run_as_a_table_and_a_sorted_table_is_no_log(command, tmp_path):
    motor_log().drop(columns=["recording", "ms", "load"]).to_csv("log.csv", index=False)
    Path("raw.toml").write_text('experiments.a.data = { path = "log.csv", target = "state" }')
    assert "windows = { length = 100" in command("run", "raw.toml").err
    write_table(tmp_path, table=mixed_table(900)[["x", "y", "ring"]].sort_values(["ring", "x"]))
    assert "channel" not in command("inspect", "table.csv", "--target", "ring").out


def test_from_init_to_predictions_for_a_raw_log(command, no_report):
    motor_log().to_csv("log.csv", index=False)
    assert "channel" in command("inspect", "log.csv").out
    assert command("init", "log.csv", "--target", "state", "--window", 32).status == 0
    document = tomllib.loads(Path("experiments.toml").read_text())
    experiment = document["experiments"]["log"]
    assert experiment["data"]["windows"] == {"length": 32, "hop": 32, "recording": "recording", "time": "ms"}
    assert experiment["data"]["scaling"] == {"x": 1, "y": 100}
    experiment |= {"models": {"linear": {}}, "splitter": "holdout"}
    evoframe.run(document, out="out", workers=1)

    new, path = motor_log(6, 70, seed=1), "out/models/log/linear.json"
    new.drop(columns="state").to_csv("new.csv", index=False)
    written = pd.read_csv(io.StringIO(command("predict", path, "new.csv", "--keep", "recording").out))
    predicted = (model := evoframe.load(path)).predict(new)
    assert predicted.index[:4].tolist() == [31, 63, 101, 133] == (written.line[:4] - 2).tolist()
    assert written.prediction.tolist() == predicted.prediction.tolist() == new.state[predicted.index].tolist()
    assert written.recording.tolist() == new.recording[predicted.index].tolist()
    with pytest.warns(UserWarning, match='no column "recording"'):
        assert len(model.predict(new[["x", "y"]])) == 420 // 32
    with pytest.raises(evoframe.UsageError, match="20 apart, but in training they were 10 apart"):
        model.predict(new.assign(ms=2 * new.ms))
    assert "cannot compute the features" in command("export", path, "--out", "m.onnx").err


@pytest.mark.parametrize("has_signal", [True, False])
def test_a_few_recordings_can_show_that_a_model_beats_guessing(has_signal, tmp_path):
    log = motor_log(24, 64)
    log = log.assign(recording=np.arange(len(log)) // (6 * 64), ms=np.arange(len(log)))
    if not has_signal:
        log[["x", "y"]] = np.random.default_rng(0).normal(0, 100, (len(log), 2)).round()
    data = write_table(tmp_path, "state", log.drop(columns="load")) | {"windows": {"length": 32}}
    result = run_one(data, {"linear": {}}, workers=1, features="sums", metrics=["accuracy"])
    assert result["models"]["linear"]["verdict"]["beats_majority"] == has_signal


def test_a_quantity_is_learnt_from_windows(tmp_path):
    data = write_table(tmp_path, "load", motor_log(36).query("state != 'still'")) | {"windows": {"length": 50}}
    assert run_one(data, {"linear": {}}, workers=1, features="sums")["models"]["linear"]["test"]["r2"]["mean"] > 0.6

"""The signals and statistics mean what they say, and plugins can offer their own."""

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import Channel, Delay, Magnitude, Smooth, Statistic
from evoframe.errors import PluginError
from evoframe.pipeline.log_loader import offered
from evoframe.preparation.logs.statistics import computed
from evoframe.search.teacher.blends import blending
from evoframe.tables.table import Column
from evoframe_plugins.features import Bands, Changes
from tests.logs.made_up_logs import motor_log, windows_in
from tests.samples import write_table

A, B = Channel(column="a"), Channel(column="b")
PLUGIN = """
import evoframe

class Tops(evoframe.Feature):
    name = "tops"

    def offer(self, channels, length):
        return {f"top of {channel.column}": evoframe.Statistic(of=channel, reduce="max") for channel in channels}

@evoframe.hookimpl
def evoframe_features():
    return [Tops]
"""


@pytest.mark.parametrize(
    ("statistic", "expected"),
    [
        (Statistic(of=A), 13),
        (Statistic(of=A, part=(8, 16)), 6),
        (Statistic(of=A, other=B, reduce="min"), -4),
        (Statistic(of=A, other=Delay(of=A, lag=2), take="distance"), 0 + 1 + 8 + 7),
        (Statistic(of=A, other=B, take="above"), 2),
        (Statistic(of=A, other=B, take="agreement"), 1 - 1 + 0 + 1),
        (Statistic(of=Magnitude(of=A, other=B), reduce="max"), 10 + 2),
        (Statistic(of=Smooth(of=A, bits=1)), 4 + 3 - 1 + 4),
        (Statistic(of=A, log=True), 3 * 1024 + 768),
    ],
)
def test_a_statistic_by_hand(statistic, expected):
    channels = {"a": np.int32([[4], [3], [-4], [10]]), "b": np.int32([[4], [-1], [0], [5]])}
    assert computed([statistic], channels)[0].tolist() == [expected]


def test_a_tone_is_loudest_in_the_band_that_names_it():
    bands = Bands(octaves=0).offer([A], 256)
    cycles = np.array([float(name.split()[-1]) for name in bands])
    tones = (2000 + 500 * np.sin(2 * np.pi * np.outer(np.arange(256), cycles))).astype(np.int32)
    loudest = np.argmax(computed(list(bands.values()), {"a": tones}), axis=1)
    assert np.abs(loudest - np.arange(32)).max() <= 1


def test_a_saved_model_needs_no_plugin(tmp_path):
    (plugin := tmp_path / "tops.py").write_text(PLUGIN)
    data = write_table(tmp_path, "state", log := motor_log()) | {"windows": {"length": 32}}
    experiment = {"data": data, "features": ["tops", "changes"], "splitter": "holdout", "models": {"linear": {}}}
    evoframe.run({"plugins": [str(plugin)], "experiments": {"a": experiment}}, out=tmp_path / "out", workers=1)
    plugin.unlink()
    model = evoframe.load(tmp_path / "out/models/a/linear.json")
    assert "top of y" in model.formula()
    assert model.predict(log).prediction.tolist() == log.state[::100].repeat(3).tolist()


def test_a_feature_of_an_unknown_channel_is_the_plugins_fault():
    class Stray(Changes):
        def offer(self, channels, length):
            return {"stray": Statistic(of=B)}

    with pytest.raises(PluginError, match="Statistics of the given channels"):
        offered([Stray()], [A], 32)


def test_contrasts_by_hand():
    log = pd.DataFrame({"a": [3, -1, 4, 1, 1, 1], "b": [1, 2, 4, -2, -3, 1], "state": [*"uuuvvv"]})
    found = {column.name: column.values.tolist() for column in windows_in(log, 3, channels=["a", "b"]).inputs}
    assert [found[f"a {words} b"] for words in ("has the sign of", "exceeds", "most over", "least over")] == [
        [1, -1],
        [1, 2],
        [2, 4],
        [-3, 0],
    ]
    assert found["a apart from b"] == [2560, 3072]  # sums of 5 and 7


def test_blended_rows_keep_alike_features_alike_and_fill_the_space_between_classes():
    rng, places = np.random.default_rng(0), np.arange(40)
    real = np.where(places < 20, 0, 100) + rng.normal(size=40)
    neighbours = (places[:, None] + [1, 2]) % 20 + places[:, None] // 20 * 20
    blended = blending(rng.choice(40, 2000), neighbours, rng)
    one, twin = (blended(Column(name, "numeric", real)).values for name in "ab")
    assert 0 < np.abs(one - twin).max() < 10
    assert np.mean((one > 20) & (one < 80)) > 0.1
    assert real.min() <= one.min() <= one.max() <= real.max()

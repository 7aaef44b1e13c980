"""Models of logs with random features, and samples that try their extremes."""

import numpy as np
import pandas as pd

from evoframe import Band, Channel, Delay, Difference, Impute, Magnitude, Smooth, Statistic, TrainedModel
from evoframe.networks import Network
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.logs.windows import Sensor, Windows
from evoframe.preparation.steps import Curve
from evoframe.preparation.target import Target
from evoframe.tables.table import Column, Table


def _size(rng, most):
    return int(np.exp(rng.uniform(0, np.log(most + 1))))


def _some(rng, choices):
    """A few of them, and never none."""
    return [choice for choice in choices if rng.random() < 0.55] or [choices[rng.integers(len(choices))]]


def _features(rng, channels, count):
    signals = [Channel(column=name) for name in channels]

    def pick(choices):
        return choices[rng.integers(len(choices))]

    def source():
        return pick(signals[: len(channels) + 4])

    makers = [
        lambda: Delay(of=source(), lag=_size(rng, 40)),
        lambda: Smooth(of=source(), bits=_size(rng, 14)),
        lambda: Band(of=source(), pitch=int(rng.integers(1, 256)), bits=_size(rng, 8)),
        lambda: Difference(of=source(), other=source()),
        lambda: Magnitude(of=source(), other=source()),
    ]
    makers, takes = _some(rng, makers), _some(rng, ["difference", "distance", "above", "agreement"])
    for _ in range(2 * count * (rng.random() < 0.9)):
        signals.append(pick(makers)())
    reduces, logs = _some(rng, ["sum", "max", "min"]), _some(rng, [False, True])
    parts = [(0, 16), *(np.sort(rng.choice(17, 2, replace=False)).tolist() for _ in range(3 * (rng.random() < 0.5)))]
    return {
        f"f{number}": Statistic(
            of=pick(signals),
            other=pick([None, *signals]),
            take=pick(takes),
            reduce=pick(reduces),
            part=pick(parts),
            log=pick(logs),
        )
        for number in range(count)
    }


def stream_model(seed, features=None, windows=12):
    """A linear classifier that reads all its features, and a log with so many windows."""
    rng = np.random.default_rng(seed)
    length, is_wide = 1 + _size(rng, 300), rng.random() < 0.2
    hop = int(rng.choice([length, length, -(-length // 2), -(-length // 3), length + 5]))
    rows, most = length + hop * (windows - 1), 2 ** (30 if is_wide else 15)
    loudness = 2 ** np.repeat(rng.uniform(-12, 1, rows // hop + 1), hop)[:rows]
    values = (rng.normal(size=(_size(rng, 12), rows)) * loudness * most).round().clip(-most, most - 1)
    log = pd.DataFrame(values.T).add_prefix("c")
    sensors = {name: Sensor(shift=int(rng.integers(16)), centre=-7) if is_wide else Sensor() for name in log}
    offered = _features(rng, list(log), features or _size(rng, 60))
    cutting = Windows(length=length, hop=hop, channels=sensors, features=offered)
    table, _ = cutting.table(table_of(log), offered)
    inputs = []
    for column in table.columns:
        middle, reach = np.median(column.values), 1 + column.values.std()
        line = Curve(x=(middle - reach, middle + reach), y=(-1, 1))
        inputs.append(Input(name=column.name, column=column.name, source=Impute(value=middle), transforms=(line,)))
    preparation = Preparation(columns=dict.fromkeys(offered, "numeric"), inputs=tuple(inputs), windows=cutting)
    weights = rng.uniform(0.5, 1, (3, len(inputs))) * rng.choice([-1, 1], (3, len(inputs))) * (rng.random() < 0.97)
    target = Target(task="classification", names=("y",), classes=("a", "b", "c"))
    return TrainedModel(preparation, Network.linear(weights, np.zeros(3), "softmax"), target), log


def table_of(log):
    return Table("log", tuple(Column(name, "numeric", log[name].to_numpy()) for name in log), np.arange(len(log)))

"""Models with random weights that use every step and every kind of network, and rows to try them on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evoframe import Affine, Curve, Impute, IsMissing, Log1p, Lookup, Matrix, SoftClip, TrainedModel
from evoframe.networks import Codebook, Ensemble, Lattice, Network, RadialLayer, RbfNetwork, Topology
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.target import Target
from evoframe.tables.options import ReadOptions
from tests.networks.reference import BENT, HIDDEN

_STEPS = [
    ("x", Impute(value=0.5), Affine(centre=1, scale=0.5, offset=-0.2), SoftClip(limit=4)),
    ("x", Impute(value=0.5), Curve(x=(-1, 0, 2.5), y=(0, 0.7, 1))),
    ("x", Impute(value=0.5), Curve(x=(3,), y=(0.25,))),
    ("x", IsMissing()),
    ("mass", Impute(value=20), Log1p(), Affine(scale=0.1)),
    ("when", Impute(value=19_000), Affine(centre=19_000, scale=0.01), SoftClip(limit=3)),
    ("when", IsMissing()),
    ("region", Lookup(values={"NA": 1})),
    ("region", Lookup(values={"EU": 1})),
    ("region", Lookup(values={"EU": 0, "Süd": 2, "3": -1}, default=0.4), Affine(scale=0.5)),
    ("region", Lookup(values={}, default=0.1)),
    ("region", IsMissing()),
]
PREPARATION = Preparation(
    columns={"x": "numeric", "mass": "numeric", "when": "date", "region": "nominal"},
    inputs=[
        Input(name=f"{column} {place}", column=column, source=source, transforms=steps)
        for place, (column, source, *steps) in enumerate(_STEPS)
    ],
)
INPUTS = len(_STEPS)
CLASSES = Target(task="classification", names=("kind",), classes=("no", "yes", "007"))
COSTS = Target(**dict(CLASSES) | {"costs": ((0, 1, 1), (6, 0, 2), (1, 3, 0))})
TWO_CLASSES = Target(task="classification", names=("kind",), classes=("no", "yes"))
QUANTITIES = Target(task="regression", names=("a", "b"), scales=(Affine(centre=1e3, scale=0.1), Affine(offset=2)))
CLUSTERS = Target(task="clustering", names=())


def graph(inputs, outputs, output, hidden=7, density=0.4, seed=0):
    """With shortcuts, mixed activations and, as a rule, dead units."""
    rng = np.random.default_rng(seed)
    mask = np.tri(hidden + outputs, inputs + hidden, inputs - 1, dtype=bool)
    mask &= rng.random(mask.shape) < density
    topology = Topology(mask, tuple(rng.choice(["tanh", "sigmoid", "relu"], hidden)), output)
    return Network(topology, rng.normal(size=topology.connections))


def of_every_activation():
    """Each unit reads the inputs and the unit before it."""
    mask = np.hstack([np.ones((len(HIDDEN) + 2, INPUTS), bool), np.eye(len(HIDDEN) + 2, len(HIDDEN), -1, dtype=bool)])
    mask[-2:, INPUTS:] = True
    topology = Topology(mask, tuple(HIDDEN), "linear", (BENT,))
    return Network(topology, np.random.default_rng(0).normal(0, 0.4, topology.connections))


def reading_only(*inputs):
    weights = np.zeros((3, INPUTS))
    weights[:, inputs] = [[1], [-1], [0.3]]
    return Network.linear(weights, np.array([0, 0.5, 0.1]), "softmax")


def _models():
    rng = np.random.default_rng(0)

    def model(network, target, **changes):
        return TrainedModel(PREPARATION.model_copy(update=changes), network, target)

    weights = rng.normal(size=(INPUTS, 4)) * (rng.random((INPUTS, 4)) < 0.4) * [1, 1, 1, 0]
    matrix = Matrix(names=tuple("pqrs"), weights=weights.tolist(), offsets=(0.1, 0, -1, 2))
    members = [graph(INPUTS, 3, output, 3 + n, seed=n) for n, output in enumerate(["softmax", "sigmoid", "softmax"])]
    radial = RadialLayer(rng.normal(size=(5, INPUTS)) / 2, rng.uniform(1, 2, 5))
    grid = Codebook(rng.normal(size=(6, INPUTS)) / 3, np.array([0, 0, 1, 2, 1, 2]), Lattice((2, 3), "hexagonal"))
    logistic = [graph(INPUTS, 1, "logistic", hidden, 0.6, seed) for hidden, seed in ((4, 1), (0, 2))]
    return {
        "graph": model(graph(INPUTS, 3, "softmax", density=0.7), CLASSES),
        "sparse": model(graph(INPUTS, 3, "softmax", hidden=12, density=0.15, seed=3), CLASSES),
        "sigmoid": model(graph(INPUTS, 3, "sigmoid"), CLASSES),
        "costs": model(graph(INPUTS, 3, "softmax", density=0.7), COSTS),
        "threshold": model(graph(INPUTS, 2, "softmax", density=0.7), TWO_CLASSES.with_threshold(0.3, "yes")),
        "regression": model(graph(INPUTS, 2, "linear", density=0.7), QUANTITIES),
        "activations": model(of_every_activation(), QUANTITIES),
        "constant": model(reading_only(), CLASSES),
        "constant_after_matrix": model(graph(4, 2, "linear", density=0), QUANTITIES, matrix=matrix),
        "only_gaps": model(reading_only(3, 11), CLASSES),
        "own_gaps": replace(model(reading_only(0, 3, 11), CLASSES), reading=ReadOptions(missing=[-999, "unknown"])),
        "matrix": model(graph(4, 3, "softmax", density=0.8), CLASSES, matrix=matrix),
        "ensemble": model(Ensemble(tuple(members)), CLASSES),
        "logistic": model(logistic[0], TWO_CLASSES),
        "logistic_ensemble": model(Ensemble(tuple(logistic)), TWO_CLASSES),
        "mixed_ensemble": model(Ensemble((logistic[0], graph(INPUTS, 2, "softmax"))), TWO_CLASSES),
        "logistic_rbf": model(RbfNetwork(radial, Network.linear([[9, -9, 9, -9, 9]], [0], "logistic")), TWO_CLASSES),
        "rbf": model(RbfNetwork(radial, graph(5, 2, "linear", hidden=0, density=1)), QUANTITIES),
        "map": model(grid, CLUSTERS.model_copy(update={"unit_labels": tuple("abcabb")})),
        "kmeans": model(Codebook(rng.normal(size=(3, 4)), np.arange(3)), CLUSTERS, matrix=matrix),
    }


MODELS = _models()


def new_rows(count=120):
    """Gaps, unseen categories, dates and far values among ordinary ones."""
    rng = np.random.default_rng(1)

    def numbers():
        odd = rng.choice([np.nan, -999, 0, 2.5, 1e6, -1e12, 1e300], count)
        return np.where(rng.random(count) < 0.4, odd, rng.normal(0, 2, count))

    moments = pd.Series(pd.Timestamp("2022-01-08") + pd.to_timedelta(rng.integers(-9000, 9000, count), unit="h"))
    moments[0] = pd.Timestamp("1815-06-18")
    return pd.DataFrame(
        {
            "region": rng.choice(np.array(["EU", "NA", "Süd", "3", "Mars", "?", "unknown", "", None]), count),
            "when": moments.where(rng.random(count) > 0.1),
            "mass": numbers(),
            "x": numbers(),
        }
    )


def with_texts(texts):
    """A model with these as its columns' names, their levels and its classes; and a row for each level."""
    lookup = Lookup(values={text: place / len(texts) for place, text in enumerate(texts, 1)})
    inputs = [Input(name=text, column=text, source=lookup) for text in texts]
    preparation = Preparation(columns=dict.fromkeys(texts, "nominal"), inputs=inputs)
    network = Network.linear(np.eye(len(texts)) * 9, np.zeros(len(texts)), "softmax")
    rows = pd.DataFrame({text: np.roll(texts, place) for place, text in enumerate(texts)})
    return TrainedModel(preparation, network, Target(task="classification", names=("y",), classes=texts)), rows

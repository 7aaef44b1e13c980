"""`check_component` passes every bundled component, and catches broken ones."""

import random
import threading
import time
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from pydantic import PrivateAttr, ValidationError

import evoframe
from evoframe.contracts import check_component
from evoframe.registry import KINDS, Registry
from evoframe_plugins.crossovers import Uniform
from tests.plugins.choices import OPTIONS, write_sample

REGISTRY = Registry()
BUNDLED = [
    pytest.param(kind, component, id=f"{kind}-{name}")
    for kind in KINDS
    for name, component in REGISTRY.components(kind).items()
    if component.__module__.startswith("evoframe_plugins.")
]


@pytest.mark.parametrize(("kind", "component"), BUNDLED)
def test_bundled_component_keeps_its_contract(kind, component, tmp_path):
    samples = [write_sample(tmp_path, component.name)] if kind == "reader" else []
    check_component(component, *samples, **OPTIONS.get((kind, component.name), {}))


def broken(base, **members):
    return type("Broken", (base,), {"name": "broken", "__module__": __name__, **members})


def drop_one(self, genome, rng):
    connections = genome.connections.copy()
    connections.flat[rng.choice(np.flatnonzero(connections))] = False
    return genome.replace(connections=connections)


def rate_from(draw):
    return lambda self, genome, rng: genome.replace(learning_rate=0.01 + draw())


def every_other_row(self, facts, rng):
    even, odd = np.arange(0, facts.size, 2), np.arange(1, facts.size, 2)
    return [evoframe.Fold(even, even, odd)]


def refuse(self, *_):
    raise evoframe.UsageError("not this one")


def telling(tell):
    return broken(evoframe.Strategy, ask=lambda self, search, rng: search.draw(search.population), tell=tell)


class Shares:
    """Knows only the classes that it has seen."""

    def __init__(self, labels):
        self.counts = np.unique(labels, return_counts=True)[1]

    def predict(self, inputs):
        return np.tile(self.counts, (len(inputs), 1))


BROKEN = {
    "a genome with no connection": broken(evoframe.Mutation, mutate=drop_one),
    "read-only": broken(evoframe.Mutation, mutate=lambda self, genome, rng: genome.connections.fill(False)),
    "global random generator": broken(evoframe.Mutation, mutate=rate_from(np.random.random)),
    "draws from a global": broken(evoframe.Mutation, mutate=rate_from(random.random)),
    "two results": broken(evoframe.Mutation, mutate=rate_from(lambda: np.random.default_rng().random())),
    "needs the method mutate": broken(evoframe.Mutation, mutation=drop_one),
    "its own copy": broken(evoframe.Mutation, mutate=drop_one, _lock=PrivateAttr(default_factory=threading.Lock)),
    "must return a Genome": broken(evoframe.Crossover, cross=lambda self, a, b, rng: a.connections & b.connections),
    "an activation that the space lacks": broken(
        evoframe.Initializer, create=lambda self, space, rng: space.empty().replace(activations=["relu"] * space.hidden)
    ),
    "worse half": broken(evoframe.Selection, select=lambda self, costs, count, rng: np.full(count, costs.argmax())),
    "negative costs": broken(
        evoframe.Selection,
        select=lambda self, costs, count, rng: rng.choice(len(costs), count, p=1 / costs / sum(1 / costs)),
    ),
    "a single judging row": broken(
        evoframe.Selection,
        choose=lambda self, candidates, count, rng: (
            [np.argmin([c.row_errors[:2] @ [1, 1] for c in candidates])] * count
        ),
    ),
    "`select` or `choose`": broken(evoframe.Selection),
    "`keep` takes the candidates": telling(lambda self, search, told: search.keep(c.genome for c in told)),
    "`record` takes numbers": telling(lambda self, search, told: search.record(errors=[c.error for c in told])),
    "the same seed gave": telling(lambda self, search, told: search.record(clock=time.perf_counter())),
    "only the worst": broken(
        evoframe.Survival, survive=lambda self, parents, children, count: sorted(children)[-count:]
    ),
    "no children": broken(evoframe.Survival, survive=lambda self, parents, children, count: sorted(children)[:count]),
    "the higher cost": broken(evoframe.Fitness, error=lambda self, trainings: 1 - trainings[0].training_error),
    "no validation rows": broken(evoframe.Fitness, error=lambda self, trainings: trainings[0].validation_error),
    "a column of gaps only": broken(
        evoframe.Encoder, encode=lambda self, column: {"": evoframe.Lookup(values={column.levels[0]: 1})}
    ),
    "a constant column": broken(
        evoframe.Normalizer, normalize=lambda self, values: {"": [evoframe.Affine(scale=1 / float(values.std()))]}
    ),
    "give NaN or infinity": broken(
        evoframe.Normalizer, normalize=lambda self, values: {"": [evoframe.Affine(scale=1e300)] * 2}
    ),
    "refuses every case": broken(evoframe.Normalizer, normalize=refuse),
    "must return a Matrix": broken(evoframe.Reducer, reduce=lambda self, rows, rng: rows.inputs[:, :2]),
    "parts rows": broken(evoframe.Splitter, split=every_other_row),
    "neither search nor train": broken(
        evoframe.Splitter, split=lambda self, facts, rng: [evoframe.Fold(*[np.arange(facts.size)] * 3)]
    ),
    "lack a class": broken(
        evoframe.Model, tasks=("classification",), fit=lambda self, design, train, context: Shares(train.labels)
    ),
    "`higher_is_better` is True": broken(
        evoframe.Metric, tasks=("regression",), score=lambda self, o: float(np.abs(o.actual - o.predicted).max())
    ),
    "predictions in regression": broken(evoframe.Metric, score=lambda self, outcome: outcome.probabilities.max()),
    "an ensemble": broken(
        evoframe.Exporter, export=lambda self, model, name: evoframe.Export({name: model.network.weights.tobytes()})
    ),
    "was asked for": broken(evoframe.Exporter, export=lambda self, model, name: evoframe.Export({"other": b""})),
}


@pytest.mark.parametrize("complaint", BROKEN)
def test_broken_component_is_caught(complaint):
    with pytest.raises(AssertionError) as caught:
        check_component(BROKEN[complaint])
    assert complaint in str(caught.value)


def test_failure_names_the_line_and_keeps_the_traceback():
    with pytest.raises(
        AssertionError, match=rf"test_contracts.py, line {drop_one.__code__.co_firstlineno + 2}:"
    ) as caught:
        check_component(BROKEN["a genome with no connection"])
    assert isinstance(caught.value.__cause__, ValueError)


def test_reader_must_refuse_a_damaged_file_in_words(tmp_path):
    (sample := tmp_path / "rows.json").write_text('[{"x": 1, "y": 2}, {"x": 3, "y": 4}]')
    reader = broken(evoframe.Reader, read=lambda self, path, options: evoframe.Sheet(pd.read_json(path)))
    with pytest.raises(AssertionError, match="an empty file"):
        check_component(reader, sample)
    with pytest.raises(AssertionError, match="no such file"):
        check_component(reader, tmp_path / "absent.json")
    with pytest.raises(TypeError, match="sample files"):
        check_component(reader)


def test_unusual_but_sound_components_pass():
    class Annealed(evoframe.Mutation):
        name = "annealed"
        _calls: int = 0

        def mutate(self, genome, rng):
            self._calls += 1
            return genome.replace(learning_rate=1 / self._calls)

    class Alternate(evoframe.Splitter):
        name = "alternate"
        duplicates: Literal["apart"] = "apart"
        split = every_other_row

    check_component(Annealed)
    check_component(Alternate)
    check_component(broken(evoframe.Selection, select=lambda self, costs, n, rng: rng.integers(len(costs), size=n)))


def test_options_are_validated():
    with pytest.raises(ValidationError, match='Did you mean "rate"'):
        check_component(Uniform, rat=1)


def test_an_instance_is_not_a_component():
    with pytest.raises(AssertionError, match="a subclass of a kind"):
        check_component(Uniform())

"""A component of any kind that raises or returns nonsense is named with its file and line."""

import textwrap
import warnings
from pathlib import Path

import pytest

import evoframe
from evoframe.registry import KINDS
from tests.plugins.choices import experiment_with

# For each method, what a class needs besides, and results that its kind does not allow.
GENOMES = ["None", "np.zeros((2, 2), bool)"]
HALVES = "def split(self, facts, rng): return [Fold(*np.array_split(np.arange(facts.size), 3))]"
NONSENSE = {
    ("reader", "read(self, path, options)", ""): ["None", "pd.DataFrame()"],
    ("encoder", "encode(self, column)", ""): ["None", "{'': np.zeros(3)}"],
    ("normalizer", "normalize(self, values)", ""): ["values", "{}", "{'': [abs]}", "{'': Log1p()}"],
    ("reducer", "reduce(self, rows, rng)", ""): ["rows.inputs", "Matrix(names=['a'], weights=[[1]], offsets=[0])"],
    ("splitter", "split(self, facts, rng)", ""): [
        "None",
        "[]",
        "[Fold([0, 1], [0, 1], [10**9])]",
        "[Fold([0, 1], [0, 1], [-1])]",
        "[Fold([0.5], [1.5], [2.5])]",
        "[Fold([0, 1], [0, 3], [1, 2])]",
        "[Fold([0, 3], [0, 1], [1, 2])]",
    ],
    ("splitter", "inner(self, facts, count, rng)", HALVES): ["None", "[([0], [10**9])]", "[([], [0])]", "[([0], [0])]"],
    ("model", "design(self, search, context)", "def fit(self, *_): ..."): ["{'rows': search}"],
    ("model", "fit(self, design, train, context)", ""): [
        "None",
        "Predicts(lambda x: None)",
        "Predicts(lambda x: [[1], [1, 2]])",
        "Predicts(lambda x: np.full((len(x), 2), np.nan))",
        "Predicts(lambda x: -np.ones((len(x), 2)))",
        "Network.linear(np.ones((3, len(train.names))), np.ones(3), 'softmax')",
    ],
    ("initializer", "create(self, space, rng)", ""): [
        *GENOMES,
        "Space(1, 0, 2, 'softmax', ('tanh',), (0,), (False,), 0.1, 0).empty()",
    ],
    ("selection", "select(self, costs, count, rng)", ""): ["None", "[0]", "[10**9] * count", "[-1] * count", "costs"],
    ("crossover", "cross(self, a, b, rng)", ""): [*GENOMES, "a, b"],
    ("mutation", "mutate(self, genome, rng)", ""): GENOMES,
    ("survival", "survive(self, parents, children, count)", ""): ["None", "[]", "[0]", "parents + children"],
    ("survival", "standing(self, population)", "def survive(self, p, c, n): return p"): [
        "None",
        "['a'] * len(population)",
        "[[1], [1, 2]]",
    ],
    ("fitness", "error(self, trainings)", ""): ["None", "'low'", "np.ones(2)"],
    ("fitness", "cost(self, error, connections)", "def error(self, trainings): return 1"): ["None"],
    ("metric", "score(self, outcome)", ""): ["'good'", "outcome.actual", "{'overall': 'good'}", "{'a': outcome}"],
    ("metric", "combine(self, details)", "def score(self, outcome): return {}"): ["1"],
    ("metric", "decision_costs(self, classes)", "def score(self, outcome): return 1"): ["1", "np.ones((5, 5))"],
}
# Things that would make a kernel read or write outside its arrays, if they reached one.
UNSAFE = {
    ("mutation", "mutate(self, genome, rng)"): [
        "genome.replace(connections=np.ones_like(genome.connections))",
        "genome.replace(connections=genome.connections[:-1])",
        "genome.replace(connections=genome.connections * 10**6)",
        "genome.replace(activations=['step'] * genome.space.hidden)",
        "genome.replace(learning_rate=np.nan)",
        "genome.replace(strengths=np.ones(3))",
        "genome.connections.fill(True)",
    ],
    ("model", "fit(self, design, train, context)"): [
        "context.trainer(train).train([Job(Topology.layered([500, 2], 'tanh', 'softmax'), Backprop())])",
        "context.trainer(train, [([0, 10**9], [])])",
        "context.trainer(train.replace(targets=train.targets[:3]))",
        "context.trainer(train.replace(inputs=train.inputs * np.nan))",
        "Backprop(batch_size=0)",
        "Network(Topology.layered([3, 2], 'tanh', 'softmax'), np.ones(2))",
        "Codebook(np.ones((2, 500)), [0, 1]).predict(train.inputs)",
        "Codebook(np.ones((2, 3)), [0, 1], Lattice((9, 9), 'hexagonal'))",
        "RadialLayer(np.ones((9, 3)), np.ones(2))",
        "context.record_curve(np.ones((2, 2)), None, 1)",
        "context.record_generation(1)",
        "context.offer(None, 1)",
    ],
    ("splitter", "split(self, facts, rng)"): ["rng.shuffle(facts.labels)"],
    ("normalizer", "normalize(self, values)"): ["{'': [Affine(scale=np.inf)]}"],
    ("reader", "read(self, path, options)"): ["Sheet([[1, 2]])", "Sheet(pd.read_csv(path), lines=[1])"],
}


def source(kind, *members):
    return "\n".join(
        [
            "class Predicts:\n    def __init__(self, predict): self.predict = predict",
            f"class Mine({KINDS[kind].base.__name__}):\n    name = 'mine'",
            *(textwrap.indent(member, "    ") for member in members),
            f"@hookimpl\ndef {KINDS[kind].hook}(): return [Mine]",
        ]
    )


def failure_of(kind, **data):
    document = {"plugins": ["mine.py"], "experiments": {"one": experiment_with(kind, "mine", "table.csv", **data)}}
    try:
        with warnings.catch_warnings(action="ignore"):
            return evoframe.run(document, workers=1).failures["one"]
    except evoframe.UsageError as error:  # found before any training
        return str(error)


@pytest.mark.parametrize(("kind", "method", "besides"), NONSENSE)
def test_a_method_that_raises_is_named(kind, method, besides, plugin):
    place = plugin(source(kind, besides, f"def {method}:\n    return np.ones(2) + np.ones(3)  # here"))
    assert f'{place} Mine.{method.partition("(")[0]} ("mine") raised ValueError: operands' in failure_of(kind)


@pytest.mark.parametrize(
    ("kind", "method", "besides", "result"), [(*key, result) for key, results in NONSENSE.items() for result in results]
)
def test_a_method_that_returns_nonsense_is_named(kind, method, besides, result, plugin):
    place = plugin(source(kind, besides, f"def {method}:  # here\n    return {result}"))
    assert f'{place} Mine.{method.partition("(")[0]} ("mine") must return' in failure_of(kind)


@pytest.mark.parametrize(("kind", "method", "call"), [(*key, call) for key, calls in UNSAFE.items() for call in calls])
def test_what_is_unsafe_is_refused_at_the_line_that_makes_it(kind, method, call, plugin):
    place = plugin(source(kind, f"def {method}:\n    return {call}  # here"))
    assert f'{place} Mine.{method.partition("(")[0]} ("mine") raised' in failure_of(kind)


@pytest.mark.parametrize(
    ("member", "words"),
    [
        ("def mutate(self, genome):  # here\n    return genome", "takes 2 positional arguments"),
        ("def mutate(self, genome, rng):\n    sys.exit(3)  # here", "SystemExit: 3"),
        ("calls: int = 0\ndef mutate(self, genome, rng):\n    self.calls += 1  # here", "starts with `_`"),
    ],
)
def test_common_slips_are_explained(member, words, plugin):
    place = plugin(source("mutation", member))
    assert place in (failure := failure_of("mutation"))
    assert words in failure


def test_a_network_of_the_wrong_width_is_blamed_on_its_model(plugin):
    fit = "def fit(self, design, train, context): return Network.linear(np.ones((2, 99)), np.ones(2), 'softmax')"
    place = plugin(source("model", fit).replace("(Model):", "(Model):  # here"))
    assert f'{place} Network.predict ("mine") raised ValueError: inputs must' in failure_of("model")


def test_an_encoder_that_leaves_no_input_is_named(plugin):
    place = plugin(source("encoder", "def encode(self, column): return {}  # here"))
    Path("table.csv").write_text("colour,ring\n" + "red,yes\nblue,no\nred,no\n" * 8)
    assert f'{place} Mine.encode ("mine") must return a Lookup' in failure_of("encoder")


def test_a_codebook_is_no_regressor(plugin):
    place = plugin(source("model", "def fit(self, _, train, context): return Codebook(train.inputs[:1], [0])  # here"))
    assert f'{place} Mine.fit ("mine") must return a predictor for regression' in failure_of("model", target="x")


@pytest.mark.parametrize("result", ["np.nan", "np.inf", "-1e308"])
def test_extreme_fitnesses_are_only_costs(result, plugin):
    plugin(source("fitness", f"def error(self, trainings): return {result}"))
    document = {"plugins": ["mine.py"], "experiments": {"one": experiment_with("fitness", "mine", "table.csv")}}
    assert not evoframe.run(document, workers=1).failures


def test_the_other_experiments_finish_and_nothing_shows_a_traceback(plugin, command):
    place = plugin(source("model", "def fit(self, design, train, context):\n    return 1 / 0  # here"))
    Path("two.toml").write_text("""
        plugins = ["mine.py"]
        defaults = { data = { path = "table.csv", target = "ring" }, splitter = "holdout", final = false }
        experiments.bad.models.mine = {}
        experiments.good.models.majority = {}
    """)
    result = command("run", "two.toml", "--workers", 1)
    assert result.status == 1
    assert place in result.err
    assert "Traceback" not in result.err
    assert "good,majority" in Path("runs/two/scores.csv").read_text()


@pytest.mark.parametrize(
    "body", [":\n    return 1 / 0  # here", ":  # here\n    return b''", ":  # here\n    return Export({name: 'text'})"]
)
def test_a_faulty_exporter_is_named_and_writes_nothing(body, plugin, command):
    place = plugin(source("exporter", f"def export(self, model, name){body}"))
    model = Path(__file__).parents[1] / "models/format_1/graph.json"
    result = command("export", model, "--out", "model.mine", "--plugin", "mine.py")
    assert result.status == 1
    assert result.err.startswith(f'{place} Mine.export ("mine")')
    assert not Path("model.mine").exists()

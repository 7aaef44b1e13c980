"""Plugin files and entry points load, and a malformed plugin is refused with its place and the remedy."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

import evoframe
from evoframe.registry import PluginFile, Registry
from tests.docs.pages import ROOT, blocks_of
from tests.plugins.choices import experiment_with

SAME = "class Same(Mutation):\n    name = 'same'\n    def mutate(self, genome, rng): return genome\n"
MARKED = SAME.replace("(Mutation):", "(Mutation):  # here")
HOOK = "@hookimpl\ndef evoframe_mutations(): return [Same]\n"
OBSERVER = "@hookimpl{}  # here\ndef evoframe_stage_started({}): pass"
METRIC = """
class Mine(Metric):  # here
    name = 'mine'
    {}
    def score(self, outcome): return 1
@hookimpl
def evoframe_metrics(): return [Mine]
"""
READER = METRIC.replace("Metric", "Reader").replace("score", "read").replace("metrics", "readers")

MALFORMED = {
    "not valid Python": "def (:  # here",
    "No module named 'absent'": "import absent  # here",
    "raised SystemExit": "sys.exit(0)  # here",
    'Did you mean "evoframe_mutations"': "@hookimpl  # here\ndef evoframe_mutation(): return []",
    "needs the decorator": "def evoframe_mutations(): return []  # here",
    "no hook offers Same": MARKED,
    "with no default values": OBSERVER.format("", "event=None"),
    "write evoframe_stage_started(event)": OBSERVER.format("", "stage"),
    "(event), with": OBSERVER.format("", "*, event"),
    "cannot be a wrapper": OBSERVER.format("(wrapper=True)", "event"),
    "raised ZeroDivisionError": "@hookimpl\ndef evoframe_mutations():\n    1 / 0  # here",
    "must return a list": SAME + "@hookimpl  # here\ndef evoframe_mutations(): return Same",
    "subclasses of evoframe.Mutation": SAME + "@hookimpl  # here\ndef evoframe_mutations(): return [Same()]",
    "subclasses of evoframe.Crossover": SAME + "@hookimpl  # here\ndef evoframe_crossovers(): return [Same]",
    "has `name` as an option": MARKED.replace("name =", "name: str =") + HOOK,
    "needs a line `name": MARKED.replace("name = 'same'", "") + HOOK,
    "needs the method mutate": MARKED.replace("mutate", "change") + HOOK,
    "as a plain method": MARKED.replace("    def", "    @staticmethod\n    def") + HOOK,
    "grid, which is reserved": MARKED + "    grid: int = 1\n" + HOOK,
    "require a type annotation": MARKED + "    rate = 0.5\n" + HOOK,
    "has `higher_is_better` as an option": METRIC.format("higher_is_better: bool = False"),
    "has `tasks = 'regression'`": METRIC.format("tasks = 'regression'"),
    "has `tasks = ('ranking',)`": METRIC.format("tasks = ('ranking',)"),
    "has `suffixes = '.json'`": READER.format("suffixes = '.json'"),
    "cannot set a reader's options": READER.format("depth: int"),
}


@pytest.mark.filterwarnings("ignore:Field name")
@pytest.mark.parametrize("words", MALFORMED)
def test_a_malformed_plugin_is_refused(words, plugin, command):
    place = plugin(MALFORMED[words])
    result = command("plugins", "--plugin", "mine.py")
    assert result.status == 2
    assert place in result.err
    assert words in result.err


def run_with(kind, choice, plugins=("mine.py",), workers=1):
    experiment = experiment_with(kind, choice, "table.csv") | {"splitter": {"use": "kfold", "k": 3}}
    return evoframe.run({"plugins": list(plugins), "experiments": {"one": experiment}}, workers=workers)


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        (MARKED + "    mask: np.ndarray = None\n" + HOOK, "mutation", "the options of Same raised"),
        (SAME + "    def model_post_init(self, _):\n        {}[1]  # here\n" + HOOK, "mutation", "KeyError"),
        (
            "class Same(Model):  # here\n    name = 'same'\n    default_normalizer = 'z'\n    def fit(self): ...\n"
            + HOOK.replace("mutations", "models"),
            "model",
            'no normalizer is named "z"',
        ),
    ],
)
def test_a_class_that_cannot_be_built_is_named(source, kind, words, plugin):
    place = plugin(source)
    with pytest.raises(evoframe.UsageError) as caught:
        run_with(kind, "same")
    assert place in str(caught.value)
    assert words in str(caught.value)


def test_the_documented_plugin_works_as_written(plugin):
    Path("mine.py").write_text(next(blocks_of(ROOT / "docs/plugins.md")).text)
    never, always = (run_with("mutation", [{"use": "drop_one", "rate": rate}] * 5) for rate in (0, 1))
    assert not never.failures
    assert not always.failures
    assert not never.history.equals(always.history)


@pytest.mark.parametrize(
    ("option", "words"),
    [({"rat": 1}, 'Did you mean "rate"'), ({"rate": True}, "true"), ({"rate": float("nan")}, "finite")],
)
def test_a_plugins_options_are_checked_like_any(option, words, plugin):
    plugin(SAME + "    rate: float = 0.5\n" + HOOK)
    with pytest.raises(evoframe.UsageError, match=words):
        run_with("mutation", {"use": "same", **option})


def test_state_lasts_for_one_search_whatever_the_workers(plugin):
    plugin("""
        class Same(Mutation):
            name = "counting"
            _calls: list = []

            def mutate(self, genome, rng):
                self._calls.append(1)
                return genome.replace(learning_rate=0.1 / len(self._calls))

        @hookimpl
        def evoframe_mutations():
            yield Same
    """)
    assert run_with("mutation", "counting").history.equals(run_with("mutation", "counting", workers=3).history)


def test_a_plugin_file_is_found_beside_the_experiment_file(plugin, command):
    Path("study").mkdir()
    plugin(SAME + HOOK, "study/mine.py")
    Path("study/one.toml").write_text("""
        plugins = ["mine.py", "mine.py"]
        experiments.one = { data.builtin = "iris", models.evolved.mutation = "same" }
    """)
    assert command("run", "study/one.toml", "--dry-run").status == 0
    Path("study/mine.py").unlink()
    result = command("run", "study/one.toml", "--dry-run")
    assert result.status == 2
    assert "plugins[0]\n  cannot read the plugin" in result.err


def test_an_edited_file_is_loaded_anew_and_stays_in_its_own_registry(plugin):
    plugin(SAME + HOOK)
    before = Registry([PluginFile.read(Path("mine.py"))])
    plugin(SAME.replace("'same'", "'other'") + HOOK)
    after = Registry([PluginFile.read(Path("mine.py"))])
    assert set(after.components("mutation")) - set(Registry().components("mutation")) == {"other"}
    assert before.code_digest != after.code_digest


def test_a_name_that_is_taken_shows_both_places(plugin, command):
    place = plugin(MARKED.replace("'same'", "'flip'") + HOOK)
    result = command("plugins", "--plugin", "mine.py")
    assert result.status == 2
    assert "mutations.py, line" in result.err
    assert place.rstrip(":") in result.err


@pytest.fixture
def install(plugin, monkeypatch, tmp_path):
    """Lay out the distribution `theirs 2.0` as an installer would."""

    def lay_out(source, entry_point):
        (metadata := tmp_path / "theirs-2.0.dist-info").mkdir()
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 2.0\n")
        (metadata / "entry_points.txt").write_text(f"[evoframe]\n{entry_point}\n")
        place = plugin(source, "theirs.py")
        monkeypatch.syspath_prepend(tmp_path)
        return place

    yield lay_out
    sys.modules.pop("theirs", None)


@pytest.mark.parametrize("name", ["theirs", "bundled"])
def test_an_entry_point_loads_even_if_its_name_is_taken(name, install, command):
    install(SAME + HOOK, f"{name} = theirs")
    listing = command("plugins", "mutation").out
    assert "same  from theirs 2.0" in listing
    assert "flip  from evoframe" in listing
    assert not run_with("mutation", "same", plugins=()).failures


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("np.ones(-1)  # here", "theirs", "loading the plugin theirs 2.0 raised ValueError"),
        ("", "absent", "uninstall"),
        (SAME + HOOK, "theirs:evoframe_mutations", "must name the module"),
    ],
)
def test_a_broken_installed_plugin_is_named(source, target, words, install, command):
    place = install(source, f"theirs = {target}")
    result = command("plugins")
    assert result.status == 2
    assert place in result.err
    assert words in result.err


CONSTANT = METRIC.format("").replace("return 1", "return {}")


@pytest.mark.parametrize("way", ["entry point", "imported by a file", "imported before any run"])
def test_a_module_edited_after_its_import_leaves_nothing_stale_in_the_journal(way, install, plugin, monkeypatch):
    def score():
        experiment = {"data": {"path": "table.csv", "target": "ring"}, "splitter": "holdout", "final": False}
        experiment |= {"metrics": ["mine"], "models": {"majority": {}}}
        results = evoframe.run({"plugins": ["mine.py"], "experiments": {"one": experiment}}, out="out", workers=1)
        return results.summary.test.item()

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    by_file = way == "imported by a file"
    install(CONSTANT.format(1), "" if by_file else "theirs = theirs")
    plugin("from theirs import evoframe_metrics" if by_file else "")
    if way == "imported before any run":
        import_module("theirs")
    else:
        assert score() == 1
    plugin(CONSTANT.format(2), "theirs.py")
    with pytest.warns(UserWarning, match="theirs was edited while Python ran"):
        assert score() == 1
    for name in ("theirs", PluginFile.read(Path("mine.py")).load().__name__):  # as in a new process
        del sys.modules[name]
    assert score() == 2

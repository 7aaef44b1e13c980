"""The journal never answers for other code, wherever that code lies, and still answers for the same."""

import importlib
import sys
import textwrap
import warnings
from pathlib import Path

import pytest

import evoframe
from evoframe.registry import Registry
from evoframe.registry.fingerprints import Fingerprint
from evoframe.registry.user_code import UserCode
from tests.samples import write_table
from tests.study import edit, results

HEAD = "import dataclasses, enum, functools, os, numba, numpy as np, pandas as pd, evoframe\n"
METRIC = """
class Mine(Base):
    name = "mine"
    def score(self, outcome):
        {}
        return float(value)
"""
# What comes before the class, and how its method finds the number that stands for `{}`.
WAYS = {
    "constant": ("", "value = {}"),
    "global": ("SCALE = {}", "value = SCALE"),
    "comprehension": ("SCALE = {}", "value = sum(SCALE for _ in 'a')"),
    "helper": ("def inner(): return {}\ndef outer(n): return outer(n - 1) if n else inner()", "value = outer(2)"),
    "default": ("def helper(*, scale={}): return scale", "value = helper()"),
    "closure": ("helper = (lambda scale: lambda: scale)({})", "value = helper()"),
    "partial": ("helper = functools.update_wrapper(functools.partial(max, {}), max)", "value = helper(0)"),
    "cached": ("@functools.cache\ndef helper(): return {}", "value = helper()"),
    "vectorized": ("helper = np.vectorize(lambda x: {})", "value = helper(0)"),
    "compiled": ("helper = numba.njit(lambda: {})", "value = helper.py_func()"),
    "base": ("class Base(Base):\n    @property\n    def scale(self): return {}", "value = self.scale"),
    "private": ("class Base(Base):\n    _scale: float = {}", "value = self._scale"),
    "object": ("@dataclasses.dataclass\nclass Price:\n    each: float\nPRICE = Price({})", "value = PRICE.each"),
    "enum": ("class Price(enum.Enum):\n    EACH = {}", "value = Price.EACH.value"),
    "set": ("KINDS = frozenset(['a', 'b', {}])", "value = max(KINDS - set('ab'))"),
    "large array": ("COSTS = np.zeros(5000)\nCOSTS[2500] = {}", "value = COSTS.sum()"),
    "frame": ("COSTS = pd.DataFrame(dict(kind=['a'], cost=[{}]))", "value = COSTS.cost.sum()"),
    "distribution": ("from scipy.stats import norm\nnp.random.rand()\nODDS = norm({})", "value = ODDS.mean()"),
    "environment": ("os.environ['PRICE_OF_A_MISS'] = '{}'", "value = os.environ['PRICE_OF_A_MISS']"),
}


def cell(before, body, number=1):
    """As a notebook runs it, with no file behind it."""
    source = f"{HEAD}Base = evoframe.Metric\n{before}\n{METRIC.format(body)}".replace("{}", str(number))
    exec(source, namespace := {"__name__": "__main__"})
    return namespace["Mine"]


@pytest.fixture
def score(tmp_path, monkeypatch, no_report):
    """The metric's value, and whether it was computed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    experiment = {"data": write_table(tmp_path), "splitter": "holdout", "final": False, "models": {"majority": {}}}

    def run(metric, **top):
        study = {"experiments": {"one": experiment | {"metrics": [metric]}}, **top}
        before = Path("out/journal.sqlite").read_bytes() if Path("out").exists() else None
        value = evoframe.run(study, out="out", workers=1).summary.test.item()
        return value, Path("out/journal.sqlite").read_bytes().count(b'"notices"') != (before or b"").count(b'"notices"')

    yield run
    restart()


def restart():
    for name in ("prices", "deeper"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()


@pytest.mark.parametrize("way", WAYS)
def test_the_fingerprint_follows_the_code_and_nothing_else(way, monkeypatch):
    monkeypatch.setenv("PRICE_OF_A_MISS", "")
    before, body = WAYS[way]
    first, moved, changed = (Fingerprint(cell(lines + before, body, n)) for lines, n in (("", 1), ("\n\n", 1), ("", 2)))
    assert first.digest == moved.digest != changed.digest
    assert first.doubt is None


def test_a_redefined_class_is_computed_anew_and_an_equal_one_is_not(score):
    found = [score(cell(*WAYS["closure"], number)()) for number in (1, 1, 2, 1)]
    assert found == [(1, True), (1, False), (2, True), (1, False)]


def test_the_private_state_of_an_object_counts(score):
    first, second = (metric := cell(*WAYS["private"]))(), metric()
    second._scale = 2
    assert [score(first), score(second)] == [(1, True), (2, True)]


def test_a_patched_bundled_component_counts(score, monkeypatch):
    assert score("accuracy")[0] < 1
    monkeypatch.setattr(Registry().components("metric")["accuracy"], "score", lambda self, outcome: 7.0)
    assert score("accuracy") == (7, True)


def test_a_cache_that_outlives_its_globals_is_in_doubt():
    metric = cell("SCALE = 1\n@functools.cache\ndef helper(): return SCALE", "value = helper()")
    assert (Fingerprint(metric).doubt, metric().score(None), Fingerprint(metric).doubt) == (None, 1, None)
    metric.score.__globals__["SCALE"] = 2
    assert "cached with other globals" in Fingerprint(metric).doubt


def test_a_library_counts_by_name_but_ones_own_installed_module_by_its_code(score, monkeypatch):
    Path("site-packages").mkdir()
    Path("site-packages/prices.py").write_text("import joblib\ndef price(): return joblib.cpu_count()")
    monkeypatch.syspath_prepend(Path("site-packages").absolute())
    found = Fingerprint(cell(*IMPORTS["name"]))
    assert ("joblib" in found.packages, found.globals["prices"]) == (True, {"joblib"})


IMPORTS = {
    "name": ("from prices import price", "value = price()"),
    "module": ("import prices", "value = prices.price()"),
    "in the method": ("", "from prices import price; value = price()"),
    "module in the method": ("", "import prices; value = prices.price()"),
}


@pytest.mark.parametrize("way", IMPORTS)
def test_an_edit_behind_two_imports_is_never_answered_with_the_old_results(score, way):
    before, body = IMPORTS[way]
    hook = "@evoframe.hookimpl\ndef evoframe_metrics(): return [Mine]"
    Path("mine.py").write_text(f"{HEAD}Base = evoframe.Metric\n{before}\n{METRIC.format(body)}\n{hook}")
    Path("prices.py").write_text("import deeper\ndef price(): return deeper.EACH")
    Path("deeper.py").write_text("EACH = 1")
    assert score("mine", plugins="mine.py") == (1, True)
    Path("deeper.py").write_text("EACH = 2")
    with pytest.warns(UserWarning, match="deeper was edited while Python ran"):
        assert score("mine", plugins="mine.py") == (1, False)
    with warnings.catch_warnings(action="error"):
        restart()
        assert score("mine", plugins="mine.py") == (2, True)
        restart()
        assert score("mine", plugins="mine.py") == (2, False)


def test_a_module_edited_before_the_first_run_is_named_and_spoils_nothing(score):
    Path("prices.py").write_text("def price(): return 1")
    old = cell(*IMPORTS["name"])
    Path("prices.py").write_text("def price(): return 2")
    with pytest.warns(UserWarning, match="prices was edited"):
        assert score(old()) == (1, True)
    restart()
    assert score(cell(*IMPORTS["name"])()) == (2, True)


@pytest.mark.parametrize(
    ("before", "body", "cause"),
    [
        ("", "value = np.loadtxt('price.txt')", "may read a file with `loadtxt`"),
        ("", "with open('log', 'a'), open('price.txt') as file: value = next(file)", "may read a file with `open`"),
        ("import importlib", "value = importlib.import_module('math').pi", "finds other code with `import_module`"),
        ("", "value = eval('1')", "finds other code with `eval`"),
        ("", "value = 1\n        if not value: import absent", "imports absent"),
        ("ONES = (1 for _ in range(99))", "value = next(ONES)", "holds a generator"),
    ],
)
def test_code_that_cannot_be_identified_is_said_to_be_so(before, body, cause):
    assert cause in Fingerprint(cell(before, body)).doubt


def test_code_that_cannot_be_identified_is_not_reused(score):
    for price in (1, 2):
        Path("price.txt").write_text(str(price))
        with pytest.warns(UserWarning, match='cannot tell whether "mine" has changed'):
            assert score(cell("", "value = np.loadtxt('price.txt')")()) == (price, True)


def test_code_that_only_writes_is_identified():
    assert Fingerprint(cell("", "print(1, file=open('log', 'a')); value = 1")).doubt is None


def test_a_worker_sees_that_it_would_run_other_code(score):
    source = textwrap.dedent("""
        EACH = 1
        def price(): return EACH
    """)
    Path("prices.py").write_text(source)
    metric = cell(*IMPORTS["module"])
    sys.modules["prices"].EACH = 5
    code = UserCode.of((), [Fingerprint(metric)])
    restart()
    assert code.difference() == "prices"
    sys.modules["prices"].EACH = 5
    assert code.difference() is None


def test_the_results_name_each_plugins_hash_and_each_models_time(rerun, unbroken):
    before = results(unbroken)["run"]["experiments"]
    assert before["second"]["cpu_seconds"]["evolved"] > 0
    assert (rerun().status, results("out")["run"]["experiments"]) == (0, before)
    edit("operators.py", "% 5 :: 5", "% 2 :: 2")
    assert rerun("--only", "second").status == 0
    after = results("out")["run"]["experiments"]
    changed = [name for name, code in after["second"]["plugins"].items() if code != before["second"]["plugins"][name]]
    assert (changed, after["first"]) == (["operators.py"], before["first"])

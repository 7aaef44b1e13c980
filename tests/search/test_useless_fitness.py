import pytest

from tests.samples import QUICK, run_one, write_table

PLUGIN = """
from evoframe.api import Fitness, hookimpl

class Useless(Fitness):
    name = "useless"
    def error(self, trainings): return {error}
    def cost(self, error, connections): return {cost}

@hookimpl
def evoframe_fitnesses(): return [Useless]
"""


@pytest.mark.parametrize(("error", "cost"), [("float('nan')", "error"), ("1.0", "float('nan')"), ("1e999", "error")])
def test_a_fitness_that_gives_no_number_is_named(tmp_path, error, cost):
    (plugin := tmp_path / "useless.py").write_text(PLUGIN.format(error=error, cost=cost))
    models = {"evolved": QUICK | {"fitness": "useless", "teacher": False}}
    notices = run_one(write_table(tmp_path), models, plugins=[plugin], splitter="holdout")["models"]["evolved"][
        "notices"
    ]
    assert 'The fitness "useless" gave NaN or infinity' in notices[-2]
    assert "a constant prediction stands in" in notices[-1]

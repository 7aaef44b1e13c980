"""The exports on a Cortex-M0 and an ATmega328P. Without their compilers, these are skipped."""

import re

import numpy as np
import pytest

from tests.exporters.made_up_integers import extreme_rows, integer_model
from tests.exporters.runtimes import STRICT, chips, tool, write_c
from tests.exporters.test_integers import write
from tests.models.made_up import MODELS

CortexM0, on_atmega328p = chips().CortexM0, chips().on_atmega328p
CASES = {name: (MODELS[name], {}) for name in ("costs", "activations", "logistic")}
CASES |= {seed: integer_model(seed) for seed in range(5000, 5006)}  # The prices were measured on other seeds.


@pytest.mark.parametrize("case", CASES)
def test_both_chips_give_the_exact_results_within_the_stated_flash(case, tmp_path):
    model, scaling = CASES[case]
    write(model, tmp_path, scaling=scaling)
    network, program = model.in_integers(scaling), CortexM0(tmp_path / "m.c", "m_predict", *STRICT, "-nostdlib")
    assert program.flash <= network.flash(model.target) <= 1.15 * program.flash
    x = extreme_rows(network, 12)
    expected = network.results(network.scores(x), model.target)
    np.testing.assert_array_equal((run := program.run(x)).results, expected)
    assert run.ram <= network.outline(model.target).ram
    if network.values + x.shape[1] < 900:  # It has 2 kB of RAM.
        np.testing.assert_array_equal(on_atmega328p(tmp_path / "m.c", "m_predict", x, "-Wall", "-Werror"), expected)


def test_tables_stay_in_an_avrs_flash(tmp_path):
    write(MODELS["costs"], tmp_path, "whole.c")
    write_c(MODELS["regression"], tmp_path, "floats.c", float32=True)
    tool("avr-g++", "-Os", "-mmcu=atmega328p", "-Wall", "-c", "whole.c", folder=tmp_path)
    tool("avr-gcc", "-Os", "-mmcu=atmega328p", "-Wall", "-c", "floats.c", folder=tmp_path)
    assert not re.findall(r"^\.(?:ro)?data +[1-9]", tool("avr-size", "-A", "whole.o", folder=tmp_path), re.MULTILINE)
    sizes = dict(re.findall(r"^(\S+) +(\d+)", tool("avr-size", "-A", "floats.o", folder=tmp_path), re.MULTILINE))
    assert int(sizes[".progmem.data"]) > 10 * int(sizes.get(".rodata", 0))  # Only the categories' texts are in RAM.


@pytest.mark.parametrize("float32", [False, True])
def test_the_float_export_states_its_linked_size(float32, tmp_path):
    summary = write_c(MODELS["graph"], tmp_path, float32=float32).summary
    flash = CortexM0(tmp_path / "m.c", "m_predict", "-Wl,--gc-sections").flash
    assert 1000 * int(re.search(r"about (\d+) kB", summary)[1]) == pytest.approx(flash, rel=0.15)

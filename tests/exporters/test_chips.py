"""The exports on a Cortex-M0 and an ATmega328P. Without their compilers, these are skipped."""

import re

import numpy as np
import pandas as pd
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


@pytest.mark.parametrize("build", [("avr-gcc", "-std=c99"), ("avr-gcc", "-std=gnu11"), ("avr-g++",)], ids=str)
def test_tables_stay_in_an_avrs_flash(build, tmp_path):
    write(MODELS["costs"], tmp_path, "whole.c")
    write_c(MODELS["activations"], tmp_path, "floats.c")
    tool(*build, "-Os", "-mmcu=atmega328p", "-Wall", "-c", "whole.c", "floats.c", folder=tmp_path)
    sizes = tool("avr-size", "-A", "whole.o", "floats.o", folder=tmp_path)
    assert sum(map(int, re.findall(r"^\.(?:ro)?data\S* +(\d+)", sizes, re.MULTILINE))) <= 1  # the empty text


@pytest.mark.parametrize("name", ["costs", "map"])
def test_an_avr_reads_the_float_exports_tables(name, tmp_path):
    model, x, regions = MODELS[name], np.arange(-6, 6), ["EU", "3", "NA", "?"]
    write_c(model, tmp_path)
    answer = "r.unit + 100 * *r.label" if name == "map" else "1e4 * r.probabilities[1] + 2e4 * *r.label"
    (tmp_path / "main.c").write_text(f"""#include "m.c"
        int32_t answer(const int16_t *x) {{
            const char *regions[] = {{"EU", "3", "NA", "?"}};
            m_row row = {{.x = *x, .mass = 5, .when = NAN, .region = regions[*x & 3]}};
            m_result r;
            m_predict(&row, &r);
            return {answer};
        }}""")
    rows = model.predict(pd.DataFrame({"x": x, "mass": 5, "when": pd.NaT, "region": np.take(regions, x & 3)}))
    letters = rows["label" if name == "map" else "prediction"].str[0].map(ord)
    expected = rows.unit + 100 * letters if name == "map" else 1e4 * rows.probability_yes + 2e4 * letters
    found = on_atmega328p(tmp_path / "main.c", "answer", x[:, None], "-std=c99")
    np.testing.assert_allclose(found, expected, rtol=0, atol=0 if name == "map" else 2)


@pytest.mark.parametrize("float32", [False, True])
def test_the_float_export_states_its_linked_size(float32, tmp_path):
    summary = write_c(MODELS["graph"], tmp_path, float32=float32).summary
    flash = CortexM0(tmp_path / "m.c", "m_predict", "-Wl,--gc-sections").flash
    assert 1000 * int(re.search(r"about (\d+) kB", summary)[1]) == pytest.approx(flash, rel=0.15)

"""`c_int`: the integers follow the float model, and the C gives the integers' results bit for bit."""

import ctypes
import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import UsageError
from evoframe.api.trained_model import read_new_rows
from evoframe.inference.export import exported
from evoframe.networks import Ensemble, IntegerNetwork, Network
from evoframe.networks.integer.input_codes import GAP
from evoframe.preparation.profile import Profile
from evoframe.store.models import model_bytes
from evoframe_plugins.exporters import CInt
from tests.exporters.made_up_integers import extreme_rows, integer_model
from tests.exporters.runtimes import LINKED, STRICT, tool
from tests.models.made_up import MODELS, new_rows, reading_only, with_texts

GRAPHS = [name for name, model in MODELS.items() if isinstance(model.network, Network | Ensemble)]
SANITIZERS = "-fsanitize=undefined", "-fno-sanitize-recover=all"


def usual_rows(count=200):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(count) < 0.1, np.nan, rng.normal(0, 2, count))
    return new_rows(count).assign(x=x, mass=rng.uniform(0, 60, count))


def x_of(model, network, rows):
    table = read_new_rows(rows, model.preparation, model.reading, 1)
    return network.encode(table.columns, np.arange(len(rows)))


def write(model, folder, name="m.c", **options):
    export = exported(CInt(**options), model, name)
    for file, content in export.files.items():
        (folder / file).write_bytes(content)
    return export


@pytest.mark.parametrize("name", GRAPHS)
def test_integers_follow_the_float_model(name):
    model, rows = MODELS[name], usual_rows()
    network, expected = model.in_integers(), model.predict(rows)
    scores = network.scores(x_of(model, network, rows))
    predicted, probabilities = model.target.decode(network.outputs(scores))
    if probabilities is None:
        misses = np.abs(predicted - expected.to_numpy()) / (expected.std().to_numpy() + 1e-3)
    else:
        misses = np.abs(probabilities - expected.iloc[:, 1:].to_numpy())
        assert (network.results(scores, model.target) == predicted).all()
    assert misses.mean() < 0.004
    assert misses.max() < 0.04


@pytest.mark.parametrize("name", ["graph", "ensemble"])
def test_models_of_format_1_are_exported(name):
    folder = Path(__file__).parents[1] / "models/format_1"
    model, rows = evoframe.load(folder / f"{name}.json"), pd.read_csv(folder / "rows.csv")
    network, expected = model.in_integers(), pd.read_csv(folder / f"{name}.csv").filter(regex="_").to_numpy()
    predicted, probabilities = model.target.decode(network.outputs(network.scores(x_of(model, network, rows))))
    misses = np.abs((predicted if probabilities is None else probabilities) - expected)
    assert np.median(misses) < 0.01 * expected.std()


def test_c_is_exact_and_never_overflows(tmp_path):
    """All in one program, as a firmware with several models would have them."""
    cases = [*((MODELS[name], {}) for name in GRAPHS), *map(integer_model, range(12))]
    includes, calls, expected = [], [], []
    for number, (model, scaling) in enumerate(cases):
        write(model, tmp_path, f"m{number}.c", scaling=scaling)
        network = model.in_integers(scaling)
        x = extreme_rows(network, 24)
        scores = network.scores(x)
        expected += np.column_stack([network.results(scores, model.target), scores]).ravel().tolist()
        table = ",".join("{" + (",".join(map(str, row)) or "0") + "}" for row in x)
        includes.append(f'#include "m{number}.c"\nstatic const int16_t x{number}[][{x.shape[1] or 1}] = {{{table}}};')
        calls.append(f"for (int r = 0; r < {len(x)}; r++) SHOW(m{number}, x{number}[r], {scores.shape[1]})")
    (tmp_path / "main.c").write_text(
        "#include <stdio.h>\n"
        '#define SHOW(m, x, count) { int32_t s[count]; m##_scores(x, s); printf("%ld ", (long)m##_predict(x)); '
        'for (int i = 0; i < count; i++) printf("%ld ", (long)s[i]); }\n'
        + "\n".join([*includes, "int main(void) {", *calls, "}"])
    )
    tool("cc", *STRICT, *SANITIZERS, "main.c", "-o", "m.exe", folder=tmp_path)
    assert list(map(int, tool(str(tmp_path / "m.exe")).split())) == expected
    tool("c++", "-x", "c++", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "main.c", folder=tmp_path)


def test_a_network_that_could_overflow_is_refused():
    plain = MODELS["regression"].in_integers().model_dump()
    plain["units"][-1]["bias"] = 2**31 - 1024
    with pytest.raises(ValueError, match="could overflow"):
        IntegerNetwork(**plain)


@pytest.mark.parametrize("factor", [1e-12, 1e4, 1e12])
def test_weights_of_any_size_are_exported_within_the_bounds(factor):
    model = MODELS["regression"]
    scaled = replace(model, network=Network(model.network.topology, model.network.weights.astype(float) * factor))
    assert 0 < scaled.in_integers().largest_sum < 2**31


def test_the_header_states_how_x_is_made_and_the_score_read(tmp_path):
    model, rows = MODELS["regression"], usual_rows().dropna().query("region == 'EU'").head(1)
    write(model, tmp_path)
    days = (rows.when.iloc[0] - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    numbers = {"X": rows.x.iloc[0], "MASS": rows.mass.iloc[0], "WHEN": days}
    code = re.search(r'(\d+) "EU"', (tmp_path / "m.h").read_text())[1]
    lines = [f"x[M_X_{name}] = M_NUMBER({value}, M_CENTRE_{name}, M_SCALE_{name});" for name, value in numbers.items()]
    (tmp_path / "main.c").write_text(f"""#include <stdio.h>\n#include "m.h"
        int main(void) {{
            int16_t x[M_COLUMNS];
            {"".join(lines)} x[M_X_REGION] = {code};
            printf("%f", m_predict(x) * M_STEP_0 + M_OFFSET_0);
        }}""")
    tool("cc", *STRICT, "main.c", "m.c", "-o", "m.exe", folder=tmp_path)
    assert float(tool(str(tmp_path / "m.exe"))) == pytest.approx(model.predict(rows).iloc[0, 0], abs=0.3)


@pytest.mark.parametrize("model", [MODELS["regression"], LINKED["floor"]])
def test_the_value_in_fixed_point_follows_the_one_in_floats_for_every_score(model, tmp_path):
    write(model, tmp_path)
    (tmp_path / "main.c").write_text("""#include <stdio.h>\n#include "m.h"
        int main(void) {
            printf("%d ", M_DECIMALS_0);
            for (int32_t score = 0; score < 65536; score++) printf("%ld %f ", (long)M_FIXED_0(score), M_VALUE_0(score));
        }""")
    tool("cc", *STRICT, *SANITIZERS, "main.c", "-o", "m.exe", folder=tmp_path)
    decimals, *pairs = map(float, tool(str(tmp_path / "m.exe")).split())
    fixed, values = np.reshape(pairs, (-1, 2)).T
    assert np.abs(fixed - values * 10**decimals).max() <= 1.5
    assert np.ptp(fixed) > 1000


@pytest.mark.parametrize("name", LINKED)
def test_the_headers_value_has_the_link_and_the_floor(name, tmp_path):
    model, rows = LINKED[name], usual_rows(40)
    header = write(model, tmp_path).files["m.h"].decode()
    table = ",".join(f"{{{','.join(map(str, row))}}}" for row in x_of(model, model.in_integers(), rows))
    value = "m_predict(x[row]) * M_STEP_0 + M_OFFSET_0" if name == "floor" else "M_VALUE_0(m_predict(x[row]))"
    (tmp_path / "main.c").write_text(f"""#include <math.h>\n#include <stdio.h>\n#include "m.h"
        static const int16_t x[][M_COLUMNS] = {{{table}}};
        int main(void) {{ for (int row = 0; row < 40; row++) printf("%f ", {value}); }}""")
    tool("cc", *STRICT, "main.c", "m.c", "-lm", "-o", "m.exe", folder=tmp_path)
    found, expected = np.array(tool(str(tmp_path / "m.exe")).split(), float), model.predict(rows).iloc[:, 0]
    np.testing.assert_allclose(np.log(found), np.log(expected), rtol=0, atol=1e-4 if name == "floor" else 0.1)
    assert ("M_STEP" in header) == (name == "floor")  # Code that knows no link must not compile.


@pytest.mark.parametrize("scaling", [(1000, 0), (-250, 512)])
def test_a_fixed_scaling_takes_readings_as_they_are(scaling):
    model, (scale, offset), rows = MODELS["regression"], scaling, usual_rows()
    rows["x"] = np.round(rows.x * scale) / scale
    own, fixed = model.in_integers(), model.in_integers({"x": scaling})
    x = x_of(model, fixed, rows)
    assert (x[:, 0] == np.round(rows.x * scale + offset).fillna(GAP)).all()
    assert np.abs(fixed.scores(x) - own.scores(x_of(model, own, rows))).max() < 40


def with_range_of_x(low, high):
    model = MODELS["regression"]
    return replace(
        model, preparation=model.preparation.model_copy(update={"profiles": {"x": Profile(range=(low, high))}})
    )


@pytest.mark.parametrize(
    ("scaling", "span"), [((10_000, 0), "-3.2767 to 3.2767"), ((-5_000, -20_000), "-10.5534 to 2.5534")]
)
def test_a_scaling_that_clips_training_values_is_warned_of(scaling, span):
    with pytest.warns(UserWarning, match=f'"x" only from {span}, but the training rows ran from -2 to 4'):
        with_range_of_x(-2, 4).in_integers({"x": scaling})
    with warnings.catch_warnings(action="error"):
        with_range_of_x(-2, 2.5).in_integers({"x": scaling})
        with_range_of_x(-2, 4).in_integers({"x": (8191.8, 0)})  # 4 rounds to 32,767


def test_the_command_gives_that_warning_once_and_as_a_sentence(command):
    Path("m.json").write_bytes(model_bytes(with_range_of_x(-2, 4)))
    usual_rows().to_csv("rows.csv", index=False)
    with pytest.warns(UserWarning, match="fixed scaling") as warned:
        command("export", "m.json", "--format=c_int", "--out=m.c", "--check=rows.csv", "--scaling=x=1e4")
    [shown] = (warnings.formatwarning(w.message, w.category, w.filename, w.lineno) for w in warned)
    assert shown == f"Warning: {warned[0].message}\n"


def test_the_summary_gives_the_price_of_scalings_and_names_an_idle_one():
    model, scaling = MODELS["regression"], {"x": (1000, 0)}
    price = model.in_integers(scaling).flash(model.target) - model.in_integers().flash(model.target)
    assert f"Fixed scalings take {price} of" in CInt(scaling=scaling).export(model, "m.c").summary
    constant = replace(model, network=Network.linear(np.zeros((2, len(model.preparation.names))), [0, 0], "linear"))
    with pytest.warns(UserWarning, match='"x", so that scaling has no effect'):
        CInt(scaling=scaling).export(constant, "m.c")


@pytest.mark.parametrize(
    ("scaling", "message"),
    [
        ({"mas": (1, 0)}, 'Did you mean "mass"'),
        ({"region": (1, 0)}, "column of numbers"),
        ({"x": (0, 0)}, "other than 0"),
        ({"when": (10, 0)}, "does not fit in 16 bits"),
        ({"x": (0.001, 0)}, "too few steps"),
    ],
)
def test_a_scaling_that_cannot_work_is_refused(scaling, message):
    with pytest.raises(UsageError, match=message):
        MODELS["regression"].in_integers(scaling)


@pytest.mark.parametrize("name", ["rbf", "map", "kmeans"])
def test_other_networks_are_refused(name):
    with pytest.raises(UsageError, match="The format c writes them all"):
        exported(CInt(), MODELS[name], "m.c")


def test_users_text_stays_text(tmp_path):
    model, _ = with_texts(("*/ int x; /*", "??/", "back\\", "a b", "a-b", "größe", "int", "x_a_b"))
    write(model, tmp_path)
    tool("cc", *STRICT, "-c", "m.c", folder=tmp_path)
    names = re.findall(r"#define (\w+)", (tmp_path / "m.h").read_text("utf-8"))
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("name", ["costs", "regression"])
def test_the_check_file_holds_what_the_c_returns(name, tmp_path, command):
    Path("m.json").write_bytes(model_bytes(MODELS[name]))
    usual_rows().to_csv("rows.csv", index=False)
    for _ in range(2):  # The second export replaces the first.
        done = command("export", "m.json", "--format=c_int", "--out=m.c", "--check=rows.csv", "--scaling=mass=100,5")
        assert (done.status, "the float model's" in done.out) == (0, True)
    tool("cc", "-shared", "-fPIC", "m.c", "-o", "m.so", folder=tmp_path)
    predict, check = (
        ctypes.CDLL(str(tmp_path / "m.so")).m_predict,
        pd.read_csv("m_check.csv", dtype={"prediction": str}),
    )
    assert list(check)[:6] == ["x0", "x1", "x2", "x3", "expected", "prediction"]
    assert [predict(row.tobytes()) for row in check.iloc[:, :4].to_numpy(np.int16)] == check.expected.tolist()
    floats = MODELS[name].predict(usual_rows()).iloc[:, 0]
    agree = check.prediction == floats if name == "costs" else (check.prediction.astype(float) - floats).abs() < 0.5
    assert agree.mean() > 0.98


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--check=rows.csv"], "--check is for --format c_int"),
        (["--format=c_int", "--float32"], "has no float32"),
        (["--format=c_int", "--scaling=x"], "COLUMN=SCALE"),
        (["--format=c_int", "--scaling=x=nan"], "finite"),
        (["--format=c_int", "--check=none.csv"], "none.csv"),
    ],
)
def test_a_wrong_flag_writes_nothing(flags, message, command):
    Path("m.json").write_bytes(model_bytes(MODELS["graph"]))
    done = command("export", "m.json", "--out=m.c", *flags)
    assert (done.status, message in done.err, Path("m.c").exists()) == (2, True, False)


@pytest.mark.parametrize(("name", "scaling"), [("regression", {}), ("no_gaps", {}), ("no_gaps", {"mass": (100, 5)})])
def test_the_macro_makes_nan_a_gap_and_limits_infinities(name, scaling, tmp_path):
    write((MODELS | {"no_gaps": replace(MODELS["graph"], network=reading_only(4))})[name], tmp_path, scaling=scaling)
    (tmp_path / "main.c").write_text("""#include <math.h>\n#include "m.h"
        static int x(volatile double value) { return M_NUMBER(value, M_CENTRE_MASS, M_SCALE_MASS); }
        int main(void) {
            const int is_gap = x(NAN) == M_GAP_MASS || (M_GAP_X == INT16_MIN && x(NAN) == INT16_MIN);
            return !(is_gap && x(INFINITY) == 32767 && x(-INFINITY) == -32767);
        }""")
    tool("cc", *STRICT, *SANITIZERS, "-fsanitize=float-cast-overflow", "main.c", "-o", "m.exe", folder=tmp_path)
    tool(str(tmp_path / "m.exe"))


@pytest.mark.parametrize("normalizer", ["clipped_bins", "bins", "quantile", "robust", "none"])
@pytest.mark.parametrize("spikes", [[4e5, 9e5], [-1e12] * 20, np.geomspace(1e4, 1e9, 8)], ids=len)
@pytest.mark.filterwarnings("ignore:The target is given away")
def test_spikes_do_not_take_an_inputs_bits(normalizer, spikes, tmp_path):
    rng = np.random.default_rng(0)
    flow, new = (pd.DataFrame({"flow": rng.lognormal(0, 0.5, 200)}) for _ in range(2))
    flow.iloc[: len(spikes), 0] = spikes
    estimator = evoframe.EvolvedClassifier(options={"use": "linear", "normalizer": normalizer})
    estimator.fit(flow, flow.flow > 1).save(tmp_path / "m.json")
    model = evoframe.load(tmp_path / "m.json")
    network = model.in_integers()
    accuracy = np.mean(network.results(network.scores(x_of(model, network, new)), model.target) == (new.flow > 1))
    assert accuracy > (estimator.score(new, new.flow > 1) - 0.02 if normalizer in ("robust", "none") else 0.9)

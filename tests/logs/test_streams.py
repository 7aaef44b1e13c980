"""The exports to C follow a log sample by sample, and give Python's answers within the promised bytes."""

import io
import re
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe.api import Band, Channel, Space, Statistic
from evoframe.networks.integer.input_codes import Coding
from evoframe.networks.integer.topology_meter import Meter
from evoframe.records import ResultsRecord
from evoframe.report.answer_sentences import Answer
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.gist import gist
from evoframe.search.byte_budget import Bytes
from evoframe.search.cuts import cut
from evoframe.store.inline_toml import toml_value
from evoframe.tables.table import Column
from tests.exporters.runtimes import STRICT, chips, tool
from tests.logs.made_up_logs import motor_log
from tests.logs.made_up_streams import stream_model, table_of
from tests.samples import QUICK, mixed_table, write_table

MAIN = """
#include <stdio.h>
#include <string.h>
#include "m.h"
int main(void) {
    m_state state;
    m_sample sample[M_CHANNELS];
    memset(&state, 0xA5, sizeof state);
    m_init(&state);
    while (fread(sample, sizeof sample, 1, stdin))
        if (m_push(&state, sample))
            for (unsigned n = 0; n < COUNT; n++) printf("%.17g ", 1.0 * SHOWN[n]);
}
"""
SERIAL = """
#include <cctype>
#include <cstdio>
#define F(text) text
#define isDigit isdigit
struct {
    void begin(long) {}
    int peek() { return ungetc(getchar(), stdin); }
    int read() { return getchar(); }
    bool available() { return peek() != EOF; }
    long parseInt() { long number = 0; return scanf(" %ld,", &number) == 1 ? number : 0; }
    void println(const char *text) { puts(text); }
} Serial;
#include "sketch.h"
int main() { for (setup(); Serial.available();) loop(); }
"""


def samples_of(model, log):
    return log.to_numpy(f"<i{model.preparation.windows.sample_bits // 8}").copy()


def on_the_host(model, log, folder, format, shown, count):
    model.export(folder / "m.c", format)
    (folder / "main.c").write_text(MAIN.replace("SHOWN", shown).replace("COUNT", count))
    checks = "-fsanitize=undefined,bounds", "-fsanitize-undefined-trap-on-error"
    tool("cc", *STRICT, *checks, "m.c", "main.c", "-lm", "-o", "m.exe", folder=folder)
    return np.array(tool(str(folder / "m.exe"), given=samples_of(model, log).tobytes()).split(), float)


@pytest.mark.parametrize(("seed", "features"), [*((seed, None) for seed in range(12)), (12, 400)])
def test_the_features_in_c_are_pythons_bit_for_bit(seed, features, tmp_path):
    model, log = stream_model(seed, features)
    network, (table, _) = model.in_integers(), model._rows_of(table_of(log), all_inputs=True)
    x = network.encode(table.columns, np.arange(len(table)))
    assert x.std() > 0
    values = on_the_host(model, log, tmp_path, "c_int", "(state.scores + M_SCORES - M_VALUES)", "M_VALUES")
    assert values.reshape(len(x), -1).tolist() == np.hstack([x.astype(int) + 32768, network.scores(x)]).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_float_c_follows(seed, tmp_path):
    model, log = stream_model(seed)
    found = on_the_host(model, log, tmp_path, "c", "state.result.probabilities", "3")
    np.testing.assert_allclose(found, model.predict(log).filter(like="probability").to_numpy().ravel(), atol=1e-5)


@pytest.mark.parametrize("seed", range(1000, 1005))
def test_both_chips_agree_within_the_promised_bytes(seed, tmp_path):
    model, log = stream_model(seed, windows=4)
    model.export(tmp_path / "m.c", "c_int", check=log)
    expected, samples = pd.read_csv(tmp_path / "m_check.csv").expected.tolist(), samples_of(model, log)
    program = chips().StreamingM0(tmp_path / "m.c", "m", *STRICT)
    run = program.stream(samples)
    assert run.results.tolist() == expected == chips().stream_on_atmega328p(tmp_path / "m.c", "m", samples).tolist()
    flash, ram = model.in_integers().footprint(model.preparation, model.target)
    assert flash - 140 < program.flash <= flash
    assert run.ram <= ram


@pytest.mark.parametrize(("centre", "reach"), [(0, 3), (2000, 150), (-250_000, 9000), (5e8, 1e6), (12_000, 800)])
def test_whole_terms_move_a_feature_by_little(centre, reach):
    coding, values = Coding(column="f", centre=centre, scale=32767 / reach), np.linspace(-reach, reach, 99).round()
    column = Column("f", "numeric", centre + values)
    assert np.abs(coding.whole().apply(column) - coding.apply(column)).max() < 0.02 * 32767


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    data = write_table(folder, "state", motor_log(24)) | {"windows": {"length": 32, "hop": 16}}
    evolved = QUICK | {"teacher": "linear", "made_up_rows": 500, "child_steps": 60, "max_bytes": 1000, "max_ram": 300}
    experiment = {"data": data, "splitter": "holdout", "models": {"evolved": evolved}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evoframe.report.write_report", lambda *_: None)
        results = evoframe.run({"experiments": {"a": experiment}}, out=folder / "out", workers=1)
    return results, evoframe.load(folder / "out/models/a/evolved.json")


def test_a_search_counts_the_features_and_its_chip_predicts_as_python(searched, tmp_path):
    (results, model), new = searched, motor_log(6, 90, seed=1)
    new.loc[20, "x"] = np.nan
    model.export(tmp_path / "m.c", "c_int", check=new)
    check, program = pd.read_csv(tmp_path / "m_check.csv"), chips().StreamingM0(tmp_path / "m.c", "m")
    run = program.stream(check.filter(regex=r"^x\d").to_numpy("<i2"), check.init)
    assert run.results.tolist() == check.expected.tolist()
    predicted = model.predict(new).prediction
    assert [model.target.classes[result] for result in run.results if result >= 0] == predicted.tolist()
    assert (predicted == new.state[predicted.index]).mean() > 0.8
    assert program.flash <= results.to_dict()["experiments"]["a"]["models"]["evolved"]["final"]["fit"]["bytes"] <= 1000
    assert run.ram <= 300
    assert 0 < results.summary.bytes.max() <= 1000
    with pytest.raises(evoframe.UsageError, match="fixed in training"):
        model.export(tmp_path / "m.c", "c_int", scaling={"x": (1, 0)})


def test_the_answer_speaks_of_windows_and_gives_the_chips_figures_as_the_export_does(searched, tmp_path):
    (results, model), record = searched, ResultsRecord(**searched[0].to_dict()).experiments["a"]
    answer = Answer(ExperimentView("a", record, results.folder))
    said = {topic: " ".join(sentences) for topic, sentences in [*answer.points, *gist(answer)]}
    assert "on windows that it had not seen" in answer.headline
    assert " windows " in said["Errors"]
    assert " features: " in said["Columns"]
    summary = model.export(tmp_path / "m.c", "c_int").summary
    features, _, instructions, _, _, _, flash, ram = re.findall(r"\d[\d,]*", summary)
    assert re.findall(r"\d[\d,]*", said["Chip"]) == [flash, ram, features, instructions]


@pytest.mark.parametrize(("too_many", "required", "left"), [(60, None, [0, 1, 2]), (20, 3, [3])])
def test_a_cut_drops_together_the_features_that_share_costly_code(too_many, required, left):
    model, _ = stream_model(0, features=5)
    windows, names = model.preparation.windows, model.preparation.names
    channel = Channel(column="c0")
    sums = [Statistic(of=channel, other=other) for other in (None, channel, None)]
    bands = [Statistic(of=Band(of=channel, pitch=pitch, bits=2)) for pitch in (20, 90)]
    windows = windows.model_copy(update={"features": dict(zip(names, sums + bands, strict=True))})
    meter = Meter(model.preparation.model_copy(update={"windows": windows}), "linear", 1, has_costs=False)
    space = Space(5, 0, 1, "linear", ("relu",), tuple(range(5)), (False,) * 5, 0.1, 0.0)
    space = replace(space, measure=Bytes(meter, 2000, 2000, None, 4))
    vars(space)["required"] = np.arange(5)[None] == required
    genome = space.empty().replace(connections=space.allowed)
    for seed in range(5):
        smaller = cut(genome, genome.size - too_many, np.random.default_rng(seed))
        assert smaller.size <= genome.size - too_many
        assert {*left} <= {*np.flatnonzero(smaller.connections)}


def test_a_budget_without_room_for_a_feature_is_refused(tmp_path):
    data = write_table(tmp_path, "state", motor_log()) | {"windows": {"length": 32}}
    experiment = {"data": data, "splitter": "holdout", "final": False, "models": {"evolved": {"max_bytes": 350}}}
    with pytest.warns(UserWarning, match="reads one feature takes"):
        assert evoframe.run({"experiments": {"a": experiment}}, workers=1).failures


def test_the_arduino_sketch_prints_the_classes(searched, tmp_path):
    (_, model), new = searched, motor_log(3, 64, seed=2)[["x", "y"]]
    library = zipfile.ZipFile(io.BytesIO(model.export(tmp_path / "Motor 2.zip", "arduino").files["Motor 2.zip"]))
    library.extractall(tmp_path)
    assert "name=motor_2\n" in (tmp_path / "motor_2/library.properties").read_text()
    (tmp_path / "motor_2/examples/motor_2_example/motor_2_example.ino").rename(tmp_path / "sketch.h")
    (tmp_path / "main.cpp").write_text(SERIAL)
    tool("cc", "-c", "motor_2/src/motor_2.c", folder=tmp_path)
    tool("c++", "-Wall", "-Imotor_2/src", "main.cpp", "motor_2.o", "-o", "m.exe", folder=tmp_path)
    lines = (new * [1, 100]).round().astype(int).to_csv(index=False, header=False)
    with pytest.warns(UserWarning, match="no column"):
        expected = model.predict(new).prediction.tolist()
    assert tool(str(tmp_path / "m.exe"), given=lines.encode()).split() == expected


def test_a_tables_scaling_is_counted_and_needs_no_floats(tmp_path, no_report):
    table = mixed_table()[["x", "y", "ring"]]
    data = write_table(tmp_path, table=table) | {"scaling": {"x": 1000, "y": [500, 2048]}}
    evolved = QUICK | {"teacher": "linear", "made_up_rows": 500, "child_steps": 60, "max_bytes": 400}
    experiment = {"data": data, "splitter": "holdout", "models": {"evolved": evolved}}
    evoframe.run({"experiments": {"a": experiment}}, out=tmp_path / "out", workers=1)
    model = evoframe.load(tmp_path / "out/models/a/evolved.json")
    assert "floating point" not in model.export(tmp_path / "m.c", "c_int").summary
    program, x = (
        chips().CortexM0(tmp_path / "m.c", "m_predict"),
        np.floor(table[["x", "y"]] * [1000, 500] + [0.5, 2048.5]),
    )
    assert program.flash <= 400
    assert [model.target.classes[n] for n in program.run(x.to_numpy()).results] == model.predict(
        table
    ).prediction.tolist()


def test_init_takes_whole_numbers_as_they_are_and_a_run_names_the_columns_that_need_floats(command, no_report):
    table = mixed_table()[["x", "y", "ring"]]
    table.assign(x=(1000 * table.x).round()).to_csv("table.csv", index=False)
    assert command("init", "table.csv", "--target", "ring", "--max-bytes", 500).status == 0
    text = Path("experiments.toml").read_text().partition("[experiments.table.models.")[0]
    assert tomllib.loads(text)["experiments"]["table"]["data"]["scaling"] == {"x": 1}
    evolved = QUICK | {"teacher": "linear", "made_up_rows": 500, "child_steps": 60, "max_bytes": 500}
    evolved |= {"required": ["x", "y"]}
    Path("experiments.toml").write_text(f"{text}[experiments.table.models]\nevolved = {toml_value(evolved)}")
    told = 'rescales "y" in floating point'
    assert told in command("run", "experiments.toml", "--workers", 1).out
    assert told in command("export", "runs/experiments/models/table/evolved.json", "--format=c_int", "--out=m.c").out


@pytest.mark.parametrize(
    ("data", "evolved", "message"),
    [
        ({"scaling": 1000}, {}, '"ms" reaches .* does not fit in 16 bits'),
        ({"windows": {"length": 32}}, {"max_ram": 300}, "needs `max_bytes`"),
    ],
)
def test_mistakes_in_a_budget(data, evolved, message, tmp_path):
    data = write_table(tmp_path, "state", motor_log()) | data
    with pytest.raises(evoframe.UsageError, match=message):
        evoframe.run({"experiments": {"a": {"data": data, "models": {"evolved": evolved}}}})

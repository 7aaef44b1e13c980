"""Run exported models as their users would. Each runtime answers with `predict`'s columns, in order."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evoframe import Affine
from evoframe_plugins.exporters import C, Onnx
from tests.models.made_up import MODELS, QUANTITIES

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]


def _linked(centre, **changes):
    scales = (Affine(centre=centre, scale=0.5), Affine(centre=centre + 1, scale=2))
    return replace(MODELS["regression"], target=QUANTITIES.model_copy(update={"scales": scales, **changes}))


def _exposed():
    model = _linked(3, link="log", floor=0.0, exposure="years")
    columns = model.preparation.columns | {"years": "numeric"}
    return replace(model, preparation=model.preparation.model_copy(update={"columns": columns}))


EXPOSED = _exposed()
LINKED = {"log": _linked(3, link="log"), "floor": _linked(1e3, floor=995.0), "both": _linked(3, link="log", floor=0.2)}


def tool(name, *arguments, folder=None, given=None):
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    done = subprocess.run([name, *arguments], cwd=folder, input=given, capture_output=True, check=False)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode()


def chips():
    """The module that builds for chips and emulates them. Without its tools, the test is skipped."""
    if not all(map(shutil.which, ["arm-none-eabi-gcc", "avr-gcc", "simavr"])):
        pytest.skip("needs gcc-arm-none-eabi, gcc-avr and simavr", allow_module_level=True)
    return pytest.importorskip("benchmarks.devices.chips")


def raw_columns(model, rows, kinds=None):
    def raw(column, kind):
        if kind == "date":
            column = (pd.to_datetime(column) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
        return column.fillna("").to_numpy(object) if kind == "nominal" else column.to_numpy(float)

    return {name: raw(rows[name], kind) for name, kind in (kinds or model.preparation.columns).items()}


def through_onnx(model, rows, folder):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    content = Onnx().export(model, "m.onnx").files["m.onnx"]
    onnx.checker.check_model(content, full_check=True)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    outputs = session.run(None, raw_columns(model, rows))
    return [column for output in outputs for column in output.reshape(len(rows), -1).T]


def write_c(model, folder, name="m.c", **options):
    export = C(**options).export(model, name)
    for file, content in export.files.items():
        (folder / file).write_bytes(content)
    return export


def _c_value(value):
    if isinstance(value, str):
        return "(const char[]){" + "".join(f"(char){byte}, " for byte in value.encode()) + "0}" if value else "NULL"
    return "NAN" if np.isnan(value) else float(value).hex()


def through_c(model, rows, folder, float32=False):
    header = write_c(model, folder, float32=float32).files["m.h"].decode()
    members = header[header.index("typedef") : header.index("} m_row")]
    read = list(raw_columns(model, rows, model.preparation.all_columns).values())
    assert len(re.findall(r"^    (double|float|const char)", members, re.MULTILINE)) == len(read)
    table = ",\n".join("{" + (", ".join(_c_value(c[row]) for c in read) or "0") + "}" for row in range(len(rows)))
    target = model.target
    label = 'printf("%s\\n", r.label);'
    array = f'for (int i = 0; i < {target.outputs}; i++) printf("%.17g\\n", r.ARRAY[i]);'
    printing = {
        "classification": label + array.replace("ARRAY", "probabilities"),
        "regression": array.replace("ARRAY", "prediction"),
        "clustering": 'printf("%ld\\n%ld\\n", r.unit, r.cluster);' + (label if target.unit_labels else ""),
    }[target.task]
    (folder / "main.c").write_text(f"""
        #include <math.h>
        #include <stdio.h>
        #include "m.h"
        static const m_row rows[] = {{{table}}};
        int main(void) {{
            for (int row = 0; row < {len(rows)}; row++) {{
                m_result r;
                m_predict(rows + row, &r);
                {printing}
            }}
        }}
    """)
    tool("cc", *STRICT, "-O1", "m.c", "main.c", "-lm", "-o", "m.exe", folder=folder)
    return list(np.array(tool(str(folder / "m.exe")).splitlines(), object).reshape(len(rows), -1).T)


def assert_same(columns, expected):
    for found, (name, wanted) in zip(columns, expected.items(), strict=True):
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(found.astype(float), wanted, rtol=1e-4, atol=1e-4, err_msg=name)
        else:
            assert list(map(str, found)) == list(map(str, wanted)), name

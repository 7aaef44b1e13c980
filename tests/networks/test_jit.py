"""Each test compiles with a cache of its own."""

import errno
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import FunctionType

import pytest

import evoframe
from evoframe.kernels.jit import REGISTER, is_cached, kernel

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
PROBE = """
import numpy as np
from evoframe.kernels.distances import bells
from evoframe.networks import RadialLayer
print(RadialLayer(np.zeros((1, 1)), np.ones(1)).activate(np.ones((1, 1))).item(), sum(bells.stats.cache_hits.values()))
"""


def python(*arguments, folder=None, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], env=os.environ | environment, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "environment",
    [
        {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CPU_NAME": "generic"},
        pytest.param(AVX2, marks=pytest.mark.skipif(REGISTER < 16, reason="needs a CPU with more")),
    ],
    ids=["generic CPU, bounds checked", "AVX2"],
)
def test_the_kernels_equal_the_reference_when_compiled_another_way(tmp_path, environment):
    here = Path(__file__)
    others = [here.parent, "--ignore", here, "-k", "not no_line_can", "-p", "no:cacheprovider"]
    assert " passed" in python("-m", "pytest", "-q", *others, NUMBA_CACHE_DIR=str(tmp_path), **environment)


def test_the_cache_is_used_until_any_kernel_file_changes(tmp_path):
    shutil.copytree(Path(evoframe.__file__).parent, tmp_path / "evoframe", ignore=shutil.ignore_patterns("__pycache__"))

    def probe():
        value, hits = python("-c", PROBE, folder=tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()
        return round(float(value), 3), int(hits)

    assert [probe(), probe()] == [(0.607, 0), (0.607, 1)]
    lanes = tmp_path / "evoframe/kernels/lanes.py"
    lanes.write_text(lanes.read_text().replace("NEGLIGIBLE = 1e-15", "NEGLIGIBLE = 0.9"))
    assert probe() == (0, 0)


def add_one(number):
    return number + 1


def fresh_kernel():
    return kernel(FunctionType(add_one.__code__, globals()))


def test_a_kernel_is_compiled_under_a_lock_that_loading_does_not_need(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    locks = []
    monkeypatch.setattr("filelock.FileLock", lambda path, **_: locks.append(path) or nullcontext())
    assert not is_cached(fresh_kernel())
    assert (fresh_kernel()(1), fresh_kernel()(1), len(locks)) == (2, 2, 1)
    assert is_cached(fresh_kernel())


def flipped(content):
    return content[: len(content) // 2] + bytes(8 * [255]) + content[len(content) // 2 + 8 :]


@pytest.mark.parametrize("damage", [lambda content: b"", flipped], ids=["empty", "flipped"])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_file_is_written_anew(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    fresh_kernel()(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    kernels = fresh_kernel(), fresh_kernel()
    assert [(compiled(1), compiled.stats.cache_hits.total()) for compiled in kernels] == [(2, 0), (2, 1)]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._save_data", full)
    assert fresh_kernel()(1) == 2


def test_kernels_run_uncached_if_no_folder_is_writable():
    refusal = """
from numba.core.caching import _CacheLocator
def refuse(self): raise PermissionError
_CacheLocator.ensure_cache_path = refuse
"""
    assert python("-c", refusal + PROBE).split()[1] == "0"


def test_help_imports_nothing_heavy():
    script = """
import sys
from evoframe.cli import main
sys.argv = ["evoframe", "--help"]
try: main()
finally: print(sorted({"numba", "numpy", "pandas", "pydantic"} & sys.modules.keys()))
"""
    assert python("-c", script).endswith("[]\n")

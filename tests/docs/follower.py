"""Do what a page says, block by block, as a reader would.

A block with a title is saved under that name, `sh` is run, `python` is executed, and `toml` is validated as an
experiment file. A block marked `skip` is left alone, as are other languages.
"""

import importlib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from evoframe.config.plan import Plan
from tests.docs.pages import blocks_of

_NEEDS_A_SHELL = re.compile(r"[|&;<>$`*~(){}]|^\s*(export\s|\w+=)", re.MULTILINE)
_MISSPELT_LANGUAGES = {"bash": "sh", "console": "sh", "shell": "sh", "py": "python"}


def made_up_passengers(rows=120):
    rng = np.random.default_rng(0)
    pclass, female = rng.choice([1, 2, 3], rows, p=[0.25, 0.25, 0.5]), rng.random(rows) < 0.4
    return pd.DataFrame(
        {
            "survived": (2.5 * female - pclass + 1 + rng.normal(size=rows) > 0).astype(int),
            "pclass": pclass,
            "name": [f"Passenger, No. {number}" for number in range(rows)],
            "sex": np.where(female, "female", "male"),
            "age": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(1, 70, rows)),
            "sibsp": rng.poisson(0.5, rows),
            "parch": rng.poisson(0.4, rows),
            "ticket": [f"T {number}" for number in rng.permutation(rows) + 1000],
            "fare": (rng.lognormal(4, 0.4, rows) / pclass**2).round(2),
            "cabin": [f"C{number}" if first else None for number, first in enumerate(pclass == 1)],
            "embarked": rng.choice(["S", "C", "Q", None], rows, p=[0.6, 0.2, 0.17, 0.03]),
        }
    )


class Follower:
    """Works in the current folder. What it installs goes to `private`, and is forgotten by `close`."""

    def __init__(self, command, monkeypatch, private):
        self._command, self._private, self._packages = command, private, private / "packages"
        self._folder, self._session = Path.cwd(), ModuleType("example")
        self._packages.mkdir()
        monkeypatch.syspath_prepend(self._packages)
        monkeypatch.syspath_prepend(self._folder)
        monkeypatch.setitem(sys.modules, self._session.__name__, self._session)
        monkeypatch.setenv("PYTHONPATH", str(self._packages), os.pathsep)
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
        # pip stays off the network, and out of the environment that runs the tests.
        monkeypatch.setenv("PIP_TARGET", str(self._packages))
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_NO_DEPS", "1")
        monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # pip reads this one inverted
        made_up_passengers().to_csv("titanic.csv", index=False)

    def close(self):
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(
                (str(self._packages), str(self._folder))
            ):
                del sys.modules[name]

    def follow(self, page):
        for block in blocks_of(page):
            try:
                self._follow(block)
            except Exception as error:
                error.add_note(f"in the block at {page}:{block.line}")
                raise

    def _follow(self, block):
        if block.skip:
            return
        assert block.language not in _MISSPELT_LANGUAGES, f"write {_MISSPELT_LANGUAGES[block.language]}, to have it run"
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, "utf-8")
        elif block.language == "sh":
            self._run(block.text)
        elif block.language == "python":
            self._execute(block)
        elif block.language == "toml":
            Path("untitled.toml").write_text(block.text, "utf-8")
            Plan("untitled.toml").mistakes.raise_any()

    def _execute(self, block):
        # From a file, because pydantic and evoframe's messages look a class's source up.
        (file := self._private / f"line_{block.line}.py").write_text(block.text, "utf-8")
        importlib.invalidate_caches()
        self._session.__file__ = str(file)
        exec(compile(block.text, file, "exec"), vars(self._session))

    def _run(self, script):
        if _NEEDS_A_SHELL.search(re.sub(r"(^|\s)#.*", "", script)):
            _spawn(["bash", "-e", "-o", "pipefail", "-c", script])
            return
        for line in script.replace("\\\n", " ").splitlines():
            match shlex.split(line, comments=True):
                case ["evoframe", *arguments]:  # In this process, which saves seconds of imports each time.
                    result = self._command(*arguments)
                    assert result.status == 0, f"{line}\n{result.out}{result.err}"
                case ["cd", folder]:
                    os.chdir(folder)
                case [_, *_] as words:
                    _spawn(words)


def _spawn(words):
    result = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600)
    assert result.returncode == 0, f"{shlex.join(words)}\n{result.stdout}{result.stderr}"

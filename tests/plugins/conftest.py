import textwrap
from pathlib import Path

import pytest

from tests.samples import mixed_table

_IMPORTS = "import sys\nimport numpy as np\nimport pandas as pd\nimport evoframe\nfrom evoframe import *\n"


@pytest.fixture(autouse=True)
def _never_draw(no_report):
    pass


@pytest.fixture
def plugin(command):
    """Write `mine.py` beside `table.csv`. Return how a message names its line that ends with `# here`."""
    mixed_table(60).drop(columns="amount").to_csv("table.csv", index=False)

    def write(source, file="mine.py"):
        lines = (_IMPORTS + "from evoframe.networks import *\n" + textwrap.dedent(source)).splitlines()
        Path(file).write_text("\n".join(lines) + "\n")
        return next((f"{Path(file).name}, line {n}:" for n, line in enumerate(lines, 1) if line.endswith("# here")), "")

    return write

"""Measure the price of each part of the integer C, for evoframe/networks/integer/flash_estimate.py."""

import tempfile
from pathlib import Path

import numpy as np
import typer
from scipy.optimize import LinearConstraint, milp

from benchmarks.devices.chips import CortexM0
from evoframe.networks.integer.flash_estimate import PRICES, Outline
from evoframe_plugins.exporters import CInt
from tests.exporters.made_up_integers import extreme_rows, integer_model


def measured(seed: int, folder: Path) -> tuple[Outline, int, int, int]:
    """Of a random network: its outline, and the bytes of its code, of its tables and of its RAM."""
    model, scaling = integer_model(seed)
    for name, content in CInt(scaling=scaling).export(model, "m.c").files.items():
        (folder / name).write_bytes(content)
    network = model.in_integers(scaling)
    outline = network.outline(model.target)
    tables = outline.tables(sum(map(len, network.program.units)))
    program = CortexM0(folder / "m.c", "m_predict")
    return outline, program.flash - tables, tables, program.run(extreme_rows(network, 1)[:1]).ram


def main(networks: int = 1000, first_seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        found = [measured(first_seed + n, Path(folder)) for n in range(networks)]
    outlines, code, tables, ram = zip(*found, strict=True)
    spare = np.subtract([outline.ram for outline in outlines], ram)
    print(f"The estimate of RAM is {spare.min()} to {spare.max()} bytes too high.")
    parts, sizes = np.array([list(outline.parts().values()) for outline in outlines]), np.add(code, tables)
    excess = parts @ [PRICES[part] for part in outlines[0].parts()] - code
    print(f"Today's prices are {excess.min()} to {excess.max()} bytes too high, and {max(excess / sizes):.1%} at most.")
    # The least mean excess, as a share of the size, with which no estimate is too low.
    best = milp((parts / sizes[:, None]).sum(0), constraints=LinearConstraint(parts, lb=code), integrality=1)
    print("These would just do:", dict(zip(outlines[0].parts(), best.x.round().astype(int).tolist(), strict=True)))


if __name__ == "__main__":
    typer.run(main)

"""Measure the price of each part of the C that follows a log, for evoframe/networks/integer/stream.py."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from scipy.optimize import LinearConstraint, milp, nnls

from benchmarks.devices.chips import CortexM0, StreamingM0
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.integer.stream import FLASH, INSTRUCTIONS, StreamOutline
from evoframe_plugins.exporters import CInt
from tests.logs.made_up_streams import stream_model


def measured(seed: int, folder: Path) -> tuple[StreamOutline, int, int, float]:
    """Of random features: their outline, the bytes of their code, the RAM to spare, and the instructions."""
    model, log = stream_model(seed, 200 if seed % 40 == 39 else None, windows=2)
    integer, plain = model.in_integers(), model.preparation.model_copy(update={"windows": None})
    alone = replace(
        model, preparation=plain, network=RoundedNetwork(model.network.topology, model.network.weights, integer)
    )
    for stem, own in ("m", model), ("n", alone):
        for name, content in CInt().export(own, f"{stem}.c").files.items():
            (folder / name).write_bytes(content)
    whole, network = StreamingM0(folder / "m.c", "m"), CortexM0(folder / "n.c", "n_predict")
    outline = integer.stream(model.preparation).outline
    samples = log.to_numpy(f"<i{outline.windows.sample_bits // 8}")
    run = whole.stream(samples, counted=range(outline.windows.length - 1))
    opened = sum(time // outline.windows.hop + 1 for time in range(outline.windows.length - 1))
    each = run.instructions * (outline.windows.length - 1) / opened
    spare = integer.footprint(model.preparation, model.target).ram - run.ram
    return outline, whole.flash - network.flash - outline.tables, spare, each


def main(streams: int = 400, first_seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        found = [measured(first_seed + n, Path(folder)) for n in range(streams)]
    outlines, code, spare, instructions = zip(*found, strict=True)
    print(f"The estimate of RAM is {min(spare)} to {max(spare)} bytes too high.")
    parts = np.array([[outline.parts()[part] for part in FLASH] for outline in outlines], int)
    excess = parts @ list(FLASH.values()) - code
    print(f"Today's prices are {excess.min()} to {excess.max()} bytes too high, and {excess.mean():.0f} on average.")
    best = milp(parts.sum(0), constraints=LinearConstraint(parts, lb=code), integrality=1)
    print("These would just do:", dict(zip(FLASH, best.x.round().astype(int).tolist(), strict=True)))
    counts = (
        np.array([[outline.steps()[part] for part in INSTRUCTIONS] for outline in outlines])
        / np.array(instructions)[:, None]
    )
    misses = np.quantile(np.abs(counts @ list(INSTRUCTIONS.values()) - 1), 0.9)
    fitted = nnls(counts, np.ones(len(counts)))[0].round().astype(int).tolist()
    print(
        f"Nine in ten counts of instructions are within {misses:.0%}. Best:",
        dict(zip(INSTRUCTIONS, fitted, strict=True)),
    )


if __name__ == "__main__":
    typer.run(main)

"""The exporter `c_int`."""

import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import FiniteFloat

from evoframe.api import Export, TrainedModel
from evoframe.networks import IntegerNetwork
from evoframe_plugins.exporters.c_files import CExporter
from evoframe_plugins.exporters.c_stream import about_stream, stream_facts
from evoframe_plugins.exporters.c_text import Tables, member_names

_MEANINGS = {
    "logistic": "The second class's log-odds are",
    "softmax": "The probabilities are the softmax of each class's",
    "sigmoid": "The probabilities are in proportion to the sigmoid of each class's",
    "shares": "The probabilities are in proportion to each class's",
}
_PARTS = {
    "weekday": "its weekday, from 0 for Monday to 6",
    "hour": "its hour, with the minutes as a fraction",
    "season": "fmod(days since 1970, 365.2425), or about the days since 1 January",
}


class CInt(CExporter):
    """C99 in integers only, for small chips: no division, no heap and no library."""

    name = "c_int"
    only_graphs = True
    scaling: dict[str, tuple[FiniteFloat, FiniteFloat]] = {}
    """By column, a scale and an offset: x is then the value times the scale, plus the offset."""

    def export(self, model: TrainedModel, file_name: str) -> Export:
        facts, summary = self._facts(model, self._prefix(file_name))
        return Export(self._files(file_name, "integer", facts), summary)

    def _facts(self, model: TrainedModel, prefix: str) -> tuple[dict[str, Any], str]:
        """For the templates, and for the user."""
        network, columns = model.in_integers(self.scaling), model.preparation.all_columns
        shapes = dict(zip(network.program.codes, network.shapes, strict=True))
        codes = {kind: [code for code in shapes if shapes[code].kind == kind] for kind in ("ramp", "parabolas")}
        facts = {
            "network": network,
            "program": network.program,
            "target": model.target,
            "codes": codes | {"folds": [code for code in shapes if shapes[code].folds]},
            "kinds_of_columns": columns,
            "members": member_names(coding.name for coding in network.codings),
            "read": {coding.name for coding in network.read},
            "scales": (scales := _scales(network, model)),
            "fixed_points": [_fixed_point(step, offset, model) for step, offset in scales],
            "parts": _PARTS,
            "meaning": _MEANINGS.get(network.output),
        }
        stream, (flash, ram) = network.stream(model.preparation), network.footprint(model.preparation, model.target)
        facts |= _tables(network, model, prefix)
        facts |= stream_facts(stream, prefix, [coding.whole_terms for coding in network.codings] if stream else ())
        read = {coding.column for coding in network.read}
        reads = f"{prefix}_predict reads {len(read):,} of {len(columns):,} columns."
        size = (
            f"With {network.bits}-bit weights, on a Cortex-M0 it takes at most {flash:,} bytes of flash, code and "
            f"tables, and {ram:,} bytes of RAM."
        )
        sentences = (
            [about_stream(stream, prefix), size] if stream else [reads, size, *self._about_scalings(network, model)]
        )
        return facts, " ".join(sentences)

    def _about_scalings(self, network: IntegerNetwork, model: TrainedModel) -> Iterator[str]:
        fixed = {coding.column for coding in network.codings if coding.rescaling}
        if fixed & self.scaling.keys():
            price = network.flash(model.target) - model.in_integers().flash(model.target)
            yield f"Fixed scalings take {price:,} of the bytes of flash. `max_bytes` counts those in `data.scaling`."
        if network.need_of_floats:
            yield network.need_of_floats
        for name in self.scaling:
            if name not in fixed:
                warnings.warn(
                    f'The model does not read the value of "{name}", so that scaling has no effect.', stacklevel=1
                )


def _tables(network: IntegerNetwork, model: TrainedModel, prefix: str) -> dict[str, Any]:
    program, decision, tables = network.program, network.decision(model.target.costs), Tables()
    tables.integers(f"uint{program.word_bits}_t", f"{prefix}_words", [program.indicators, *program.units])
    curves = {
        code: (tables.integers("uint16_t", f"{prefix}_curve_{code}", [shape.heights]), shape.segment_bits)
        for code, shape in zip(program.codes, network.shapes, strict=True)
        if shape.heights
    }
    if place_bits := 8 * network.outline(model.target).place_bytes:
        tables.integers(f"uint{place_bits}_t", f"{prefix}_places", [network.places])
    codings = (network.codings[place] for place in network.number_places)
    owns = {place: coding.rescaling for place, coding in enumerate(codings) if coding.rescaling}
    if owns:
        rows = [(place << 4 | own.shift, own.factor, own.offset) for place, own in owns.items()]
        tables.integers("int32_t", f"{prefix}_rescalings", rows)
    if decision.costs:
        tables.integers("uint16_t", f"{prefix}_costs", decision.costs)
    sizes = {"rescalings": len(owns), "place_bits": place_bits}
    return {"tables": tables.definitions, "curves": curves, "decision": decision} | sizes


class _FixedPoint(NamedTuple):
    """A target's value in steps of 10^-decimals is (score * factor >> 16) + offset, and no less than `least`."""

    decimals: int
    factor: int
    offset: int
    least: int | None


def _fixed_point(step: float, offset: float, model: TrainedModel) -> _FixedPoint | None:
    """With as many decimals as a score resolves. None if the value is no straight line, or outgrows 32 bits."""
    target = model.target
    if target.task != "regression" or target.link != "identity" or not 1e-300 < step < 1e300:
        return None
    decimals = math.floor(-math.log10(step))
    unit = 10.0**decimals
    if max(abs(offset), abs(target.floor or 0)) * unit >= 2**30:
        return None
    least = None if target.floor is None else round(target.floor * unit)
    return _FixedPoint(decimals, round(step * unit * 2**16), round(offset * unit + 0.5), least)


def _scales(network: IntegerNetwork, model: TrainedModel) -> list[tuple[float, float]]:
    """A step and an offset for each score; a target's are in its own units, on its link's scale."""
    if model.target.task != "regression":
        return list(network.scales)
    return [
        (step / own.scale, (offset - own.offset) / own.scale + own.centre)
        for (step, offset), own in zip(network.scales, model.target.scales, strict=True)
    ]

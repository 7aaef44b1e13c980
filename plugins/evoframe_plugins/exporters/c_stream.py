"""What the exports to C add for a log: the tables and the names with which they follow its samples."""

from collections.abc import Sequence
from typing import Any

from evoframe.networks import Stream
from evoframe_plugins.exporters.c_text import Tables, member_names


def stream_facts(stream: Stream | None, prefix: str, rescalings: Sequence[tuple[int, int, int]] = ()) -> dict[str, Any]:
    """`rescalings` has a shift, a centre and a factor for each feature, if the network takes integers."""
    if stream is None:
        return {"stream": None}
    windows, tables, statistics = stream.outline.windows, Tables(), stream.statistic_words
    if rescalings:
        logs = [windows.features[name].log for name in stream.names]
        scales = [
            (centre % 2**16, log << 15 | factor) for (_, centre, factor), log in zip(rescalings, logs, strict=True)
        ]
        tables.integers("uint16_t", f"{prefix}_scales", scales)
        statistics = [(own[0] | shift, *own[1:]) for own, (shift, _, _) in zip(statistics, rescalings, strict=True)]
    tables.integers(f"uint{stream.outline.word_bits}_t", f"{prefix}_steps", [*stream.signal_words, *statistics])
    if windows.sample_bits > 16:
        narrowing = [(sensor.shift, sensor.centre) for sensor in windows.channels.values()]
        tables.integers("int32_t", f"{prefix}_narrowing", narrowing)
    return {
        "stream": stream,
        "windows": windows,
        "stream_tables": tables.definitions,
        "channel_names": member_names(windows.channels),
        "signal_kinds": Stream.KINDS,
        "is_rescaled": bool(rescalings),
    }


def about_stream(stream: Stream, prefix: str) -> str:
    outline, count = stream.outline, len(stream.names)
    return (
        f"{prefix}_push computes {count:,} of {len(outline.windows.features):,} features, in about "
        f"{outline.instructions:,} instructions for each sample, and answers every {outline.windows.hop:,} samples."
    )

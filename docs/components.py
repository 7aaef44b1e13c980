"""Write components.md from the bundled components' classes: `python docs/components.py`."""

from collections.abc import Iterator
from pathlib import Path

from evoframe.registry import KINDS, Registry
from evoframe.registry.catalogue import options_of, purpose_of, traits_of

PAGE = Path(__file__).with_suffix(".md")
_INTRODUCTION = """\
# Components

This page is generated from the classes: run `python docs/components.py` after changing one. `evoframe plugins [KIND]`
prints the same, with the components of your own [plugins](plugins.md).

An [experiment file](experiments.md) gives a component as a bare name, or as a table of `use` and its options, such as
`{ use = "kfold", k = 5 }`. An option with no default is unset unless you set it. Search defaults, and so exact scores,
may improve between versions.
"""


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _section(kind: str, component: type) -> Iterator[str]:
    yield from (f"### {kind} `{component.name}`", "", f"{purpose_of(component)} {traits_of(component)}".strip(), "")
    if options := options_of(component):
        yield from (_row("Option", "Takes", "Default", "Meaning"), "|---|---|---|---|")
        for name, takes, default, about in options:
            yield _row(f"`{name}`", takes, default if default in ("", "required") else f"`{default}`", about)
        yield ""


def reference() -> str:
    registry = Registry()
    bundled = {
        kind: [c for c in registry.components(kind).values() if c.__module__.startswith("evoframe_plugins.")]
        for kind in KINDS
    }
    lines = [_INTRODUCTION, _row("Kind", "Names"), "|---|---|"]
    for kind, components in bundled.items():
        lines.append(_row(kind, ", ".join(f"[`{c.name}`](#{kind}-{c.name})" for c in components)))
    lines.append("")
    for kind, components in bundled.items():
        lines += [f"## {KINDS[kind].hook.removeprefix('evoframe_').capitalize()}", ""]
        lines += [line for component in components for line in _section(kind, component)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")

"""Write components.md from the bundled components' classes: `python docs/components.py`."""

from collections.abc import Iterator
from pathlib import Path

from evoframe.registry import KINDS, Registry
from evoframe.registry.catalogue import options_of, purpose_of, traits_of

PAGE = Path(__file__).with_suffix(".md")
_INTRODUCTION = """\
# Components

Look here for the name of a bundled component, its options and their defaults. In an [experiment file](experiments.md),
you choose a component by its name, as in `"kfold"`, or give it options, as in `{ use = "kfold", k = 5 }`. An option
with no default is unset unless you set it. The search's defaults may improve between versions.

`evoframe plugins [KIND]` prints the same list, together with the components of your own [plugins](plugins.md).

<!-- This page is generated from the classes. After changing one, run `python docs/components.py`. -->
"""


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _section(kind: str, component: type, earlier: list[type]) -> Iterator[str]:
    yield from (f"### {kind} `{component.name}`", "", f"{purpose_of(component)} {traits_of(component)}".strip(), "")
    options = options_of(component)
    for other in earlier:
        differing = [option for option in options if option not in options_of(other)]
        if other.model_fields.keys() == component.model_fields.keys() and 0 < 2 * len(differing) < len(options):
            yield from (f"It has the options of [`{other.name}`](#{kind}-{other.name}), with these differences:", "")
            options = differing
            break
    if options:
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
        for number, component in enumerate(components):
            lines += _section(kind, component, components[:number])
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")

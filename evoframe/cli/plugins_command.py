"""`evoframe plugins`."""

from typing import Annotated

import typer

from evoframe.cli.arguments import Plugins, registry_with


def plugins(
    kind: Annotated[str | None, typer.Argument(help="Show this kind only, such as mutation.")] = None,
    plugin: Plugins = None,
) -> None:
    """List components, their options and origins."""
    from rich.padding import Padding
    from rich.text import Text

    from evoframe.cli.display.terminal import console
    from evoframe.errors import UsageError, unknown
    from evoframe.registry import KINDS
    from evoframe.registry.catalogue import options_of, purpose_of, traits_of

    chosen = [name for name, row in KINDS.items() if kind in (None, name, row.hook.removeprefix("evoframe_"))]
    if not chosen:
        raise UsageError(unknown("kind", kind, KINDS))
    registry, screen = registry_with(plugin), console()
    for name in chosen:
        screen.print(Text.assemble((name, "bold underline"), (f"  hook {KINDS[name].hook}", "dim")))
        for component in registry.components(name).values():
            screen.print(
                Text.assemble((f"  {component.name}", "bold"), (f"  from {registry.origins[component]}", "dim"))
            )
            if about := f"{purpose_of(component)} {traits_of(component)}".strip():
                screen.print(Padding(Text(about), (0, 0, 0, 4), expand=False))
            for option in options_of(component):
                default = f" = {option.default}" if option.default not in ("", "required") else ""
                takes = option.takes + (", required" if option.default == "required" else "")
                line = Text.assemble((option.name, "cyan"), default, (f"  ({takes})  ", "dim"), option.about)
                screen.print(Padding(line, (0, 0, 0, 6), expand=False))
        screen.print()

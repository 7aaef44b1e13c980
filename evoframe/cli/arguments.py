"""What several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from evoframe.registry import Registry

ExperimentFile = Annotated[Path, typer.Argument(help="The experiment file.", show_default=False)]
ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file in a run's models folder.", show_default=False)
]
Plugins = Annotated[list[Path] | None, typer.Option(help="Also load this plugin file.", metavar="FILE")]


def registry_with(plugins: list[Path] | None) -> "Registry":
    from evoframe.registry import PluginFile, Registry

    return Registry([PluginFile.read(path) for path in plugins or ()])

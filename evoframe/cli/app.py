"""The table of commands."""

from typing import Annotated

import typer

from evoframe.cli.compare_command import compare
from evoframe.cli.export_command import export
from evoframe.cli.init_command import init
from evoframe.cli.inspect_command import inspect
from evoframe.cli.plugins_command import plugins
from evoframe.cli.predict_command import predict
from evoframe.cli.prepare_command import prepare
from evoframe.cli.report_command import report
from evoframe.cli.run_command import run

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("evoframe", version("evoframe"))
        raise typer.Exit


@app.callback()
def evoframe(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Evolve small neural networks for tables, and learn honestly how well they generalise."""


for command in (run, init, inspect, prepare, plugins, predict, export, report, compare):
    app.command()(command)

"""The table of commands."""

from typing import Annotated

import typer

from evoframe.cli import compare_command, model_commands, plugin_commands, report_command, run_commands, table_commands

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


for command in (
    run_commands.run,
    table_commands.init,
    table_commands.inspect,
    run_commands.prepare,
    plugin_commands.plugins,
    model_commands.predict,
    model_commands.export,
    report_command.report,
    compare_command.compare,
):
    app.command()(command)

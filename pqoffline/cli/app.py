"""The subcommands, one line each."""

from typing import Annotated

import typer

from pqoffline import _core
from pqoffline.cli.bench import bench
from pqoffline.cli.board import board
from pqoffline.cli.doctor import doctor
from pqoffline.cli.kat import kat
from pqoffline.cli.keys import inspect, keygen, precompute, sign, verify
from pqoffline.cli.reproduce import reproduce
from pqoffline.cli.schemes import schemes
from pqoffline.cli.trace import trace

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(reproduce)
app.command()(bench)
app.command()(keygen)
app.command()(precompute)
app.command()(sign)
app.command()(verify)
app.command()(inspect)
app.add_typer(board, name="board")
app.command()(kat)
app.command()(schemes)
app.command()(doctor)
board.command()(trace)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Post-quantum signatures with an offline phase, and the tools to measure them."""
    if version:
        print(f"pqoffline {_core.build_info().version}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)

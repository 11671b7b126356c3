"""The entry point: gather the commands, and turn bad input into a message and exit status 2."""

import atexit
import gc
import os
import sys
import threading
from typing import Annotated

import typer

from halfspace_spec.discovery import modules_of
from halfspace_spec.errors import BadInput
from halfspace_verification.reports.streams import complain, forgiving_streams, require_delivered
from halfspace_verification.verdicts import EXIT_BAD_INPUT


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="halfspace",
        help="The executable specification of 'Replicable Learning of Large-Margin Halfspaces'.",
        epilog="New here? Try `halfspace explain theorem-1.3`, and then `halfspace verify`.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_own_options)
    for module in modules_of("halfspace_verification.cli.commands"):
        app.command()(getattr(module, module.__name__.rpartition(".")[2]))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("halfspace", version("replicable-halfspaces"))
        raise typer.Exit


def _own_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    with forgiving_streams():
        try:
            try:
                build_app()(arguments, prog_name="halfspace")
            except SystemExit as stop:
                if not stop.code:
                    require_delivered()
                raise
        except BadInput as error:
            complain(error)
            sys.exit(EXIT_BAD_INPUT)


def run() -> None:
    """The installed command. It does not wait for chunks that Ctrl-C or a time budget gave up."""
    # The number of a closed standard stream would go to the next file opened, such as a checkpoint.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.argv[1:2] in (["learn"], ["predict"], ["verify"], ["explain"], ["plan"]):
        # Scanning the libraries' objects for garbage takes a quarter of a short run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    try:
        main()
    except SystemExit as stop:
        abandoned = stop.code and any(not thread.daemon for thread in threading.enumerate()[1:])
        # These two have flushed all that they write, and unloading takes a tenth of a short run.
        if abandoned or sys.argv[1:2] in (["learn"], ["predict"]):
            os._exit(stop.code if isinstance(stop.code, int) else int(stop.code is not None))
        raise

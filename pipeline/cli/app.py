"""The commands, gathered."""

import logging
import sys
from typing import Annotated

import typer

from pipeline.cli import (
    assistant,
    audits,
    books,
    builds,
    decisions,
    ocr,
    projects,
    relay,
    revising,
    versions,
)
from pipeline.cli.console import prepare_terminal
from pipeline.contracts.errors import KaojuError, explaining

app = typer.Typer(
    help="From a research idea and classical Chinese books to a cited manuscript.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (projects, books, builds, revising, decisions, audits, versions, assistant):
    app.add_typer(group.commands)
app.add_typer(relay.commands, name="relay")
app.add_typer(ocr.commands, name="ocr")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"kaoju {version('kaoju')}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", callback=_print_version, is_eager=True, help="Print the version."
)


@app.callback()
def _options(_: Annotated[bool, _VERSION] = False) -> None:
    pass


def run() -> None:
    prepare_terminal()
    try:
        with explaining():
            app(prog_name="kaoju")
    except KaojuError as error:
        logging.getLogger(__name__).error("%s", error)
        sys.exit(1)

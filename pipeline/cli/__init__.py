"""The `kaoju` command."""

import logging
import sys

import typer

from pipeline.build.terminal import prepare_terminal
from pipeline.cli import (
    auditing,
    books,
    building,
    citing,
    keeping,
    ocr,
    relaying,
    reviewing,
    starting,
    validating,
)
from pipeline.errors import KaojuError, from_os_error

app = typer.Typer(
    help="From a research idea and classical Chinese books to a cited manuscript.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (starting, books, citing, building, reviewing, auditing, validating, keeping):
    app.add_typer(group.commands)
app.add_typer(relaying.commands, name="relay")
app.add_typer(ocr.commands, name="ocr")


def main() -> None:
    prepare_terminal()
    try:
        app(prog_name="kaoju")
    except (KaojuError, OSError) as error:
        message = from_os_error(error) if isinstance(error, OSError) else error
        logging.getLogger(__name__).error("%s", message)
        sys.exit(1)

"""`kaoju build`."""

from enum import StrEnum, auto
from typing import Annotated

import typer

from pipeline.build.running import run_build

commands = typer.Typer()


class Until(StrEnum):
    """Tasks of `dodo.py` at which a person may want to stop and read."""

    PROPOSAL = auto()
    FRAGMENTS = auto()
    CORPUS = auto()
    OUTLINE = auto()
    DRAFT = auto()


@commands.command()
def build(
    name: Annotated[str | None, typer.Argument(help="The project. Default: all.")] = None,
    until: Annotated[
        Until | None, typer.Option(case_sensitive=False, help="Stop after this.")
    ] = None,
    frozen: Annotated[
        bool, typer.Option("--frozen", help="Use stored replies only, and ask no model.")
    ] = False,
) -> None:
    """Build what is stale."""
    raise typer.Exit(run_build(name, until, frozen))

"""`kaoju init` and `kaoju new`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline.build import scaffold
from pipeline.cli.options import Scope
from pipeline.contracts.project import DEFAULT_CORPUS
from pipeline.errors import KaojuError

commands = typer.Typer()


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to make it.")] = Path(),
) -> None:
    """Make a workspace with the demo project."""
    scaffold.make_workspace(folder)
    typer.echo(f"The workspace is ready in {folder.resolve()}")
    typer.echo("Next: run 'kaoju build' there. The demo needs no key.")


@commands.command()
def new(
    name: Annotated[str, typer.Argument(help="A short name, used for its folders.")],
    idea: Annotated[str | None, typer.Option(help="What you want to study.")] = None,
    scope: Scope = None,
) -> None:
    """Start a project. In a terminal, it asks for what is missing."""
    scaffold.check_new(name)
    if sys.stdin.isatty() and not (idea and scope):
        from pipeline.build import library
        from pipeline.cli import asking

        idea = idea or asking.ask_idea()
        scope = scope or asking.ask_scope(library.shelves(Path(DEFAULT_CORPUS)))
    if not idea:
        raise KaojuError("--idea is missing", "run the command again with --idea TEXT.")
    project = scaffold.make_project(name, idea, scope or [])
    typer.echo(f"Wrote {project.file}")
    if not project.settings.scope:
        typer.echo(f"It has no books yet: add a 'scope', or put texts in {project.sources.folder}")
    typer.echo(f"Next: kaoju build {name} --until proposal")

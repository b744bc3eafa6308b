"""`kaoju init` and `kaoju new`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline.build import scaffold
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
    scope: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A book, class or division. May be repeated."),
    ] = None,
) -> None:
    """Start a project. In a terminal, it asks for what is missing."""
    scaffold.check_new(name)
    idea = idea or _ask("--idea", "What do you want to study?")
    scope = scope or [_ask("--scope", "Which books? Give ids such as KR1e0122 or KR3j:")]
    project = scaffold.make_project(name, idea, scope)
    typer.echo(f"Wrote {project.file}")
    typer.echo(f"Next: kaoju build {name} --until proposal")


def _ask(option: str, question: str) -> str:
    if not sys.stdin.isatty():
        raise KaojuError(f"{option} is missing", f"run the command again with {option}.")
    import questionary

    return str(questionary.text(question).unsafe_ask())

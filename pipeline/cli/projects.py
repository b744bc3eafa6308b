"""`kaoju init`, `new`, `connect`, `approve` and `doctor`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline.api import KaojuError, Workspace
from pipeline.cli.console import HERE
from pipeline.cli.options import AsJson, Name, Scope, report

commands = typer.Typer()


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to make it.")] = Path(),
) -> None:
    """Make a workspace with the demo project."""
    typer.echo(f"The workspace is ready in {Workspace.create(folder).path.resolve()}")
    typer.echo("Next: run 'kaoju build' there. The demo needs no key.")


@commands.command()
def new(
    name: Annotated[str, typer.Argument(help="A short name, used for its folders.")],
    idea: Annotated[str | None, typer.Option(help="What you want to study.")] = None,
    scope: Scope = None,
    domain: Annotated[
        str, typer.Option(help="history for a paper; education or policy for a decision.")
    ] = "history",
) -> None:
    """Start a project. In a terminal, it asks for what is missing."""
    HERE.check_new(name)
    needs_books = not scope and domain.lower() == "history"
    if sys.stdin.isatty() and (needs_books or not idea):
        from pipeline.cli import questions

        idea = idea or questions.ask_idea()
        scope = questions.ask_scope(HERE.book_classes()) if needs_books else scope
    if not idea:
        raise KaojuError("--idea is missing", "run the command again with --idea TEXT.")
    project = HERE.new_project(name, idea, scope or [], domain)
    report("new_project", project, has_books=any(map(str.strip, scope or [])))


@commands.command()
def connect(
    server: Annotated[
        str | None, typer.Argument(help="A provider, such as deepseek, or a server's address.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Its name there.")] = None,
    role: Annotated[
        list[str] | None, typer.Option(help="Only for this role, such as llm2. May be repeated.")
    ] = None,
) -> None:
    """Set a model in kaoju.yaml. In a terminal, it asks for what is missing, and for the key."""
    from pipeline.cli import questions

    if server == "offline":
        model = model or server
    if sys.stdin.isatty():
        server, model = server or questions.ask_provider(), model or questions.ask_model()
    if not (server and model):
        raise KaojuError(
            "the provider or --model is missing", "run 'kaoju connect PROVIDER --model NAME'."
        )
    key = questions.ask_key if sys.stdin.isatty() else None
    connection = HERE.connect(server, model, roles=role or [], key=key)
    report("connection", connection, model=model, roles=role)


@commands.command()
def approve(name: Name) -> None:
    """Pin the models of all roles. The project then refuses any others until approved again."""
    project = HERE.project(name)
    report("approval", project.approve(), name=project.name)


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Try pandoc and each role's model. It sends each model one short request."""
    report("doctor", findings := HERE.doctor(), as_json)
    raise typer.Exit(not all(finding.ok for finding in findings))

"""`kaoju build`, `estimate`, `upgrade`, `open`, `review`, `add` and `overrule`."""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from pipeline.api import KaojuError, Workspace
from pipeline.cli.console import HERE, Console
from pipeline.cli.options import AsJson, Name, report

commands = typer.Typer()


class Until(StrEnum):
    """The milestones of `dodo.py`."""

    PROPOSAL = auto()
    FRAGMENTS = auto()
    CORPUS = auto()
    RECORDS = auto()
    OUTLINE = auto()
    CLAIMS = auto()
    DRAFT = auto()


@commands.command()
def build(
    name: Annotated[str | None, typer.Argument(help="The project. Default: all.")] = None,
    until: Annotated[
        Until | None,
        typer.Option(
            case_sensitive=False, metavar="STEP", help=f"Stop after one of: {', '.join(Until)}."
        ),
    ] = None,
    frozen: Annotated[
        bool, typer.Option("--frozen", help="Use stored replies only, and ask no model.")
    ] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Ask again what got no usable reply.")
    ] = False,
    budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="TOKENS", help="The most that this build may spend."),
    ] = None,
    afresh: Annotated[
        bool,
        typer.Option(
            "--afresh", help="Write the paper as if for the first time, and not by patches."
        ),
    ] = False,
) -> None:
    """Build what is stale."""
    for project in HERE.chosen(name) if afresh else ():
        project.start_afresh()
    built = HERE if name is None else HERE.project(name)
    with Console() as console:
        result = built.build(until, frozen=frozen, retry=retry, budget=budget, progress=console)
        console.sum_up(result)


@commands.command()
def estimate(name: Name, as_json: AsJson = False) -> None:
    """Say what the next build will ask and cost, without asking anything."""
    report("estimate", HERE.project(name).estimate(), as_json)


@commands.command()
def upgrade(
    name: Name,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Only say what it would do. Nothing is written or sent."),
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do it without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Move a project to the newest edition, after saying what that changes and costs."""
    project = HERE.project(name)
    plan = project.plan_upgrade()
    report("upgrade", plan, as_json, folder=project.path)
    if dry_run or not plan.is_needed:
        return
    if not (yes or sys.stdin.isatty()):
        remedy = f"run 'kaoju upgrade {project.name} --yes' to go ahead."
        raise KaojuError("nothing was changed, since there is no terminal to ask in", remedy)
    if not (yes or typer.confirm("Upgrade now?", err=True)):
        typer.echo("Nothing was changed.", err=True)
        return
    with Console(sys.stderr if as_json else None) as console:
        console.sum_up(project.upgrade(progress=console))
    typer.echo(f"{project.name} is at edition {plan.to_edition}.", err=as_json)


Port = Annotated[int, typer.Option(min=0, max=65535, help="Default: the workspace's usual one.")]
Browser = Annotated[bool, typer.Option(help="Whether to open the page.")]


@commands.command("open")
def open_workbench(port: Port = 0, browser: Browser = True) -> None:
    """Open the workbench, in which all of this is done in a browser."""
    _serve(Workspace(".") if any(Path().iterdir()) else Workspace.create("."), port, browser, "")


@commands.command()
def review(name: Name, port: Port = 0, browser: Browser = True) -> None:
    """Open the workbench at a project's evidence."""
    from pipeline.api.review import check_reviewable

    project = HERE.project(name)
    check_reviewable(project._folder)
    _serve(Workspace("."), port, browser, f"#/{quote(project.name, safe='')}/evidence")


def _serve(workspace: Workspace, port: int, browser: bool, place: str) -> None:
    import webbrowser

    from pipeline.web.server import serve

    def announce(address: str) -> None:
        typer.echo(f"The workbench is at {address}{place}\nLeave this window open. Ctrl-C stops.")
        if browser and sys.stdin.isatty():
            webbrowser.open(address + place)

    serve(workspace, port, announce)


@commands.command()
def add(
    name: Name,
    piece_id: Annotated[str, typer.Argument(metavar="PIECE", help="Its id, as 'search' gives it.")],
    theme: Annotated[
        str | None, typer.Option(help="By default, the one that the page names.")
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="SUBSECTION", help="Its number or title. By default, the likeliest."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a page of any book to the evidence, and have the paper cite it."""
    report("added", HERE.project(name).add(piece_id, theme=theme, to=to), as_json, name=name)


@commands.command()
def overrule(
    name: Name,
    subsection: Annotated[str, typer.Argument(help="Its number, such as 2.1.3, or its title.")],
    verdict: Annotated[
        str | None,
        typer.Argument(help="可立论, 存疑, 不成立 or 证据不足. Without one, yours is taken back."),
    ] = None,
    reason: Annotated[str, typer.Option(help="Why. The checklist shows it.")] = "",
) -> None:
    """Give a claim your own verdict in place of the formula's."""
    entry = HERE.project(name).overrule(subsection, verdict, reason)
    typer.echo(f"{'Recorded' if entry else 'Taken back'}. Next: kaoju build {name}")

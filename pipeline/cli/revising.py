"""`kaoju revise`, `merge` and `versions`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.api import KaojuError
from pipeline.cli.console import HERE, Console
from pipeline.cli.console import say as console_says
from pipeline.cli.options import AsJson, Name, print_json
from pipeline.cli.options import report as show
from pipeline.contracts.phrasebook import Phrasebook

if TYPE_CHECKING:
    from pipeline.api.revising import Revision
    from pipeline.manuscript.word.merging import Conflict, Side

commands = typer.Typer()
say = Phrasebook("cli/revising")

_FILE = re.compile(r"[^\n，。；]+\.(docx?|md|markdown|txt|pdf)", re.IGNORECASE)


@commands.command()
def revise(
    name: Name,
    instruction: Annotated[
        str | None,
        typer.Argument(help="What to change. Default: what the comments of a merged docx ask."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A referee's report: docx, md, txt or PDF.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Accept every change, but those to your own paragraphs.")
    ] = False,
    accept: Annotated[
        str | None, typer.Option(metavar="1,3", help="Accept these changes, by number.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what it will ask and cost.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Propose changes to the paper, and keep those that you accept."""
    project, named = HERE.project(name), _numbers(accept)
    if instruction and not report and _FILE.fullmatch(instruction):
        report, instruction = Path(instruction), None
    if dry_run:
        return show("estimate", project.estimate_revision(instruction, report=report), as_json)
    with Console(sys.stderr) as console:
        revision = project.revise(instruction, report=report, progress=console)
    asks = sys.stdin.isatty() and not (yes or accept or as_json)
    if not (asks or as_json):
        typer.echo("\n\n".join(say("change", change=change) for change in revision.changes))
    accepted = _ask(revision) if asks else sorted({*revision.without_your_words * yes, *named})
    if is_decided := bool(asks or yes or accept):
        project.accept(revision, accepted)
    if as_json:
        return print_json(
            {"changes": revision.changes, "declined": revision.declined, "accepted": accepted}
        )
    result = {"revision": revision, "accepted": accepted, "is_decided": is_decided}
    if revision.spent:
        typer.echo("\n" + console_says("cost", spent=revision.spent))
    return typer.echo("\n" + say("revised", **result, name=project.name, has_report=bool(report)))


def _numbers(typed: str | None) -> list[int]:
    if typed is not None and not re.fullmatch(r"\d+(?:[,，、 ]+\d+)*", typed.strip()):
        raise KaojuError(f"'{typed}' is not a list of numbers", "give one such as --accept 1,3.")
    return [*map(int, re.findall(r"\d+", typed or ""))]


def _ask(revision: "Revision") -> list[int]:
    accepted = []
    for change in revision.changes:
        typer.echo("\n" + say("change", change=change))
        accepted += [change.number] * typer.confirm(
            "Accept it?", default=not change.is_to_your_words
        )
    return accepted


@commands.command()
def merge(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE.docx", help="The paper, as it was edited.")],
    base: Annotated[
        str | None,
        typer.Option(
            metavar="VERSION", help="The version that it was made from, if it does not say."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take in what was changed in Word, WPS or LibreOffice."""
    project, asks = HERE.project(name), sys.stdin.isatty() and not as_json
    merged = project.merge(file, base=base, choose=_choose if asks else None)
    show("merged", merged, as_json, say, name=project.name)


def _choose(conflict: "Conflict") -> "Side":
    sides: dict[str, Side] = {"1": "ours", "2": "theirs", "3": "both"}
    typer.echo(say("conflict", conflict=conflict))
    while (typed := typer.prompt("Keep 1, 2, or 3 for both", default="3")) not in sides:
        pass
    return sides[typed]


@commands.command()
def versions(
    name: Name,
    restore: Annotated[
        str | None, typer.Option(metavar="VERSION", help="Bring back its text and abstracts.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the versions of a paper, or go back to one."""
    project = HERE.project(name)
    if restore:
        number = project.restore_paper(restore)
        typer.echo(
            f"The text is that of version {number}. Next: kaoju build {project.name}", err=as_json
        )
    if as_json or not restore:
        show("versions", project.paper_versions(), as_json, say, name=project.name)

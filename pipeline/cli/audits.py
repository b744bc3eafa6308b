"""`kaoju status`, `why`, `trace`, `verify`, `diff`, `validate` and `schemas`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pipeline import api
from pipeline.cli.console import HERE
from pipeline.cli.options import AsJson, Name, Output, report
from pipeline.cli.revising import say
from pipeline.contracts.phrasebook import Phrasebook

commands = typer.Typer()
show = partial(report, phrasebook=Phrasebook("cli/audits"))


@commands.command()
def status(
    name: Annotated[str | None, typer.Argument(help="The project. Default: all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what is stale and why, and what has been spent."""
    show("status", [project.status() for project in HERE.chosen(name)], as_json)


@commands.command()
def why(file: Output, as_json: AsJson = False) -> None:
    """Draw what a file was made from, down to the sources."""
    show("lineage", HERE.project_of(file).lineage(file), as_json)


@commands.command()
def trace(
    name: Name,
    piece_id: Annotated[
        str | None, typer.Argument(help="Such as pb:KR1e0122_SBCK_016-3a, or a footnote's number.")
    ] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Leave out prompts and replies.")] = False,
    as_json: AsJson = False,
) -> None:
    """Follow one piece from its source file to its footnotes. With none, say who wrote each paragraph."""
    if piece_id is None:
        report("authorship", HERE.project(name).authorship(), as_json, phrasebook=say)
    else:
        show("trace", HERE.project(name).trace(piece_id), as_json, brief=brief)


@commands.command()
def verify(name: Name, as_json: AsJson = False) -> None:
    """Hash everything again, and check each quotation against the source files."""
    show("verification", result := HERE.project(name).verify(), as_json)
    raise typer.Exit(bool(result.faults))


@commands.command()
def diff(
    name: Name,
    old: Annotated[
        str | None,
        typer.Argument(
            help="A number from 'kaoju versions', or a hash from 'kaoju log'. Default: the last but one."
        ),
    ] = None,
    new: Annotated[str | None, typer.Argument(help="Default: the last.")] = None,
    docx: Annotated[
        Path | None,
        typer.Option(
            "--docx", "-o", metavar="X.docx", help="Write it there too, as tracked changes."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say what changed between two versions of a paper, or two verdicts of a decision project."""
    project = HERE.project(name)
    if project.kind == "paper" or docx:
        report("paper_changes", project.compare(old, new, docx=docx), as_json, phrasebook=say)
    else:
        show("comparison", project.compare_verdicts(old, new), as_json)


@commands.command()
def validate(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    as_json: AsJson = False,
) -> None:
    """Check contract files, rules and cases, and list every fault."""
    show("validation", result := api.validate(*paths), as_json)
    raise typer.Exit(bool(result.errors))


@commands.command()
def schemas(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")],
) -> None:
    """Write JSON Schemas of the contract files, rules and cases, for editors."""
    typer.echo(f"Wrote {api.write_schemas(folder)} schemas to {folder}")

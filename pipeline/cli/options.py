"""Options that several commands share, and how a result is printed."""

import json
from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_jsonable_python

from pipeline.cli.console import say
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.files import DEFAULT_CORPUS

CORPUS = Path(DEFAULT_CORPUS)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Name = Annotated[str, typer.Argument(help="The project.")]
Output = Annotated[Path, typer.Argument(help="Such as outputs/demo/4_first_draft.md.")]
Corpus = Annotated[Path, typer.Option(metavar="DIR", help="The folder of the books.")]
Scope = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="A book, class, division or range of 卷. May be repeated."),
]


def print_json(report: object) -> None:
    """Always as UTF-8, whatever the console's encoding."""
    text = json.dumps(to_jsonable_python(report), ensure_ascii=False, indent=2)
    typer.echo(text.encode(errors="backslashreplace"))  # a file's name may not be Unicode


def report(
    macro: str,
    result: object,
    as_json: bool = False,
    phrasebook: Phrasebook = say,
    **options: object,
) -> None:
    """Print a result as JSON, or through its macro."""
    if as_json:
        print_json(result)
    else:
        typer.echo(phrasebook(macro, result=result, **options))

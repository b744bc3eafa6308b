"""Options that several commands share, and how a report is printed for `--json`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_jsonable_python

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Corpus = Annotated[Path, typer.Option(metavar="DIR", help="The folder of the books.")]
Scope = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="A book, class or division. May be repeated."),
]


def print_json(report: object) -> None:
    """Always as UTF-8, whatever the console's encoding."""
    typer.echo(json.dumps(to_jsonable_python(report), ensure_ascii=False, indent=2).encode())

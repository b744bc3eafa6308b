"""`kaoju catalog`, `fetch`, `index`, `search`, `survey`, `check` and `cite`."""

import re
import sys
import unicodedata
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline import api
from pipeline.cli.console import HERE, Console
from pipeline.cli.options import CORPUS, AsJson, Corpus, Name, Scope, report
from pipeline.contracts.phrasebook import Phrasebook

commands = typer.Typer()
show = partial(report, phrasebook=Phrasebook("cli/books"))


@commands.command()
def catalog(
    query: Annotated[list[str], typer.Argument(help="Words of a title, author, dynasty or id.")],
    corpus: Corpus = CORPUS,
    as_json: AsJson = False,
) -> None:
    """Find books in the catalogue, in simplified or traditional characters."""
    show("catalog", HERE.catalog(" ".join(query), corpus=corpus), as_json)


@commands.command()
def fetch(
    ids: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Books, classes, KR-Catalog or KR-Gaiji.")
    ],
    corpus: Corpus = CORPUS,
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="Where to get them.")] = None,
    as_json: AsJson = False,
) -> None:
    """Download books from Kanripo, with the catalogue and the gaiji table."""
    with Console() as console:
        results = HERE.fetch(ids, mirror=mirror, corpus=corpus, progress=console)
    show("fetched", [result._asdict() for result in results], as_json, corpus=corpus)


@commands.command()
def index(corpus: Corpus = CORPUS, as_json: AsJson = False) -> None:
    """Bring the index of the books up to date. Searching does so by itself."""
    with Console(sys.stderr) as console:
        indexed = HERE.index(corpus=corpus, progress=console)
    show("indexed", indexed, as_json)


@commands.command(context_settings={"ignore_unknown_options": True})
def search(
    words: Annotated[
        list[str],
        typer.Argument(metavar="QUERY", help="Such as '劝分|劝诱 抑配 -诏' or '劝分 ~20 上户'."),
    ],
    scope: Scope = None,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Search its books and its own texts.")
    ] = None,
    dynasty: Annotated[str | None, typer.Option(help="Only in books of this dynasty.")] = None,
    voice: Annotated[str | None, typer.Option(help="Only this speaker; or 正文, or 注.")] = None,
    year: Annotated[
        str | None, typer.Option(metavar="FROM:TO", help="Only what annals file in these years.")
    ] = None,
    xlsx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the hits there too.")
    ] = None,
    counts: Annotated[bool, typer.Option("--counts", help="Give only the counts.")] = False,
    corpus: Corpus = CORPUS,
    context: Annotated[int, typer.Option(min=0, help="Characters on each side.")] = 15,
    as_json: AsJson = False,
) -> None:
    """Show each place where some words stand, in order of date. By default, in every book on disk."""
    from pipeline.api.search import counts_of, export_hits

    if unknown := [word for word in words if word.startswith("--")]:
        raise typer.BadParameter(f"no such option: {unknown[0]}")
    query, books, years = " ".join(words), scope or [], _years(year)
    where: Any = HERE.project(project) if project else HERE
    options = {"context": context} | ({} if project else {"corpus": corpus})
    with Console(sys.stderr) as console:
        hits = where.search(
            query, books, dynasty=dynasty, voice=voice, years=years, progress=console, **options
        )
    if xlsx:
        export_hits(hits, xlsx)
    bold = partial(typer.style, bold=True)
    if counts:
        show("counts", counts_of(hits), as_json)
    elif hits or as_json or dynasty or voice or years:
        show("hits", hits, as_json, bold=bold, tally=counts_of(hits))
    else:
        show("nearest", where.nearest(query, books, **options), bold=bold)


def _years(typed: str | None) -> tuple[int, int] | None:
    if typed is None:
        return None
    plain = unicodedata.normalize("NFKC", typed).replace("前", "-")
    if not (years := re.fullmatch(r"(-?\d{1,4})(?:\s*(?:[-–:~至]|\.\.)\s*(-?\d{1,4}))?", plain)):
        raise typer.BadParameter("give --year as 1181, 1127:1279 or -206:8")
    first, last = sorted((int(years[1]), int(years[2] or years[1])))
    return first, last


@commands.command()
def survey(
    name: Name,
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Add this book or range of 卷 to the scope. May be repeated."
        ),
    ] = None,
    model: Annotated[
        bool, typer.Option(help="Whether the planner suggests period wording.")
    ] = True,
    as_json: AsJson = False,
) -> None:
    """Rank all books on disk by the evidence that they seem to hold on a project's themes."""
    project = HERE.project(name)
    if add:
        project.widen_scope(add)
    with Console(sys.stderr) as console:
        surveyed = project.survey(ask_model=model, progress=console)
    show("survey", surveyed, as_json, name=project.name)
    if sys.stdin.isatty() and not (add or as_json):
        from pipeline.cli.questions import ask_additions

        if ticked := ask_additions(surveyed):
            typer.echo(f"The scope is now: {' '.join(project.widen_scope(ticked))}")


@commands.command()
def check(
    file: Annotated[Path, typer.Argument(help="A paper: docx, md, txt, or PDF with text.")],
    scope: Scope = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="For the copy of a docx with comments."
        ),
    ] = None,
    corpus: Corpus = CORPUS,
    as_json: AsJson = False,
) -> None:
    """Check any paper's quotations against the books on disk. Exits with 1 if one differs."""
    with Console(sys.stderr) as console:
        checked = HERE.check(file, scope or [], corpus=corpus, copy=output, progress=console)
    show("findings", checked.findings, as_json, check=checked)
    if any(finding.status == "differs" for finding in checked.findings):
        raise typer.Exit(1)


@commands.command()
def cite(
    file: Annotated[
        Path, typer.Argument(help="CSL-JSON, BibTeX, RIS, or an export of CNKI or 万方.")
    ],
    style: Annotated[
        str, typer.Option(help="gb7714-2015, gb7714-2025, lishi-yanjiu or a .csl file.")
    ] = "gb7714-2015",
    keys: Annotated[
        bool, typer.Option("--keys", help="Add the citation to type in a draft.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a library's references, one a line, in the order of the file."""
    show("references", api.cite(file, style), as_json, keys=keys)

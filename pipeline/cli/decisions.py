"""`kaoju literature`, `pool`, `correct`, `design`, `analyse`, `import` and `compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline import api
from pipeline.cli.console import HERE, Console
from pipeline.cli.console import say as console_says
from pipeline.cli.options import AsJson, Name, report
from pipeline.contracts.phrasebook import Phrasebook

commands = typer.Typer()
say = Phrasebook("cli/decisions")

Other = Annotated[str, typer.Argument(help="Another decision project.")]


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


@commands.command()
def literature(
    name: Name,
    exports: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="A RIS, CNKI or other export, as search results. May be repeated.",
        ),
    ] = None,
    search: Annotated[bool, typer.Option(help="Whether to ask OpenAlex and Crossref.")] = True,
    most: Annotated[
        int, typer.Option(metavar="N", help="Records for each search of each service.")
    ] = 40,
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY",
            help="For a paper: put a proposed work in its library; or 'resolved', or 'all'.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Search for modern studies, and fetch the open ones."""
    project = HERE.project(name)
    if add:
        return report("added", project.add_works(add), as_json, say, name=project.name)
    with Console(sys.stderr) as console:
        found = project.search_literature(
            exports=exports or (), online=search, most=most, progress=console
        )
    if found.spent:
        typer.echo(console_says("cost", spent=found.spent), err=True)
    return report(
        "searched",
        found,
        as_json,
        say,
        name=project.name,
        kind=project.kind,
        folder=project.path.as_posix(),
    )


@commands.command()
def pool(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE.csv", help="With the columns yi and vi, and study if you like."
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Pool the effects of any table, by a random-effects meta-analysis."""
    report("pooled", api.pool(file), as_json, say)


@commands.command()
def correct(
    name: Name,
    finding: Annotated[str, typer.Argument(help="Its id, such as 'lee.pdf#2'.")],
    reason: Annotated[str, typer.Option(help="Why. The report shows it.")],
    direction: Annotated[str | None, typer.Option(help="positive, neutral or negative.")] = None,
    category: Annotated[
        str | None, typer.Option(help="An outcome category, such as learning.")
    ] = None,
    directness: Annotated[str | None, typer.Option(help="direct or indirect.")] = None,
    in_scope: Annotated[
        bool | None, typer.Option("--in-scope/--out-of-scope", help="Its people and setting.")
    ] = None,
    counts: Annotated[
        bool | None, typer.Option("--keep/--drop", help="Whether it counts at all.")
    ] = None,
) -> None:
    """Class a finding of a decision project yourself."""
    project = HERE.project(name)
    classing = _given(
        direction=direction,
        category=category,
        directness=directness,
        in_scope=in_scope,
        counts=counts,
    )
    project.correct_finding(finding, reason, **classing)
    typer.echo(f"Saved in findings.yaml. Next: kaoju build {project.name}")


@commands.command()
def design(
    name: Name,
    gap: Annotated[
        str | None, typer.Option(metavar="G1", help="The knowledge gap that it answers.")
    ] = None,
    outcome: Annotated[str | None, typer.Option(help="What is measured, in words.")] = None,
    kind: Annotated[str | None, typer.Option(help="two_groups, ancova or did.")] = None,
    effect: Annotated[
        float | None, typer.Option(help="The smallest worth finding, in standard deviations.")
    ] = None,
    randomised: Annotated[
        bool | None, typer.Option(help="Whether the groups are drawn by lot.")
    ] = None,
    cluster_size: Annotated[
        int | None, typer.Option(help="People in a class, if classes are assigned.")
    ] = None,
    icc: Annotated[
        float | None, typer.Option(help="The share of variance between classes.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Design a study of your own, and get its sample size."""
    project = HERE.project(name)
    settings = _given(
        gap=gap,
        outcome=outcome,
        kind=kind,
        effect=effect,
        randomised=randomised,
        cluster_size=cluster_size,
        icc=icc,
    )
    report("designed", project.design(**settings), as_json, say, name=project.name)


@commands.command()
def analyse(
    name: Name,
    file: Annotated[Path, typer.Argument(help="A CSV or xlsx, with a row for each person.")],
    study: Annotated[str, typer.Option("--as", metavar="NAME", help="The study's name.")] = "pilot",
    simulated: Annotated[
        bool, typer.Option("--simulated", help="The data are made up; say so everywhere.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Analyse a pilot's own data as designed, and take the result as a study."""
    project = HERE.project(name)
    result = project.analyse(file, name=study, simulated=simulated)
    report(
        "analysed", result, as_json, say, name=project.name, caution=Phrasebook("decision/pilot")
    )


@commands.command("import")
def import_studies(
    name: Name,
    other: Other,
    study: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Only this one. May be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take over another project's studies with their findings and audits, at no cost."""
    project = HERE.project(name)
    report(
        "imported",
        project.import_studies(HERE.project(other), study or ()),
        as_json,
        say,
        name=project.name,
    )


@commands.command()
def compare(name: Name, other: Other, as_json: AsJson = False) -> None:
    """Show where two projects agree and differ on the studies that they share."""
    report("overlap", HERE.project(name).shared_studies(HERE.project(other)), as_json, say)

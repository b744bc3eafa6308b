"""`kaoju build`, `estimate`, `approve` and `doctor`."""

from enum import StrEnum, auto
from typing import Annotated

import typer

from pipeline.build.running import run_build
from pipeline.cli.options import AsJson, Name, report
from pipeline.llm.policy import Policy

commands = typer.Typer()


class Until(StrEnum):
    """Tasks of `dodo.py` at which a person may want to stop and read."""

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
) -> None:
    """Build what is stale."""
    raise typer.Exit(run_build(name, until, Policy(frozen=frozen, retry=retry, budget=budget)))


@commands.command()
def estimate(name: Name, as_json: AsJson = False) -> None:
    """Say what the next build will ask and cost, without asking anything."""
    from pipeline.build.estimating import estimate_project

    report("estimate", estimate_project(name), as_json)


@commands.command()
def approve(name: Name) -> None:
    """Pin the models of all roles. The project then refuses any others until approved again."""
    from pipeline.build import approving

    project, approval = approving.approve(name)
    report("approval", approval, as_json=False, project=project)


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Try pandoc and each role's model. It sends each model one short request."""
    from pipeline.build.doctor import examine

    findings = examine()
    report("doctor", findings, as_json)
    raise typer.Exit(not all(finding.ok for finding in findings))

"""`kaoju mcp` and `skill`."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.api import Workspace

commands = typer.Typer()


@commands.command()
def mcp(
    workspace: Annotated[
        Path, typer.Option(metavar="DIR", help="For a client that starts it elsewhere.")
    ] = Path(),
    config: Annotated[
        bool, typer.Option("--config", help="Only print the lines for a client's settings.")
    ] = False,
) -> None:
    """Serve the workspace to a chat assistant, by MCP on stdio."""
    served = Workspace(workspace.expanduser())
    if config:
        from pipeline.api.bench.start import assistant_settings

        typer.echo(assistant_settings(served))
    else:
        from pipeline.mcp.server import serve

        serve(served)


@commands.command()
def skill(
    folder: Annotated[
        str, typer.Argument(help="Where your assistant keeps its skills; - prints it.")
    ] = "~/.claude/skills",
) -> None:
    """Install SKILL.md, from which an assistant can carry out a paper or a decision."""
    from pipeline.api.assistant import SKILL, install_skill

    typer.echo(
        SKILL.read_bytes() if folder == "-" else f"Wrote {install_skill(Path(folder).expanduser())}"
    )

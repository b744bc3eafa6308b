"""`kaoju log`, `restore`, `gc`, `pack` and `replay`."""

import sys
from contextlib import redirect_stdout
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.options import AsJson, Name, Output, report

commands = typer.Typer()


@commands.command()
def log(file: Output, as_json: AsJson = False) -> None:
    """List every version of a file, newest first."""
    from pipeline.build.versions import log_of

    report("log", log_of(file), as_json)


@commands.command()
def restore(
    file: Output,
    version: Annotated[
        str,
        typer.Argument(metavar="HASH", help="From 'kaoju log', or 'generated' to drop your edit."),
    ],
) -> None:
    """Bring back a version of a file."""
    from pipeline.build import versions

    typer.echo(versions.restore(file, version))
    typer.echo("Next: kaoju build")


@commands.command()
def gc(
    superseded: Annotated[
        bool, typer.Option("--superseded", help="Free older generated versions too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Free stored versions that nothing refers to. Replies and edits are always kept."""
    from pipeline.build.versions import collect_garbage

    report("freed", collect_garbage(superseded), as_json)


@commands.command()
def pack(
    name: Name,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="X.zip", help="The package.")],
    published: Annotated[
        datetime, typer.Option(formats=["%Y-%m-%d"], help="The date that the package states.")
    ] = datetime(1980, 1, 1),
    note: Annotated[str, typer.Option(metavar="TEXT", help="Shown to whoever replays it.")] = "",
) -> None:
    """Write a replication package: sources, prompts, replies, edits and outputs, and no keys."""
    from pipeline.build.packages import packing

    manifest = packing.pack(name, output, published.date().isoformat(), note)
    has_own = any(Path(file).parts[3:4] == ("sources",) for file in manifest.files)
    warning = ", your own sources among them" if has_own else ""
    typer.echo(f"Wrote {output}: {len(manifest.files):,} files{warning}.")


@commands.command()
def replay(
    archive: Annotated[Path, typer.Argument(metavar="X.zip", help="A package.")],
    into: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="An empty folder. Default: this one if it is empty, or ./X."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild a package with no network, and compare the hashes."""
    from pipeline.build.packages import replaying

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = replaying.replay(archive, into)
    report("replay", result, as_json)
    raise typer.Exit(not result.reproduced)

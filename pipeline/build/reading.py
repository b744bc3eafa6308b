"""Read a job's inputs, and those of its optional inputs that belong with them."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.build.step import Input, Job
from pipeline.contracts.artifacts import RECEIPTS
from pipeline.contracts.formats import Artifact, Chained, Joined
from pipeline.contracts.provenance import Receipt, origins
from pipeline.errors import KaojuError


class Arguments(NamedTuple):
    values: list[Any]
    files: dict[str, Path]
    """All that they come from."""


def arguments_of(job: Job) -> Arguments:
    """An optional file is None, and an optional receipt left out, unless it is current."""
    values, files = [_read(job, source) for source in job.step.inputs], dict(job.inputs)
    receipts = _current_receipts(job)
    current = {*receipts, *(name for receipt in receipts.values() for name in receipt.outputs)}
    for source in job.step.optional:
        if isinstance(source, Joined):
            values.append([receipts[part.name] for part in source.parts if part.name in current])
        else:
            values.append(_read(job, source) if source.name in current else None)
    return Arguments(
        values, files | {n: path for n, path in job.optional_files.items() if n in current}
    )


def _read(job: Job, source: Input) -> Any:
    if isinstance(source, Joined):
        return Chained([_read(job, part) for part in source.parts if part.name not in job.absent])
    return None if source.name in job.absent else source.read(job.project.path(source))


def _current_receipts(job: Job) -> dict[str, Receipt]:
    """Those whose outputs are as they were made, from files that are current in their turn."""
    wanted = (a for a in job.step.optional_artifacts if a.name in job.optional_files)
    found = {a.name: receipt for a in wanted if (receipt := _receipt(job, a))}
    made = {name: origin for receipt in found.values() for name, origin in origins(receipt).items()}

    @cache
    def is_current(name: str) -> bool:
        on_disk = job.guard.digest(job.project.outputs / name)
        is_there = on_disk == made[name].sha256 or not (on_disk or name in job.optional_files)
        sources = ((i, digest) for i, digest in made[name].inputs.items() if i in made)
        return is_there and all(made[i].sha256 == digest and is_current(i) for i, digest in sources)

    return {
        name: receipt for name, receipt in found.items() if all(map(is_current, receipt.outputs))
    }


def _receipt(job: Job, artifact: Artifact[Any]) -> Receipt | None:
    try:
        return (
            next(iter(_read(job, artifact)), None) if artifact.name.startswith(RECEIPTS) else None
        )
    except (FileNotFoundError, KaojuError):  # its step has not run, or will run again
        return None

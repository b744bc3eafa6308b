"""Every save names the hash that it replaces, and a conflict keeps both sides."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from pydantic_core import to_json

from pipeline.api.bench import T
from pipeline.contracts.files import write_bytes
from pipeline.project.edits import EditGuard
from pipeline.project.project import ProjectFolder


@dataclass(frozen=True)
class Held(Generic[T]):
    value: T
    hash: str
    kept: str | None = None
    """Set if a save was refused, since the file had changed: where what was sent is kept."""
    is_merged: bool = False
    """Whether it was instead merged with those changes."""


def held(value: T) -> Held[T]:
    return Held(value, hashlib.sha256(to_json(value)).hexdigest())


def save(
    project: ProjectFolder,
    name: str,
    read: Callable[[], T],
    write: Callable[[T], None],
    value: T,
    replaces: str,
) -> Held[T]:
    """`name` is that of the file. Saving twice is as once."""
    current = held(read())
    if current.value == value:
        return current
    if current.hash != replaces:
        text = value.encode() if isinstance(value, str) else to_json(value, indent=2)
        aside = EditGuard(project).aside(Path(name), held(value).hash)
        write_bytes(aside, text)
        return Held(
            current.value, current.hash, aside.relative_to(project.workspace.root).as_posix()
        )
    write(value)
    return held(read())

"""List, restore and free the stored versions of outputs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.contracts.artifact import Artifact
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import sha256_of, write_bytes
from pipeline.decision.files import EVIDENCE_GRAPH, FINAL_VERDICT
from pipeline.project.built import Built
from pipeline.project.history import Author, History, Store, Version
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import WorkspaceFolder

GENERATED = "generated"
SHORTEST_HASH = 4
_PERMANENT = (FINAL_VERDICT.name, EVIDENCE_GRAPH.name)


@dataclass(frozen=True)
class Logged:
    sha256: str
    time: str
    origin: Author
    size: int
    current: bool
    stored: bool


@dataclass(frozen=True)
class Restored:
    output: Path
    version: str | None
    """Its hash; None if the edit was dropped."""
    copy: Path | None = None
    """Where it was written instead, if the output cannot be edited."""


@dataclass(frozen=True)
class Freed:
    files: int
    size: int


def log_of(project: ProjectFolder, file: Path) -> list[Logged]:
    """Newest first."""
    built = Built(project)
    _, artifact = built.target(file)
    current = sha256_of(built.project.path(artifact)) if built.has(artifact) else None
    return [
        Logged(
            v.sha256,
            v.time,
            v.origin,
            v.size,
            v.sha256 == current,
            Store(project.workspace).path(v.sha256).exists(),
        )
        for v in reversed(History(built.project).versions(artifact.name))
    ]


def restore(project: ProjectFolder, file: Path, wanted: str) -> Restored:
    """What it replaces stays in the log."""
    job, artifact = Built(project).target(file)
    target, history = project.path(artifact), History(project)
    with project.workspace.locked():
        if wanted.lower() == GENERATED:
            digest = job.guard.generated_digest(artifact)
            job.guard.replace(artifact, (digest and history.store.load(digest)) or None, digest)
            return Restored(target, None)
        digest, content = stored_version(history, artifact, wanted.lower(), target)
        if artifact.editable:
            job.guard.replace(artifact, content, digest)
            return Restored(target, digest)
        copy = job.guard.aside(target, digest)
        write_bytes(copy, content)
        return Restored(target, digest, copy)


def stored_version(
    history: History, artifact: Artifact[Any], prefix: str, target: Path
) -> tuple[str, bytes]:
    found = {v.sha256 for v in history.versions(artifact.name) if v.sha256.startswith(prefix)}
    if len(found) != 1 or len(prefix) < SHORTEST_HASH:
        raise KaojuError(
            f"'{prefix}' does not name one of its versions",
            f"give the start of a hash from 'kaoju log', or the word '{GENERATED}'.",
            target,
        )
    (digest,) = found
    if (content := history.store.load(digest)) is None:
        why = "only its hash is kept" if artifact.bulky else "it was freed, or is damaged"
        remedy = "put its inputs back as they were, and build."
        raise KaojuError(f"version {digest[:12]} cannot be restored: {why}", remedy, target)
    return digest, content


def collect_garbage(workspace: WorkspaceFolder, superseded: bool) -> Freed:
    """Free stored versions that no project refers to. Replies, edits and verdicts are never touched."""
    workspace.check()
    store = Store(workspace)
    with workspace.locked():
        kept: set[str] = set()
        for path in workspace.cache.glob("history/*.jsonl"):
            project = ProjectFolder(workspace, path.stem)
            versions = History(project).versions()
            kept.update(v.sha256 for v in versions if v.origin == "edited" or v.file in _PERMANENT)
            if project.folder.is_dir():
                kept.update(v.sha256 for v in (_latest(versions) if superseded else versions))
        garbage = [store.path(digest) for digest in set(store.digests()) - kept]
        for folder in (store.folder, workspace.outputs):  # what a killed build left
            garbage += [*folder.rglob(".*.partial"), *folder.rglob(".*.new")]
        size = sum(file.stat().st_size for file in garbage)
        for file in garbage:
            file.unlink()
    return Freed(len(garbage), size)


def _latest(versions: list[Version]) -> list[Version]:
    return list({v.file: v for v in versions if v.origin == GENERATED}.values())

"""The one writer of targets. It never overwrites a person's work."""

import json
import logging
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from pipeline.build.fingerprints import Fingerprints
from pipeline.build.project import Project
from pipeline.contracts.artifacts import Artifact
from pipeline.contracts.files import replacing, write_bytes

log = logging.getLogger(__name__)


class _Written(TypedDict):
    ours: list[str]
    """The hash of what was last put in the target. Two, while one replaces the other."""
    generated: str
    """The hash of what the stage made, which an edit may have displaced."""


class Guard:
    """A target that a person changed is copied to `edits/`, and from then on built from there."""

    def __init__(self, project: Project, fingerprints: Fingerprints) -> None:
        self._project = project
        self._hash = fingerprints.of
        self._written = _Table(project.outputs / "_processed_data/written.json")
        self._bases = _Table(project.edits / "bases.json")

    def edit_of(self, artifact: Artifact[Any]) -> Path:
        return self._project.edits / artifact.name

    def beside(self, artifact: Artifact[Any]) -> Path:
        target = self._project.path(artifact)
        return target.with_suffix(f".generated{target.suffix}")

    def is_intact(self, artifact: Artifact[Any]) -> bool:
        """Whether the target is still what the last build left, and so is its edit."""
        written: _Written | None = self._written.get(artifact.name)
        if not written:
            return False
        edit = self._hash(self.edit_of(artifact)) if artifact.editable else None
        target = self._hash(self._project.path(artifact))
        return written["ours"] == [target] == [edit or written["generated"]]

    def keep_changes(self, artifact: Artifact[Any], generated: str | None = None) -> None:
        """Save what a person did to the target.

        With no record of what was written there, only the newly `generated` hash can tell.
        """
        target, edit = self._project.path(artifact), self.edit_of(artifact)
        written: _Written | None = self._written.get(artifact.name)
        current = self._hash(target)
        ours = written["ours"] if written else []
        if current in (None, *ours, self._hash(edit)) or not (written or generated):
            return
        if not written and current == generated:
            return
        if not artifact.editable:
            if generated and current != generated:
                log.warning(
                    "%s is made from other files and cannot be edited. Your version is kept as %s.",
                    target,
                    self._set_aside(target),
                )
            return

        artifact.read(target)  # a broken edit stops the build, and stays where it can be mended
        if not edit.exists():
            self._bases.put(artifact.name, written and written["generated"])
            log.info("Your edit of %s is kept in %s, and used from now on.", target, edit.parent)
        elif self._hash(edit) not in ours:  # both copies were changed
            log.warning("%s replaces its edit, which is kept as %s.", target, self._set_aside(edit))
        _copy(target, edit)
        self._record(artifact, [str(current)], written["generated"] if written else str(generated))

    def commit(self, artifact: Artifact[Any], made: Path) -> None:
        """Put the newly made file, or the person's edit of it, in the target's place."""
        target, edit, beside = (
            self._project.path(artifact),
            self.edit_of(artifact),
            self.beside(artifact),
        )
        generated = str(self._hash(made))
        self.keep_changes(artifact, generated)
        edited = self._hash(edit) if artifact.editable else None
        if edited == generated:  # the person has taken the generated version after all
            self.drop_edit(artifact)
            edited = None
        if edited:
            artifact.read(edit)

        final, current = edited or generated, self._hash(target)
        if current != final:
            self._record(artifact, [digest for digest in (current, final) if digest], generated)
            if edited:
                _copy(edit, target)
            else:
                made.replace(target)
        if edited and self._bases.get(artifact.name) != generated:
            made.replace(beside)
            log.warning(
                "%s keeps your edit, but what it is made from has changed. The new version is "
                "%s: compare the two, and copy the new one over yours to drop the edit.",
                target,
                beside,
            )
        elif artifact.editable:
            beside.unlink(missing_ok=True)
        self._record(artifact, [final], generated)

    def drop_edit(self, artifact: Artifact[Any]) -> None:
        self.edit_of(artifact).unlink(missing_ok=True)
        self._bases.put(artifact.name, None)

    def _record(self, artifact: Artifact[Any], ours: list[str], generated: str) -> None:
        self._written.put(artifact.name, _Written(ours=ours, generated=generated))

    def _set_aside(self, file: Path) -> Path:
        copy = self._project.edits / "replaced" / f"{str(self._hash(file))[:12]}-{file.name}"
        _copy(file, copy)
        return copy


def _copy(source: Path, destination: Path) -> None:
    with source.open("rb") as original, replacing(destination) as copy:
        shutil.copyfileobj(original, copy)


class _Table:
    """A small JSON file of entries by artifact. A damaged one counts as lost."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, name: str) -> Any:
        return self._entries().get(name)

    def put(self, name: str, entry: object) -> None:
        old = self._entries()
        new = {key: value for key, value in {**old, name: entry}.items() if value is not None}
        if new != old:
            text = json.dumps({"version": 1, "files": new}, indent=2, sort_keys=True)
            write_bytes(self._path, f"{text}\n".encode())

    def _entries(self) -> Mapping[str, Any]:
        try:
            return {**json.loads(self._path.read_bytes())["files"]}
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return {}

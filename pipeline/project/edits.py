"""The one writer of targets. It never overwrites a person's work."""

import hashlib
import logging
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.contracts.artifact import INTERMEDIATE, Artifact
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import replacing, write_bytes
from pipeline.contracts.receipts import Made, first_release_receipt
from pipeline.contracts.tree import Tree, TreeEdits, Unfolded
from pipeline.manuscript.files import DRAFT, MANUSCRIPT
from pipeline.project.files import PROVENANCE
from pipeline.project.history import History
from pipeline.project.project import ProjectFolder
from pipeline.project.tables import Table

log = logging.getLogger(__name__)

EDITS = "edits.json"
WRITTEN = "_processed_data/written.json"
FIRST_RELEASE_TREE = "_processed_data/unfolded.json"
"""Where that release recorded what it wrote into a tree."""


class _Written(Model):
    ours: list[str]
    """The hash of what was last put in the target. Two, while one replaces the other."""
    generated: str
    """The hash of what the step made, which an edit may have displaced."""


class _Edit(Model):
    base: str
    """The hash of the generated version that the person started from."""


class _FirstReleaseTree(Model):
    version: int
    ours: dict[str, list[str]]
    edited: list[str]


class EditGuard:
    """A target that a person changed is copied to `edits/`, and from then on built from there."""

    def __init__(self, project: ProjectFolder) -> None:
        self._project = project
        self.digest = project.workspace.fingerprints.of
        self._history = History(project)
        self._written = Table(project.outputs / WRITTEN, _Written)
        self._edits = Table(project.edits / EDITS, _Edit)

    def edit_of(self, artifact: Artifact[Any]) -> Path:
        return self._project.edits / artifact.name

    def beside(self, artifact: Artifact[Any]) -> Path:
        target = self._project.path(artifact)
        return target.with_suffix(f".generated{target.suffix}")

    def persons_version(self, artifact: Artifact[Any]) -> Path | None:
        """The edit, or the target if it was changed since the last build."""
        target, written = self._project.path(artifact), self._written.get(artifact.name)
        if written and self.digest(target) not in (None, *written.ours):
            return target
        return edit if (edit := self.edit_of(artifact)).is_file() else None

    def unbuilt_changes(self) -> list[Path]:
        """The outputs that a person has changed since the last build."""
        return [
            self._project.output(name)
            for name, written in self._written.all().items()
            if not name.startswith(INTERMEDIATE)
            and self.digest(self._project.output(name)) not in (None, *written.ours)
        ]

    def disturbance(self, artifact: Artifact[Any]) -> str | None:
        """Say how the target, or its edit, differs from what the last build left."""
        return self._disturbance(artifact.name, self._written.get(artifact.name), artifact.editable)

    def _disturbance(self, name: str, written: _Written | None, editable: bool) -> str | None:
        target = self.digest(self._project.output(name))
        edit = self.digest(self._project.edits / name) if editable else None
        if not target:
            return f"{name} is missing"
        if not written or len(written.ours) > 1:
            return f"{name} has no record of being finished"
        if written.ours != [target]:
            return f"{name} was edited by hand"
        if target != (edit or written.generated):
            return f"the edit of {name} was {'changed' if edit else 'dropped'}"
        return None

    def keep_changes(self, artifact: Artifact[Any], generated: str | None = None) -> None:
        """Save what a person did to the target, given the hash of the new version if it is made."""
        target, edit = self._project.path(artifact), self.edit_of(artifact)
        written, current = self._written.get(artifact.name), self.digest(target)
        if written:
            ours = written.ours
        elif generated:  # the record is lost: whatever was once generated here is no edit
            ours = [generated, *self._once_generated(artifact)]
        else:
            return
        if current is None or current in (*ours, self.digest(edit)):
            return

        if artifact.editable:
            self._adopt(artifact, current, written)
        elif generated and current != generated:
            self._history.keep(artifact, target, current, "edited")
            log.warning(
                "%s is made from other files and cannot be edited. Your version is kept as %s.",
                target,
                self._set_aside(target),
            )

    def commit(self, artifact: Artifact[Any], made: Path) -> Made:
        """Put the newly made file, or the person's edit of it, in the target's place."""
        target, edit = self._project.path(artifact), self.edit_of(artifact)
        generated = str(self.digest(made))
        self._history.keep(artifact, made, generated, "generated")
        self.keep_changes(artifact, generated)
        edited = self._standing_edit(artifact, generated)

        final, current = edited or generated, self.digest(target)
        if current != final:
            _check_closed(target)
            self._record(artifact, [digest for digest in (current, final) if digest], generated)
            if edited:
                _copy(edit, target)
            else:
                made.replace(target)
        if edited and artifact is MANUSCRIPT:
            log.warning(
                "%s was changed in Word, and stays as you left it. To take the changes into the "
                'paper, run: kaoju merge "%s" "%s"',
                *(target, self._project.name, target),
            )
        if edited and self._edits.get(artifact.name) != _Edit(base=generated):
            made.replace(self.beside(artifact))
            log.warning(
                "%s keeps your edit, but what it is made from has changed.\nCompare it with the new "
                'version, %s. To take that one and drop yours, run: kaoju restore "%s" generated%s',
                *(target, self.beside(artifact).name, target),
                f'\nTo have both: kaoju merge "{self._project.name}" "{self.beside(artifact)}"'
                * (artifact is DRAFT),
            )
        elif artifact.editable:
            self.beside(artifact).unlink(missing_ok=True)
        self._record(artifact, [final], generated)
        return Made(sha256=final, edited=bool(edited), generated_sha256=generated)

    def replace(self, artifact: Artifact[Any], content: bytes | None, digest: str | None) -> None:
        """Put a stored version in the target's place: as the edit, unless it is the generated one.

        With no content, the target is removed, for the next build to make.
        """
        target, edit = self._project.path(artifact), self.edit_of(artifact)
        _check_closed(target)
        written = self._written.get(artifact.name)
        known = {version.sha256 for version in self._history.versions(artifact.name)}
        for file in (edit, target):
            if (current := self.digest(file)) and (current not in known or file == edit):
                self._history.keep(artifact, file, current, "edited")
        self._drop_edit(artifact)
        if content is None or digest is None:
            target.unlink(missing_ok=True)
            return
        generated = written.generated if written else ""
        if digest != generated:
            self._edits.put(artifact.name, _Edit(base=generated))
            write_bytes(edit, content)
        self._record(artifact, [self.digest(target) or digest, digest], generated)
        write_bytes(target, content)  # the record stays unfinished, so that the step runs again

    def withdraw(self, artifact: Artifact[Any]) -> None:
        """Remove a target that is no longer built."""
        if generated := self.generated_digest(artifact):
            self.keep_changes(artifact, generated)
            self._project.path(artifact).unlink(missing_ok=True)
            self._written.put(artifact.name, None)

    def drop_first_release_receipt(self, receipt: Artifact[Any]) -> None:
        if (old := first_release_receipt(receipt.name)) and self._project.path(old).exists():
            self._project.path(old).unlink()
            self._written.put(old.name, None)

    # A tree is guarded file by file, by the same records.

    def tree_disturbance(self, tree: Tree) -> str | None:
        written, project = self._written_into(tree), self._project
        names = {**written, **tree.files(project.outputs), **tree.files(project.edits)}
        found = (self._disturbance(name, written.get(name), editable=True) for name in names)
        is_lost = not (project.edits / tree.register).is_file()
        return next(filter(None, found), f"{tree.register} is missing" if is_lost else None)

    def tree_edits(self, tree: Tree) -> TreeEdits:
        written, project = self._written_into(tree), self._project
        changed = {
            name: text
            for name, text in tree.texts(project.outputs).items()
            if not _is_ours(text, written.get(name))
        }
        earlier, register = tree.texts(project.edits), project.edits / tree.register
        return TreeEdits(project.outputs, changed, earlier, list(written), register)

    def commit_tree(self, tree: Tree, new: Unfolded, seen: TreeEdits) -> None:
        """A change that was made after those that its step has seen is left for the next build."""
        old, edits = self._written_into(tree), {name: new.texts[name] for name in new.edited}
        write_bytes(seen.register, new.register)
        for name, text in tree.texts(self._project.edits).items():
            if text != edits.get(name) and not _is_ours(text, old.get(name)):  # changed in both
                edit = self._project.edits / name
                log.warning("%s is replaced, and kept as %s.", edit, self._set_aside(edit))
        _make_equal(tree, self._project.edits, edits)

        made = {
            name: _Written(ours=[_digest(text)], generated="" if name in edits else _digest(text))
            for name, text in new.texts.items()
        }
        self._record_tree(tree, {n: _either(old.get(n), made.get(n)) for n in {**old, **made}})
        changed = self.tree_edits(tree).changed.items()
        later = {name for name, text in changed if text != seen.changed.get(name)}
        _make_equal(tree, self._project.outputs, new.texts, but=later)
        self._record_tree(tree, made)

    def withdraw_tree(self, tree: Tree) -> None:
        """Remove what the build wrote. Edits stay in the project's folder."""
        _make_equal(tree, self._project.outputs, {}, but=self.tree_edits(tree).changed)
        self._record_tree(tree, {})

    def _written_into(self, tree: Tree) -> dict[str, _Written]:
        with suppress(FileNotFoundError, ValueError):
            old = _FirstReleaseTree.model_validate_json(
                (self._project.outputs / FIRST_RELEASE_TREE).read_bytes()
            )
            return {
                name: _Written(ours=ours, generated="" if name in old.edited else ours[-1])
                for name, ours in old.ours.items()
            }
        return {name: entry for name, entry in self._written.all().items() if tree.holds(name)}

    def _record_tree(self, tree: Tree, entries: Mapping[str, _Written]) -> None:
        self._written.update({**dict.fromkeys(filter(tree.holds, self._written.all())), **entries})
        (self._project.outputs / FIRST_RELEASE_TREE).unlink(missing_ok=True)

    def generated_digest(self, artifact: Artifact[Any]) -> str | None:
        written = self._written.get(artifact.name)
        return written.generated if written else None

    def base_of_edit(self, artifact: Artifact[Any]) -> str | None:
        """The hash of the generated version that a person began from."""
        edit = self._edits.get(artifact.name)
        return edit.base if edit else self.generated_digest(artifact)

    def aside(self, file: Path, digest: str) -> Path:
        """Where a version is kept that cannot stand in the file's place."""
        return self._project.edits / "replaced" / f"{digest[:12]}-{file.name}"

    def _set_aside(self, file: Path) -> Path:
        _copy(file, copy := self.aside(file, str(self.digest(file))))
        return copy

    def _once_generated(self, artifact: Artifact[Any]) -> Iterator[str]:
        versions = self._history.versions(artifact.name)
        yield from (version.sha256 for version in versions if version.origin == "generated")
        with suppress(KaojuError, OSError, KeyError):
            provenance = PROVENANCE.read(self._project.path(PROVENANCE))
            yield provenance.outputs[artifact.name].generated_sha256

    def _adopt(self, artifact: Artifact[Any], current: str, written: _Written | None) -> None:
        target, edit = self._project.path(artifact), self.edit_of(artifact)
        self._history.keep(artifact, target, current, "edited")
        self._validate(artifact, target)  # a broken edit stays where it can be mended
        generated = written.generated if written else ""
        if not edit.exists():
            self._edits.put(artifact.name, _Edit(base=generated))
            log.info("Your edit of %s is kept in %s, and used from now on.", target, edit.parent)
        elif not written or self.digest(edit) not in written.ours:  # both copies were changed
            log.warning("%s replaces its edit, which is kept as %s.", target, self._set_aside(edit))
        _copy(target, edit)
        self._record(artifact, [current], generated)

    def _standing_edit(self, artifact: Artifact[Any], generated: str) -> str | None:
        edit = self.edit_of(artifact)
        digest = self.digest(edit) if artifact.editable else None
        if digest == generated:  # the person has taken the generated version after all
            self._drop_edit(artifact)
            return None
        if digest:
            self._history.keep(artifact, edit, digest, "edited")
            self._validate(artifact, edit)
        return digest

    def _validate(self, artifact: Artifact[Any], file: Path) -> None:
        try:
            artifact.read(file)
        except KaojuError as error:
            error.remedy += undo_hint(self._project.path(artifact))
            raise

    def _drop_edit(self, artifact: Artifact[Any]) -> None:
        self.edit_of(artifact).unlink(missing_ok=True)
        self.beside(artifact).unlink(missing_ok=True)
        self._edits.put(artifact.name, None)

    def _record(self, artifact: Artifact[Any], ours: list[str], generated: str) -> None:
        self._written.put(artifact.name, _Written(ours=ours, generated=generated))


def undo_hint(target: Path) -> str:
    return f'\nOr drop your edit: kaoju restore "{target}" generated'


def _check_closed(file: Path) -> None:
    """Only Windows refuses to replace an open file. Elsewhere, the next save would undo it."""
    for name in (f"~${file.name[2:]}", f"~${file.name}", f".~lock.{file.name}#"):
        if file.with_name(name).exists():
            raise KaojuError(
                "the file is open in Word or another editor, and must be replaced",
                f"save and close it, then run again. If it is not open, delete {name} beside it.",
                file,
            )


def _copy(source: Path, destination: Path) -> None:
    with source.open("rb") as original, replacing(destination) as copy:
        shutil.copyfileobj(original, copy)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _is_ours(text: str, written: _Written | None) -> bool:
    """By the text, since an editor may save a file in another encoding without changing it."""
    return bool(written and _digest(text) in written.ours)


def _either(*entries: _Written | None) -> _Written:
    return _Written(ours=[digest for e in entries if e for digest in e.ours], generated="")


def _make_equal(
    tree: Tree, root: Path, texts: Mapping[str, str], but: Collection[str] = ()
) -> None:
    files = tree.files(root)
    for name, text in texts.items():
        if name not in but and not (name in files and files[name].read_bytes() == text.encode()):
            write_bytes(root / name, text.encode())
    for name in files.keys() - texts.keys() - set(but):
        files[name].unlink()

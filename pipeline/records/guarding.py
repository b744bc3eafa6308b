"""The guard of the tree of rules and cases, whose files a person may edit, move and add to."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pipeline.contracts.base import Model
from pipeline.contracts.files import write_bytes
from pipeline.errors import KaojuError
from pipeline.records.extracted import Filing
from pipeline.records.tree import (
    Ids,
    RecordTree,
    Unfolded,
    digest_of,
    record_files,
    record_texts,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TreeGuard(RecordTree):
    aside: Callable[[Path, str], Path]
    """Where to keep a version of a file, by its hash."""

    @property
    def kept(self) -> list[Path]:
        roots = (self.outputs, self.edits)
        files = (file for root in roots for file in record_files(root).values())
        return [*files, self.ids_file, self.unfolded_file]

    def disturbance(self) -> str | None:
        try:
            unfolded = self.unfolded()
            now, edits = (_digests(record_texts(r)) for r in (self.outputs, self.edits))
        except KaojuError as error:  # the task reports it
            return f"{error.file} cannot be read"
        if changed := _first_difference(now, unfolded.ours):
            return f"{changed} was edited, moved or deleted"
        if changed := _first_difference(edits, {path: now[path] for path in unfolded.edited}):
            return f"the edit of {changed} was changed or dropped"
        return None if self.ids_file.is_file() else "the record of ids is missing"

    def unfold(self, filing: Filing, seen: Mapping[str, str]) -> None:
        """`seen` has the changes that the filing took in. One made since is left for the next build."""
        texts = {file.path: file.text for file in filing.files}
        edits = {file.path: file.text for file in filing.files if file.edited}
        _write(self.ids_file, Ids(ids=filing.ids))
        self._keep(edits)
        old, new = self.unfolded().ours, _digests(texts)
        both = {path: [*old.get(path, ()), *new.get(path, ())] for path in {**old, **new}}
        _write(self.unfolded_file, Unfolded(ours=both))
        later = {path for path, text in self.changes().items() if text != seen.get(path)}
        _make_equal(self.outputs, texts, but=later)
        _write(self.unfolded_file, Unfolded(ours=new, edited=list(edits)))

    def withdraw(self) -> None:
        """Remove what the build wrote. Edits stay in the project's folder."""
        _make_equal(self.outputs, {}, but=set(self.changes()))
        self.unfolded_file.unlink(missing_ok=True)

    def _keep(self, edits: Mapping[str, str]) -> None:
        """An edit that was changed in both places is set aside before it is replaced."""
        ours = self.unfolded().ours
        for path, text in record_texts(self.edits).items():
            if text != edits.get(path) and digest_of(text) not in ours.get(path, ()):
                write_bytes(copy := self.aside(Path(path), digest_of(text)), text.encode())
                log.warning("%s is replaced, and kept as %s.", self.edits / path, copy)
        _make_equal(self.edits, edits, but=set())


def _digests(texts: Mapping[str, str]) -> dict[str, list[str]]:
    return {path: [digest_of(text)] for path, text in texts.items()}


def _first_difference(one: Mapping[str, object], other: Mapping[str, object]) -> str | None:
    return next((path for path in {**one, **other} if one.get(path) != other.get(path)), None)


def _make_equal(root: Path, texts: Mapping[str, str], but: set[str]) -> None:
    files = record_files(root)
    for path, text in texts.items():
        if path not in but and not (path in files and files[path].read_bytes() == text.encode()):
            write_bytes(root / path, text.encode())
    for path in files.keys() - texts.keys() - but:
        files[path].unlink()


def _write(path: Path, value: Model) -> None:
    write_bytes(path, value.model_dump_json(indent=2).encode() + b"\n")

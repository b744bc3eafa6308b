"""A project's tree of rules and cases: what was written into it, and what a person made of that."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, TypeVar

from pipeline.contracts.base import Model, validate
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text
from pipeline.errors import KaojuError

SUFFIXES = (".yml", ".yaml", ".jsonl")

_STATUS = re.compile(r"""(?im)^(status *[:：] *["']?)([a-z]+)""")


class Ids(Model):
    version: Literal[1] = 1
    ids: dict[str, str] = {}


class Unfolded(Model):
    version: Literal[1] = 1
    ours: dict[str, list[str]] = {}
    """By path, the hash of what the build put there. Two, while one replaces the other."""
    edited: list[str] = []


_Kept = TypeVar("_Kept", Ids, Unfolded)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def id_of(path: str) -> str:
    return PurePosixPath(path).stem.upper()


def record_files(root: Path) -> dict[str, Path]:
    """By their paths in the tree."""
    found = (*root.glob("rules/**/*"), *root.glob("cases/curated/**/*"))
    return {
        file.relative_to(root).as_posix(): file
        for file in sorted(found)
        if file.suffix.lower() in SUFFIXES and file.name[0] not in ".~"
    }


def record_texts(root: Path) -> dict[str, str]:
    return {path: read_text(file, MAX_SETTINGS_BYTES) for path, file in record_files(root).items()}


@dataclass(frozen=True)
class RecordTree:
    outputs: Path
    edits: Path

    @property
    def ids_file(self) -> Path:
        return self.edits / "record_ids.json"

    @property
    def unfolded_file(self) -> Path:
        return self.outputs / "_processed_data/unfolded.json"

    def ids(self) -> dict[str, str]:
        return _read(Ids, self.ids_file).ids

    def unfolded(self) -> Unfolded:
        return _read(Unfolded, self.unfolded_file)

    def changes(self) -> dict[str, str]:
        """The files that were edited, moved or added since the last build."""
        ours = self.unfolded().ours
        texts = record_texts(self.outputs).items()
        return {path: text for path, text in texts if digest_of(text) not in ours.get(path, ())}

    def persons_versions(self) -> dict[str, str]:
        """A change replaces the earlier edit of the same record."""
        changes, ours = self.changes(), self.unfolded().ours
        ids = set(map(id_of, changes))
        for path, file in record_files(self.outputs).items():
            if path not in changes and id_of(path) in ids:
                remedy = "delete one of the two, or give the new one an id that is free."
                raise KaojuError(f"another file has the id {id_of(path)} too", remedy, file)
        earlier = {p: text for p, text in record_texts(self.edits).items() if id_of(p) not in ids}
        folders = {id_of(path): PurePosixPath(path).parent.name for path in ours}
        return earlier | {
            path: _as_moved(text, folders.get(id_of(path)), PurePosixPath(path).parent.name)
            for path, text in changes.items()
        }


def _as_moved(text: str, old_folder: str | None, folder: str) -> str:
    """A rule that is moved to another folder takes its status from that."""
    return _STATUS.sub(lambda line: line[1] + (folder if line[2] == old_folder else line[2]), text)


def _read(shape: type[_Kept], path: Path) -> _Kept:
    try:
        return validate(shape, json.loads(read_text(path)) if path.is_file() else {}, path)
    except ValueError:
        raise KaojuError("the file is damaged", "put it back from a backup.", path) from None

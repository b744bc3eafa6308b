"""Every version of every output, compressed under its SHA-256, and the history that names them."""

import gzip
import hashlib
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pipeline.contracts.artifact import Artifact, T
from pipeline.contracts.base import Model
from pipeline.contracts.files import replacing
from pipeline.contracts.receipts import Receipt, first_release_receipt
from pipeline.project import journals
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import WorkspaceFolder

Author = Literal["generated", "edited"]


class Version(Model):
    version: Literal[1]
    time: str
    file: str
    sha256: str
    size: int
    origin: Author


class Store:
    """The content of the versions, which all the projects of a workspace share."""

    def __init__(self, workspace: WorkspaceFolder) -> None:
        self.folder = workspace.cache / "objects"

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / f"{digest}.gz"

    def digests(self) -> Iterator[str]:
        return (file.name.removesuffix(".gz") for file in self.folder.glob("??/*.gz"))

    def load(self, digest: str) -> bytes | None:
        """Return the content, or None if it is not stored or does not match its hash."""
        try:
            content = gzip.decompress(self.path(digest).read_bytes())
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return None
        return content if hashlib.sha256(content).hexdigest() == digest else None


class History:
    def __init__(self, project: ProjectFolder) -> None:
        self._project = project
        self.path = project.history
        self.store = Store(project.workspace)

    def versions(self, name: str | None = None) -> list[Version]:
        """Oldest first."""
        return [v for v in journals.read(self.path, Version) if name in (None, v.file)]

    def read(self, artifact: Artifact[T], digest: str) -> T | None:
        """That version, from the store or from `outputs/`; None if neither has it."""
        file = self._project.path(artifact)
        if self._project.workspace.fingerprints.of(file) == digest:
            return artifact.read(file)
        if (content := self.store.load(digest)) is None:
            return None
        with TemporaryDirectory() as folder:
            (copy := Path(folder, file.name)).write_bytes(content)
            return artifact.read(copy)

    def receipts(self, artifact: Artifact[Any]) -> Iterator[Receipt]:
        """Newest first. They outlast `outputs/`."""
        yield from filter(None, [self._project.receipt(artifact)])
        names = {one.name for one in (artifact, first_release_receipt(artifact.name)) if one}
        for version in (v for v in reversed(self.versions()) if v.file in names):
            with suppress(ValueError):
                yield Receipt.model_validate_json(self.store.load(version.sha256) or b"")

    def last_receipt(self, artifact: Artifact[Any]) -> Receipt | None:
        return next(self.receipts(artifact), None)

    def keep(self, artifact: Artifact[Any], file: Path, digest: str, origin: Author) -> None:
        if (origin == "edited" or not artifact.bulky) and self.store.load(digest) is None:
            with (
                file.open("rb") as content,
                replacing(self.store.path(digest)) as stored,
                gzip.GzipFile("", "wb", 6, stored, mtime=0) as packer,
            ):
                shutil.copyfileobj(content, packer)
        earlier = [v.sha256 for v in self.versions(artifact.name) if v.origin == origin]
        if earlier[-1:] != [digest]:
            size = file.stat().st_size
            journals.append(
                self.path, {"file": artifact.name, "sha256": digest, "size": size, "origin": origin}
            )

"""Every version of every output, compressed under its SHA-256, and the history that names them."""

import gzip
import hashlib
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pipeline.build import journal
from pipeline.build.workspace import HISTORY, OBJECTS
from pipeline.contracts.base import Model
from pipeline.contracts.files import replacing
from pipeline.contracts.formats import Artifact

Author = Literal["generated", "edited"]


class Version(Model):
    version: Literal[1]
    time: str
    file: str
    sha256: str
    size: int
    origin: Author


def object_path(digest: str) -> Path:
    return OBJECTS / digest[:2] / f"{digest}.gz"


def stored_digests() -> Iterator[str]:
    return (file.name.removesuffix(".gz") for file in OBJECTS.glob("??/*.gz"))


def load(digest: str) -> bytes | None:
    """Return the content, or None if it is not stored or does not match its hash."""
    try:
        content = gzip.decompress(object_path(digest).read_bytes())
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
        return None
    return content if hashlib.sha256(content).hexdigest() == digest else None


class History:
    def __init__(self, project: str) -> None:
        self.path = HISTORY / f"{project}.jsonl"

    def versions(self, name: str | None = None) -> list[Version]:
        """Oldest first."""
        return [v for v in journal.read(self.path, Version) if name in (None, v.file)]

    def keep(self, artifact: Artifact[Any], file: Path, digest: str, origin: Author) -> None:
        if (origin == "edited" or not artifact.bulky) and load(digest) is None:
            with (
                file.open("rb") as content,
                replacing(object_path(digest)) as stored,
                gzip.GzipFile("", "wb", 6, stored, mtime=0) as packer,
            ):
                shutil.copyfileobj(content, packer)
        earlier = [v.sha256 for v in self.versions(artifact.name) if v.origin == origin]
        if earlier[-1:] != [digest]:
            size = file.stat().st_size
            journal.append(
                self.path, {"file": artifact.name, "sha256": digest, "size": size, "origin": origin}
            )

"""Which commit of its repository a folder holds."""

import json
import re
from contextlib import suppress
from pathlib import Path

SOURCE_RECORD = ".kaoju-source.json"

COMMIT = re.compile("[0-9a-f]{40}")


def source_record(repository: str, commit: str | None) -> bytes:
    return json.dumps({"version": 1, "repository": repository, "commit": commit}).encode()


def commit_of(folder: Path) -> str | None:
    """Read what `kaoju fetch` recorded, or else a clone's HEAD, without running git."""
    for read in (_recorded, _checked_out):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if COMMIT.fullmatch(commit := read(folder)):
                return commit
    return None


def _recorded(folder: Path) -> str:
    return str(json.loads((folder / SOURCE_RECORD).read_bytes())["commit"])


def _checked_out(folder: Path) -> str:
    git = folder / ".git"
    head = (git / "HEAD").read_text("utf-8").strip()
    if (ref := head.removeprefix("ref: ")) == head:
        return head
    if (git / ref).is_file():
        return (git / ref).read_text("utf-8").strip()
    packed = (git / "packed-refs").read_text("utf-8").splitlines()
    return {name: commit for commit, _, name in (line.partition(" ") for line in packed)}[ref]

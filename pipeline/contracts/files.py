"""Read text however it was saved, and write files whole or not at all."""

import codecs
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipeline.errors import KaojuError

MAX_TEXT_BYTES = 64 * 2**20

_BY_MARK = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_RESAVE = "open it in an editor and save it as UTF-8 text."


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Return the file's text with LF line ends."""
    if (size := path.stat().st_size) > limit:
        raise KaojuError(
            f"the file has {size / 2**20:.1f} MB, over the limit of {limit // 2**20} MB",
            "check that it is the right file, or split it.",
            path,
        )
    text = _decode(path.read_bytes(), path)
    if "\0" in text:
        raise KaojuError("this is not a text file", _RESAVE, path)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes, path: Path) -> str:
    marked = [name for mark, name in _BY_MARK.items() if data.startswith(mark)]
    for encoding in marked or ["utf-8", "gb18030"]:
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    raise KaojuError("this is not text in a known encoding", _RESAVE, path)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)

"""A JSON file with a record for each of some files."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Generic

from pydantic_core import to_json

from pipeline.contracts.artifact import M
from pipeline.contracts.files import write_bytes

log = logging.getLogger(__name__)


class Table(Generic[M]):
    """Read anew when it has changed, since another build may have run. A damaged one is empty."""

    def __init__(self, path: Path, shape: type[M]) -> None:
        self._path = path
        self._shape = shape
        self._bytes = b""
        self._entries: dict[str, M] = {}

    def get(self, name: str) -> M | None:
        return self._read().get(name)

    def all(self) -> Mapping[str, M]:
        return self._read()

    def put(self, name: str, entry: M | None) -> None:
        self.update({name: entry})

    def update(self, changes: Mapping[str, M | None]) -> None:
        """None removes an entry."""
        entries = {name: e for name, e in sorted({**self._read(), **changes}.items()) if e}
        if entries != self._entries:
            data = to_json({"files": entries, "version": 1}, indent=2) + b"\n"
            write_bytes(self._path, data)
            self._bytes, self._entries = data, entries

    def _read(self) -> dict[str, M]:
        data = self._path.read_bytes() if self._path.is_file() else b""
        if data != self._bytes:
            self._bytes, self._entries = data, self._parse(data) if data else {}
        return self._entries

    def _parse(self, data: bytes) -> dict[str, M]:
        try:
            return {n: self._shape.model_validate(e) for n, e in json.loads(data)["files"].items()}
        except (AttributeError, LookupError, TypeError, ValueError):
            log.warning("%s is damaged. It is made anew, and no edit is overwritten.", self._path)
            return {}

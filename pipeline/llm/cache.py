"""The replies that have been paid for, kept under a hash of what determines them."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import MODE_RAW

KEY_VERSION = 1


def key_of(kind: str, *determinants: object) -> str:
    canonical = json.dumps(determinants, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return f"{kind}/{KEY_VERSION}/{hashlib.sha256(canonical.encode()).hexdigest()}"


class _BytesOnly(diskcache.Disk):
    """Users share caches, so an entry is never unpickled and never names a file."""

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        return value if mode == MODE_RAW else None

    def remove(self, file_path: str) -> None:
        pass


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._cache = diskcache.Cache(
            str(folder), disk=_BytesOnly, eviction_policy="none", cull_limit=0
        )

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str) -> Any:
        """Return the entry, or None if it is absent or unreadable."""
        try:
            return json.loads(self._cache.get(key, retry=True) or b"null")
        except (TypeError, ValueError):
            return None

    def put(self, entries: Mapping[str, object]) -> None:
        """Store what one reply gave, in one transaction, so that a kill cannot tear it."""
        with self._cache.transact(retry=True):
            for key, entry in entries.items():
                self._cache.set(key, json.dumps(entry, ensure_ascii=False).encode())

    def close(self) -> None:
        self._cache.close()

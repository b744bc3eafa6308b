"""JSON with a checksum, for stored values whose damage must not pass unseen."""

import json
import zlib
from typing import Any

_HEAD = b'{"crc32":"%08x","value":'
_HEAD_LENGTH = len(_HEAD % 0)


class DamagedError(ValueError):
    """The bytes are not what was stored."""


def seal(value: object) -> bytes:
    body = json.dumps(value, ensure_ascii=False, sort_keys=True).encode()
    return _HEAD % zlib.crc32(body) + body + b"}"


def unseal(sealed: object) -> Any:
    if isinstance(sealed, bytes):
        body = sealed[_HEAD_LENGTH:-1]
        if sealed.startswith(_HEAD % zlib.crc32(body)) and body:
            return json.loads(body.decode())
    raise DamagedError

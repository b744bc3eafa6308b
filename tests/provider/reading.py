"""What the test double reads from any prompt, and how it makes its replies depend on that."""

import hashlib
import re
from html import unescape

from pipeline.text.han import numeral


def tagged(tag, text):
    return [
        unescape(body) for body in re.findall(f"<{tag}(?: [^>]*)?>(.*?)</{tag}>", text, re.DOTALL)
    ]


def roll(*inputs):
    """A number below 1000 that depends on the inputs alone."""
    return int.from_bytes(hashlib.sha256(repr(inputs).encode()).digest()[:4]) % 1000


def mark(*inputs):
    return f"（试{numeral(roll(*inputs) + 1)}之{numeral(roll(inputs) + 1)}）"


def keys_in(material):
    return re.findall('<论著 键名="(.*?)"', material)


def ids_in(material):
    listed = re.findall('<(?:史料 id|札记 ids)="(.*?)"', material)
    return list(dict.fromkeys(piece_id for ids in listed for piece_id in ids.split()))

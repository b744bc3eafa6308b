"""Put an author's prose into one script. Quotations are never passed through here."""

import re
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Literal

Script = Literal["simplified", "traditional"]

_OF_BOTH = "乾著徵藉夥瞭麽於昇陞甦濬叡祕"
"""A converter simplifies these, though simplified text has them too, as in 乾道, 魏徵 and 毕昇."""


@cache
def _converter(script: Script) -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s" if script == "simplified" else "s2t").convert
    return convert


def wholly_in(script: Script, wording: str, keep: Collection[str] = ()) -> str:
    """For fixed wording, which is simplified. The names that it holds are to be kept."""
    return _converted(_converter(script), wording, keep) if script == "traditional" else wording


def in_script(script: Script, text: str, keep: Collection[str] = ()) -> str:
    """Change only characters that the script does not have.

    A converter left to itself makes false names: 範仲淹, 餘靖, 干兴.
    """
    return _converted(partial(_mended, script), text, keep)


def _converted(convert: Callable[[str], str], text: str, keep: Collection[str]) -> str:
    longest_first = sorted(filter(None, keep), key=lambda words: (-len(words), words))
    parts = re.split(f"({'|'.join(map(re.escape, [*longest_first, chr(0)]))})", text)
    parts[::2] = map(convert, parts[::2])
    return "".join(parts)


def _mended(script: Script, text: str) -> str:
    converted = _converter(script)(text)
    if len(converted) != len(text):
        converted = "".join(map(_converter(script), text))
    pairs = zip(text, converted, strict=True)
    return "".join(new if old != new and _must_go(script, old, new) else old for old, new in pairs)


def _must_go(script: Script, old: str, new: str) -> bool:
    if script == "simplified":  # a form made by analogy is in few fonts, and helps no reader
        return old not in _OF_BOTH and bool(new.encode("gbk", "ignore"))
    return not b"\xa4\x40" <= old.encode("big5", "ignore") <= b"\xc6\x7e"  # its common characters

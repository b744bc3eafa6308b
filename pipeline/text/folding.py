"""Fold simplified, traditional and variant forms together, for matching and never for quoting."""

import unicodedata
from functools import cache
from importlib.resources import files

from opencc import OpenCC


class _FoldingTable(dict[int, str]):
    """A `str.translate` table that works out each character the first time it meets it."""

    def __init__(self) -> None:
        lines = files(__package__).joinpath("variants.txt").read_text("utf-8").splitlines()
        groups = [line for line in lines if not line.startswith("#")]
        self._standard = {variant: group[0] for group in groups for variant in group[1:]}
        self._simplifier = OpenCC("t2s")

    def __missing__(self, code: int) -> str:
        folded = character = chr(code)
        if unicodedata.category(character) == "Lo":
            # Twice, because the simplified form of a character can itself be a listed variant.
            folded = self._step(self._step(unicodedata.normalize("NFC", character)))
        self[code] = folded if len(folded) == 1 else character
        return self[code]

    def _step(self, character: str) -> str:
        return str(self._simplifier.convert(self._standard.get(character, character)))


_table = cache(_FoldingTable)


def fold(text: str) -> str:
    """Return text of the same length, so that an offset in one holds in the other."""
    return text.translate(_table())

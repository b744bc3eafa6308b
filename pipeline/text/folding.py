"""Fold simplified, traditional and variant forms together, for matching and never for quoting."""

import unicodedata
from functools import cache, reduce
from importlib.resources import files

from opencc import OpenCC


def _usual_forms(name: str) -> dict[str, str]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    groups = [line for line in lines if not line.startswith("#")]
    return {variant: group[0] for group in groups for variant in group[1:]}


class _FoldingTable(dict[int, str]):
    """A `str.translate` table that works out each character the first time it meets it."""

    def __init__(self) -> None:
        self.standard = _usual_forms("variants.txt")
        self.simplifier = OpenCC("t2s")

    def __missing__(self, code: int) -> str:
        folded = character = chr(code)
        if unicodedata.category(character) == "Lo":
            # Twice, because the simplified form of a character can itself be a listed variant.
            folded = self._step(self._step(unicodedata.normalize("NFC", character)))
        self[code] = folded if len(folded) == 1 else character
        return self[code]

    def _step(self, character: str) -> str:
        return str(self.simplifier.convert(self.standard.get(character, character)))


class _WideTable(dict[int, str]):
    def __init__(self, *tables: str) -> None:
        self._tables = [*map(_usual_forms, tables)]

    def __missing__(self, code: int) -> str:
        folded = fold(chr(code))
        lowered = reduce(lambda form, usual: usual.get(form, form), self._tables, folded).lower()
        self[code] = lowered if len(lowered) == 1 else folded
        return self[code]


_table, _wide_table = cache(_FoldingTable), cache(_WideTable)


def fold(text: str) -> str:
    """Return text of the same length, so that an offset in one holds in the other."""
    return text.translate(_table())


def fold_variants(text: str) -> str:
    """Fold Unihan's variants and letter case too. Edition 1 keeps to `fold`."""
    return text.translate(_wide_table("unihan.txt"))


def fold_widely(text: str) -> str:
    """Fold 己, 已 and 巳 too, and other lookalikes: for finding a passage, and never for judging a quotation."""
    return text.translate(_wide_table("unihan.txt", "lookalikes.txt"))


def usual_forms(text: str) -> str:
    """五鳳 for 五鳯, in the script that it is in."""
    return "".join(_table().standard.get(character, character) for character in text)


def simplified(text: str) -> str:
    """As a converter would give it. That keeps apart some variants which `fold` does not."""
    return str(_table().simplifier.convert(text))

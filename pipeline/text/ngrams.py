"""How surprising each character of a line is, given its neighbours."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

_ALPHABET = 20_000


class Surprise(NamedTuple):
    """In nats."""

    surprisal: float
    """After the character before it."""
    misfit: float
    """How much rarer than by chance it is beside the neighbour that suits it better. So a rare
    character in its usual word is no surprise."""


class Bigrams:
    """With Witten-Bell smoothing. Variants are not folded, since OCR confuses them."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._characters: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        for text in texts:
            self._characters.update(text)
            self._pairs.update(pairwise(text))
        self._followers = Counter(first for first, _ in self._pairs)
        self._size = self._characters.total()

    def surprises(self, line: str, without: "Bigrams") -> list[Surprise]:
        """As if the texts of `without` had not been learnt. Nothing, if no others were."""
        if not (size := self._size - without._size):
            return []

        def count(character: str) -> int:
            return self._characters[character] - without._characters[character]

        def alone(character: str) -> float:
            return (count(character) + 0.5) / (size + _ALPHABET / 2)

        def lift(first: str, second: str) -> float:
            if not (second and (novelty := min(self._followers[first], count(first)))):
                return 1
            together = self._pairs[first, second] - without._pairs[first, second]
            return (together / alone(second) + novelty) / (count(first) + novelty)

        lifts = [lift(*pair) for pair in pairwise(["", *line, ""])]
        return [
            Surprise(-math.log(before * alone(character)), -math.log(max(before, after)))
            for character, (before, after) in zip(line, pairwise(lifts), strict=True)
        ]

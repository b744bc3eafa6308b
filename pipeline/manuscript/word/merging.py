"""Merge two versions of a text against the one that both came from: by block, and then by sentence."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript.draft import CITED, Block, Draft, Paragraph
from pipeline.text.changes import likeness, merge

say = Phrasebook("manuscript/wording")

_SENTENCE = re.compile(
    rf"(?m)^[>#].*|\n+|(?:{CITED.pattern}|\\.|[^。！？\n])+(?:[。！？]+[”’）]*(?:\[[@^][^\]]*\])*)?|."
)

_SAME_BLOCK = 0.4

Side = Literal["ours", "theirs", "both"]


@dataclass(frozen=True)
class Conflict:
    ours: str
    """As the draft has it now. Blank if it was deleted there."""
    theirs: str


Chooser = Callable[[Conflict], Side]


def keep_both(_: Conflict) -> Side:
    return "both"


class _ClashError(Exception):
    """Both sides changed one sentence."""


@dataclass
class Merger:
    choose: Chooser = keep_both
    as_built: Collection[Block] = ()
    """The blocks from which the base was printed, which it may spell otherwise."""
    conflicts: list[Conflict] = field(default_factory=list)
    """Those of which both sides were kept."""

    def blocks(
        self, base: Sequence[Block], ours: Sequence[Block], theirs: Sequence[Block]
    ) -> list[Block]:
        return merge(base, ours, theirs, self._resolve)

    def line(self, base: str, ours: str, theirs: str) -> str:
        try:
            return _by_sentence(base, ours, theirs)
        except _ClashError:
            if say("conflict_theirs") + theirs in ours:  # it was merged before
                return ours
            both = (
                f"{say('conflict_ours')}{ours}{say('conflict_theirs')}{theirs}{say('conflict_end')}"
            )
            return {"ours": ours, "theirs": theirs, "both": both}[self._side(ours, theirs)]

    def _resolve(
        self, base: list[Block], ours: list[Block], theirs: list[Block]
    ) -> Sequence[Block]:
        opening, middle, end = (Paragraph(say(f"conflict_{m}")) for m in ("ours", "theirs", "end"))
        if not base or (middle in ours and set(theirs) <= set(ours)):  # or it was merged before
            return [*ours, *(block for block in theirs if block not in ours)]
        try:
            texts = ("\n\n".join(b.render() for b in side) for side in (base, ours, theirs))
            return Draft.of(_by_sentence(*texts)).blocks
        except _ClashError:
            if set(ours) - set(base) and all(block in self.as_built for block in ours):
                return theirs
        if max(map(len, (base, ours, theirs))) > 1 and (parts := _parted(base, ours, theirs)):
            return [block for sides in parts for block in self.blocks(*sides)]
        both = [opening, *ours, middle, *theirs, end]
        side = self._side(*("\n".join(map(_plain, some)) for some in (ours, theirs)))
        return {"ours": ours, "theirs": theirs, "both": both}[side]

    def _side(self, ours: str, theirs: str) -> Side:
        if (side := self.choose(conflict := Conflict(ours, theirs))) == "both":
            self.conflicts.append(conflict)
        return side


def _parted(*sides: list[Block]) -> list[tuple[list[Block], ...]] | None:
    """Before, at and after a block that both sides still have, so that a conflict is no wider than it must be."""
    for block in sides[0]:
        scores = [[likeness(block.render(), other.render()) for other in side] for side in sides]
        if all(max(some, default=0) >= _SAME_BLOCK for some in scores):
            cuts = [(side, some.index(max(some))) for side, some in zip(sides, scores, strict=True)]
            return [*zip(*((s[:at], s[at : at + 1], s[at + 1 :]) for s, at in cuts), strict=True)]
    return None


def _by_sentence(*texts: str) -> str:
    def resolve(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
        if base:
            raise _ClashError
        return [
            *ours,
            *(sentence for sentence in theirs if sentence.isspace() or sentence not in ours),
        ]

    base, ours, theirs = ([match[0] for match in _SENTENCE.finditer(text)] for text in texts)
    return "".join(merge(base, ours, theirs, resolve))


def _plain(block: Block) -> str:
    return Paragraph(block.render()).plain()

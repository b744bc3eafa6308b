"""Text as a model patches it. What it copies unchanged comes back as the very Markdown that it was.

    「words」⟦3⟧     a citation that is there already, or the call of an author's own note
    > words⟦3⟧      the same as a block

A new citation is asked for in the notation of an article.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

from pipeline.contracts.base import Model
from pipeline.llm.question import InvalidReplyError
from pipeline.manuscript.draft import (
    CITED,
    OWN_NOTE,
    Block,
    Draft,
    Heading,
    Paragraph,
    Quotation,
)
from pipeline.text.markdown import one_line, unescape

_CALL = re.compile(f"{CITED.pattern}|{OWN_NOTE.pattern}")
_SLOT = re.compile(r"⟦(\d+)⟧")
_HELD = re.compile(r"⟪(\d+)⟫")
_SENTENCE = re.compile(r"[^。！？]*[。！？]+[”’）]*(?:⟦\d+⟧)*|[^。！？]+")
_SHORTEST = 6
"""A shorter sentence could be found inside another."""


class Slot(Model):
    shown: str
    markdown: str

    @property
    def is_block(self) -> bool:
        return self.shown.startswith(">")

    @property
    def token(self) -> str:
        return self.shown[self.shown.rindex("⟦") :]

    @property
    def block(self) -> Block:
        return Draft.of(self.markdown).blocks[0]


class Slotted(Model):
    """One block."""

    text: str
    slots: list[Slot]
    sentences: list[Slot]

    @classmethod
    def of(cls, block: Block, numbers: Iterator[int]) -> Self:
        if isinstance(block, Quotation):
            slot = Slot(shown=f"> {block.text}⟦{next(numbers)}⟧", markdown=block.render())
            return cls(text=slot.shown, slots=[slot], sentences=[])
        slots: dict[str, Slot] = {}

        def take_out(match: re.Match[str]) -> str:
            token = f"⟦{next(numbers)}⟧"
            words = (
                "" if match["words"] is None else f"「{unescape(match['words'])}」{match['stop']}"
            )
            slots[token] = Slot(shown=words + token, markdown=match[0])
            return token

        def put_back(bare: str) -> Slot:
            shown = _SLOT.sub(
                lambda m: slots[m[0]].shown if m[0] in slots else m[0], unescape(bare)
            )
            markdown = _SLOT.sub(lambda m: slots[m[0]].markdown if m[0] in slots else m[0], bare)
            return Slot(shown=one_line(shown), markdown=markdown)

        bare = _CALL.sub(take_out, block.render())
        sentences = [] if isinstance(block, Heading) else _SENTENCE.findall(bare)
        return cls(
            text=put_back(bare).shown,
            slots=[*slots.values()],
            sentences=[one for one in map(put_back, sentences) if len(one.shown) >= _SHORTEST],
        )


def slotted(blocks: Sequence[Block]) -> list[Slotted]:
    numbers = count(1)
    return [Slotted.of(block, numbers) for block in blocks]


@dataclass(frozen=True)
class Keeper:
    """Holds the old text out of the way while the new is read and finished."""

    old: Sequence[Slotted]

    def whole(self, text: str) -> Block | None:
        """The block quotation that the text stands for, if it is an old one."""
        if not (text.startswith((">", "＞")) and _SLOT.search(text)):
            return None
        for slot in (slot for one in self.old for slot in one.slots if slot.is_block):
            if slot.shown[1:].strip() == text[1:].strip():
                return slot.block
        raise _altered(text)

    def hold(self, text: str) -> str:
        if _HELD.search(text):
            raise InvalidReplyError("do not write ⟪ ⟫")
        for number, slot in enumerate(self._held):
            text = text.replace(slot.shown, f"⟪{number}⟫")
        if found := _SLOT.search(text):
            raise _altered(found[0])
        return text

    def release(self, block: Block) -> Block:
        if isinstance(block, Quotation):
            return block
        markdown = _HELD.sub(lambda found: self._held[int(found[1])].markdown, block.markdown)
        return Heading(block.level, markdown) if isinstance(block, Heading) else Paragraph(markdown)

    @cached_property
    def _held(self) -> list[Slot]:
        """The longest first, so that a sentence is found before its citations."""
        every = (slot for one in self.old for slot in (*one.sentences, *one.slots))
        return sorted((s for s in every if not s.is_block), key=lambda slot: -len(slot.shown))


def _altered(text: str) -> InvalidReplyError:
    return InvalidReplyError(
        f"{text} does not stand with the quotation that it was shown with. Copy both exactly, or "
        "drop the mark and quote anew by the number of the source"
    )

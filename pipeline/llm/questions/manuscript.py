"""The questions of stage 5."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from pipeline.contracts.base import Model, Text
from pipeline.contracts.manuscript import Abstracts, Change
from pipeline.llm.questions.base import InvalidReplyError, Question, Reply, Survey, check_quotations

SLOT = re.compile(r"⟦\d+⟧")
"""Stands where a quotation and its citation were taken out."""

UNCONFIRMED = "【待核】"
"""Marks a modern work that a model named from memory."""


_SENTENCE = re.compile(r"[^。！？]+(?:[。！？]+⟦\d+⟧$)?")
_TELLING, _ALIKE = 4, 0.75
"""A clause of this many characters, found again with this likeness, is the same clause."""


class Editable(Model):
    text: str
    before_quotation: bool
    reservations: list[str] = []
    """Its words that hold back from a claim. One must stay."""


class Polish(Reply):
    paragraphs: list[Text]
    changes: list[Change] = []
    modern: list[str] = []
    """The modern scholars and works that the section names."""


class PolishSection(Question[Polish]):
    prompt = "polish"
    reply_type = Polish

    title: str
    paragraphs: list[Editable]
    journal: str | None = None

    def check(self, reply: Polish) -> None:
        if len(reply.paragraphs) != len(self.paragraphs):
            raise InvalidReplyError(f"give exactly {len(self.paragraphs)} paragraphs")
        pairs = zip(self.paragraphs, reply.paragraphs, strict=True)
        for number, (old, new) in enumerate(pairs, start=1):
            if (slots := SLOT.findall(old.text)) != SLOT.findall(new):
                kept = " ".join(slots) or "none"
                raise InvalidReplyError(f"paragraph {number} must keep its slots in order: {kept}")
            if moved := next(_moved(old.text, new), None):
                raise InvalidReplyError(
                    f"in paragraph {number}, {moved} must stay with the words that it stood by"
                )
            if new.count(UNCONFIRMED) < old.text.count(UNCONFIRMED):
                raise InvalidReplyError(f"paragraph {number} must keep each {UNCONFIRMED}")
            if old.reservations and not any(word in new for word in old.reservations):
                kept = "、".join(old.reservations)
                raise InvalidReplyError(f"paragraph {number} must keep its reservation: {kept}")
        check_quotations(reply.paragraphs, cards=[])


def _moved(old: str, new: str) -> Iterator[str]:
    """Yield each slot whose clause is still to be seen, but in another sentence than the slot."""
    sentences = _SENTENCE.findall(new)
    for slot in SLOT.findall(old):
        before, _, after = old.partition(slot)
        clause = _clauses(before)[-1] or _clauses(after)[0]
        likeness = {
            sentence: max(SequenceMatcher(None, clause, c).ratio() for c in _clauses(sentence))
            for sentence in sentences
        }
        here = max(score for sentence, score in likeness.items() if slot in sentence)
        if len(clause) >= _TELLING and max(likeness.values()) >= max(_ALIKE, here + 0.2):
            yield slot


def _clauses(text: str) -> list[str]:
    return re.split(f"[，。；：！？]|{SLOT.pattern}", text)


class WriteAbstracts(Question[Abstracts]):
    prompt = "abstracts"
    reply_type = Abstracts

    headings: list[str]
    opening: list[str]
    closing: list[str]
    survey: Survey
    journal: str | None = None

    def check(self, reply: Abstracts) -> None:
        check_quotations([reply.model_dump_json()], cards=[])

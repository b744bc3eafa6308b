"""The questions of stage 5."""

import re

from pipeline.contracts.base import Model, Text
from pipeline.contracts.manuscript import Abstracts, Change
from pipeline.llm.questions.base import InvalidReplyError, Question, Reply, Survey, check_quotations

SLOT = re.compile(r"⟦\d+⟧")
"""Stands where a quotation and its citation were taken out."""

UNCONFIRMED = "【待核】"
"""Marks a modern work that a model named from memory."""


class Editable(Model):
    text: str
    before_quotation: bool


class Polish(Reply):
    paragraphs: list[Text]
    changes: list[Change] = []


class PolishSection(Question[Polish]):
    prompt = "polish"
    reply_type = Polish

    title: str
    paragraphs: list[Editable]

    def check(self, reply: Polish) -> None:
        if len(reply.paragraphs) != len(self.paragraphs):
            raise InvalidReplyError(f"give exactly {len(self.paragraphs)} paragraphs")
        pairs = zip(self.paragraphs, reply.paragraphs, strict=True)
        for number, (old, new) in enumerate(pairs, start=1):
            if (slots := SLOT.findall(old.text)) != SLOT.findall(new):
                kept = " ".join(slots) or "none"
                raise InvalidReplyError(f"paragraph {number} must keep its slots in order: {kept}")
            if new.count(UNCONFIRMED) < old.text.count(UNCONFIRMED):
                raise InvalidReplyError(f"paragraph {number} must keep each {UNCONFIRMED}")
        check_quotations(reply.paragraphs, cards=[])


class WriteAbstracts(Question[Abstracts]):
    prompt = "abstracts"
    reply_type = Abstracts

    headings: list[str]
    opening: list[str]
    closing: list[str]
    survey: Survey

    def check(self, reply: Abstracts) -> None:
        check_quotations([reply.model_dump_json()], cards=[])

"""Have the writer punctuate the block quotations that have no punctuation."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise

from pipeline.contracts.base import Model, Text
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.manuscript.draft import Block, Quotation
from pipeline.manuscript.finding import places_of
from pipeline.manuscript.places import Place
from pipeline.screening.evidence import Evidence, joined_text
from pipeline.screening.pool import MARGIN
from pipeline.text.cuts import split
from pipeline.text.folding import fold
from pipeline.text.quotations import MARKS, difference, only_words, with_marks_of

log = logging.getLogger(__name__)

MOST_CHARACTERS = 800
"""In one question. The longer a copy, the likelier a slip, and a slip costs the whole reply."""


class Unpunctuated(Model):
    """A quotation that stands bare, because no reply kept its characters."""

    piece_ids: list[str]
    failure: Failure


class Punctuated(Reply):
    punctuated: Text


class Punctuate(Question[Punctuated]):
    prompt = "draft_punctuation"
    reply_type = Punctuated

    book: str
    before: str
    text: str
    after: str

    def marked(self, reply: Punctuated) -> str:
        """Return the source's own characters with the reply's marks among them."""
        if marked := with_marks_of(reply.punctuated, self.text):
            return marked
        raise InvalidReplyError(
            f"add only the marks {MARKS} and keep every character\n"
            + departure(reply.punctuated, self.text, whole=True)
        )

    def check(self, reply: Punctuated) -> None:
        self.marked(reply)

    def stand_in(self) -> Punctuated:
        return self.offline()

    def offline(self) -> Punctuated:
        """Only a model can punctuate, so the text stands."""
        return Punctuated(punctuated=self.text)


def departure(copy: str, source: str, *, whole: bool) -> str:
    return difference(fold(only_words(copy)), fold(only_words(source)), whole=whole)


async def punctuate_blocks(
    blocks: Sequence[Block], evidence: Evidence, models: Models
) -> tuple[list[Block], list[Unpunctuated]]:
    """A question holds only the source, so that no change of the outline asks it again."""
    asked = {
        block: _questions(place)
        for block in blocks
        if isinstance(block, Quotation)
        for place in places_of(block.cited, evidence, inline=False)
        if place.can_be_punctuated
    }
    outcomes = await models.try_each("writer", [q for some in asked.values() for q in some])
    replies = iter(outcomes)
    done: dict[Block, Block] = {}
    failed = []
    for block, questions in asked.items():
        parts = []
        for question, reply in zip(questions, list(islice(replies, len(questions))), strict=True):
            if isinstance(reply, Failure):
                failed.append(Unpunctuated(piece_ids=list(block.piece_ids), failure=reply))
                break
            parts.append(question.marked(reply))
        else:
            done[block] = replace(block, text="".join(parts))
    if failed:
        log.warning(
            "%d quotations stand unpunctuated: no reply kept their characters. "
            "Punctuate them in the draft, or ask again with 'kaoju build --retry'.",
            len(failed),
        )
    return [done.get(block, block) for block in blocks], failed


def _questions(place: Place) -> list[Punctuate]:
    text, start = joined_text(place.run), place.span.start if place.span else 0
    ends = accumulate(map(len, split(place.text, MOST_CHARACTERS)), initial=start)
    return [
        Punctuate(
            book=place.title, before=text[:a][-MARGIN:], text=text[a:b], after=text[b : b + MARGIN]
        )
        for a, b in pairwise(ends)
    ]

"""Stage 5: the editor polishes each section with its quotations and citations taken out."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest

from pipeline.contracts.base import Model, Text
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply, portions
from pipeline.manuscript.cards import check_quotations
from pipeline.manuscript.draft import Block, Cited, Draft, Heading, Paragraph, Quotation
from pipeline.manuscript.files import DRAFT
from pipeline.manuscript.mentions import UNCONFIRMED, Known
from pipeline.manuscript.paper import Change, Polished, Revision
from pipeline.manuscript.quotations import QuotationChecker
from pipeline.manuscript.settings import Extent
from pipeline.paper.files import DomainFile
from pipeline.paper.fulltexts import tied_to_texts
from pipeline.screening.evidence import Evidence
from pipeline.text.markdown import escape, unescape

SLOT = re.compile(r"⟦\d+⟧")
"""Stands where a quotation and its citation were taken out."""

_SENTENCE = re.compile(r"[^。！？]+(?:[。！？]+⟦\d+⟧$)?")
_TELLING, _ALIKE = 4, 0.75
"""A clause of this many characters, found again with this likeness, is the same clause."""

MOST_CHARACTERS = 3000
"""In one question: the reply is as long as the text, and replies are limited in length."""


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

    def stand_in(self) -> Polish:
        return self.offline()

    def offline(self) -> Polish:
        """Without a model there is no editor, and the text stands."""
        return Polish(paragraphs=[paragraph.text for paragraph in self.paragraphs])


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


def checked(draft: Draft, checker: QuotationChecker) -> Draft:
    """The draft as it is to be printed, unless a quotation is at fault."""
    draft = tied_to_texts(draft.for_print(), checker.evidence, checker.library)
    if not draft.blocks:
        raise KaojuError("the draft is empty", "put its text back.", DRAFT.name)
    checker.check(draft, DRAFT.name)
    return draft


async def polish(
    draft: Draft,
    evidence: Evidence,
    library: Library,
    *,
    domain: DomainFile,
    quotation: Extent,
    punctuate: bool,
    omissions: bool,
    journal: str | None,
    rules: ReadingRules,
    models: Models,
    polished: Sequence[Block | None] = (),
) -> Polished:
    """`polished` has what each block became before, if it did. That is not shown to the editor again."""
    generated = draft.generated()
    draft = checked(draft, QuotationChecker(evidence, library, quotation, punctuate, omissions))
    hedges = domain.read().reservations
    known_as = {id(b): old for b, old in zip(draft.blocks, polished, strict=False) if old}
    new = {id(b) for b in draft.blocks if b in generated and id(b) not in known_as}
    tasks = [task for part in draft.sections() for task in _tasks(part, new, hedges, journal)]
    replies = await models.ask_each("editor", [question for _, question in tasks])
    # The editor is shown no key, so whatever looks like one is marked.
    known = replace(Known.of(library, evidence, rules=rules), keys=frozenset())
    edited = {
        id(b): known_as[id(b)]
        for b in draft.blocks
        if b in generated and known_as.get(id(b), b) != b
    }
    revisions = []
    for (paragraphs, question), reply in zip(tasks, replies, strict=True):
        for paragraph, shown, text in zip(
            paragraphs, question.paragraphs, reply.paragraphs, strict=True
        ):
            if (marked := known.mark(text, modern=reply.modern)) != shown.text:
                edited[id(paragraph)] = _restore_quotations(marked, paragraph)
        if reply.changes:
            revisions.append(Revision(section=question.title, changes=reply.changes))
    return Polished(
        body=Draft([edited.get(id(block), block) for block in draft.blocks]).render(),
        revisions=revisions,
        reworded=len(edited),
        left_alone=sum(isinstance(b, Paragraph) and b not in generated for b in draft.blocks),
    )


def _tasks(
    section: list[Block], due: Collection[int], hedges: list[str], journal: str | None
) -> Iterator[tuple[list[Paragraph], PolishSection]]:
    title = unescape(section[0].markdown) if isinstance(section[0], Heading) else ""
    editable = [
        (block, _editable(block, after, hedges))
        for block, after in zip_longest(section, section[1:])
        if isinstance(block, Paragraph) and id(block) in due and not SLOT.search(block.markdown)
    ]
    for some in portions(editable, lambda s: sum(len(e.text) for _, e in s) <= MOST_CHARACTERS):
        question = PolishSection(title=title, paragraphs=[e for _, e in some], journal=journal)
        yield [paragraph for paragraph, _ in some], question


def _editable(paragraph: Paragraph, after: Block | None, hedges: list[str]) -> Editable:
    text = "".join(
        unescape(part) if isinstance(part, str) else f"⟦{number // 2 + 1}⟧"
        for number, part in enumerate(paragraph.parts())
    )
    return Editable(
        text=text,
        before_quotation=isinstance(after, Quotation),
        reservations=[word for word in hedges if word in text],
    )


def _restore_quotations(text: str, original: Paragraph) -> Paragraph:
    citations = [part for part in original.parts() if isinstance(part, Cited)]
    pairs = zip_longest(map(escape, SLOT.split(text)), citations, fillvalue="")
    return Paragraph.of(part for pair in pairs for part in pair)

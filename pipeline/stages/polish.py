"""Stage 5: the editor polishes each section with its quotations and citations taken out."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import zip_longest

from pipeline.contracts.artifacts import DRAFT
from pipeline.contracts.domain import DomainFile
from pipeline.contracts.draft import Block, Cited, Draft, Heading, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.library import Library
from pipeline.contracts.manuscript import Polished, Revision
from pipeline.contracts.project import Extent
from pipeline.errors import KaojuError
from pipeline.llm.protocols import Models
from pipeline.llm.questions.manuscript import SLOT, Editable, PolishSection
from pipeline.manuscript.checking import Checker
from pipeline.manuscript.mentions import Known
from pipeline.stages.cards import portions
from pipeline.text.markdown import escape, unescape

MOST_CHARACTERS = 3000
"""In one question: the reply is as long as the text, and replies are limited in length."""


async def polish(
    draft: Draft,
    evidence: Evidence,
    library: Library,
    *,
    domain: DomainFile,
    quotation: Extent,
    punctuate: bool,
    journal: str | None,
    models: Models,
) -> Polished:
    generated, draft = draft.generated(), draft.for_print()
    if not draft.blocks:
        raise KaojuError("the draft is empty", "put its text back.", DRAFT.name)
    Checker(evidence, library, quotation, punctuate).check(draft, DRAFT.name)

    hedges = domain.read().reservations
    tasks = [task for part in draft.sections() for task in _tasks(part, generated, hedges, journal)]
    replies = await models.ask_each("editor", [question for _, question in tasks])
    # The editor is shown no key, so whatever looks like one is marked.
    known = replace(Known.of(library, evidence), keys=frozenset())
    edited: dict[int, Block] = {}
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
    section: list[Block], generated: Collection[Paragraph], hedges: list[str], journal: str | None
) -> Iterator[tuple[list[Paragraph], PolishSection]]:
    title = unescape(section[0].markdown) if isinstance(section[0], Heading) else ""
    editable = [
        (block, _editable(block, after, hedges))
        for block, after in zip_longest(section, section[1:])
        if isinstance(block, Paragraph) and block in generated and not SLOT.search(block.markdown)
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

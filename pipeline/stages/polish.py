"""Stage 5: the editor polishes each section with its quotations taken out, and writes abstracts."""

from collections.abc import Iterator
from itertools import zip_longest

from pipeline.contracts.artifacts import DRAFT
from pipeline.contracts.draft import Block, Cited, Draft, Heading, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.manuscript import Polished, Revision
from pipeline.errors import KaojuError
from pipeline.llm.protocols import Models
from pipeline.llm.questions.manuscript import SLOT, Editable, PolishSection, WriteAbstracts
from pipeline.manuscript.quotations import check_draft
from pipeline.stages.cards import portions, survey
from pipeline.text.markdown import escape, unescape

MOST_CHARACTERS = 3000
"""In one question: the reply is as long as the text, and replies are limited in length."""


async def polish(draft: Draft, evidence: Evidence, *, models: Models) -> Polished:
    draft = draft.for_print()
    if not draft.blocks:
        raise KaojuError("the draft is empty", "put its text back.", DRAFT.name)
    check_draft(draft, evidence, DRAFT.name)

    tasks = [task for section in draft.sections() for task in _tasks(section)]
    replies = await models.ask_each("editor", [question for _, question in tasks])
    edited: dict[int, Block] = {}
    revisions = []
    for (paragraphs, question), reply in zip(tasks, replies, strict=True):
        for paragraph, text in zip(paragraphs, reply.paragraphs, strict=True):
            edited[id(paragraph)] = _restore_quotations(text, paragraph)
        if reply.changes:
            revisions.append(Revision(section=question.title, changes=reply.changes))
    body = Draft([edited.get(id(block), block) for block in draft.blocks])

    abstracts = await models.ask("editor", _abstracts_question(body, evidence))
    return Polished(abstracts=abstracts, body=body.render(), revisions=revisions)


def _tasks(section: list[Block]) -> Iterator[tuple[list[Paragraph], PolishSection]]:
    title = unescape(section[0].markdown) if isinstance(section[0], Heading) else ""
    editable = [
        (block, Editable(text=_with_slots(block), before_quotation=isinstance(after, Quotation)))
        for block, after in zip_longest(section, section[1:])
        if isinstance(block, Paragraph) and _is_plain(block)
    ]
    for some in portions(editable, lambda s: sum(len(e.text) for _, e in s) <= MOST_CHARACTERS):
        yield [p for p, _ in some], PolishSection(title=title, paragraphs=[e for _, e in some])


def _is_plain(paragraph: Paragraph) -> bool:
    """The editor writes plain text, so it would flatten a person's list, table or emphasis."""
    return all(
        escape(unescape(part)) == part and "\n" not in part and not SLOT.search(part)
        for part in paragraph.parts()
        if isinstance(part, str)
    )


def _with_slots(paragraph: Paragraph) -> str:
    return "".join(
        unescape(part) if isinstance(part, str) else f"⟦{number // 2 + 1}⟧"
        for number, part in enumerate(paragraph.parts())
    )


def _restore_quotations(text: str, original: Paragraph) -> Paragraph:
    citations = [part for part in original.parts() if isinstance(part, Cited)]
    pairs = zip_longest(map(escape, SLOT.split(text)), citations, fillvalue="")
    return Paragraph.of(part for pair in pairs for part in pair)


def _abstracts_question(body: Draft, evidence: Evidence) -> WriteAbstracts:
    chapters: list[list[str]] = [[]]
    for block in body.blocks:
        if isinstance(block, Heading) and block.level == 1:
            chapters.append([])
        elif isinstance(block, Paragraph):
            chapters[-1].append(block.plain())
    written = [chapter for chapter in chapters if chapter] or [[]]
    return WriteAbstracts(
        headings=[unescape(b.markdown) for b in body.blocks if isinstance(b, Heading)],
        opening=written[0],
        closing=written[-1],
        survey=survey(evidence, [i for _, cited in body.citations() for i in cited.piece_ids]),
    )

"""Stage 5: the editor gives the paper its title, abstracts and keywords."""

from pathlib import Path

from pipeline.contracts.artifacts import POLISHED
from pipeline.contracts.draft import Draft, Heading, Paragraph
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.library import Library
from pipeline.contracts.manuscript import Abstracts, Polished
from pipeline.llm.protocols import Models
from pipeline.llm.questions.manuscript import WriteAbstracts
from pipeline.manuscript.mentions import Known
from pipeline.stages.cards import survey
from pipeline.text.markdown import unescape


async def write_abstracts(
    polished: Polished, evidence: Evidence, library: Library, *, journal: str | None, models: Models
) -> Abstracts:
    body = Draft.parse(polished.body, Path(POLISHED.name))
    chapters: list[list[str]] = [[]]
    for block in body.blocks:
        if isinstance(block, Heading) and block.level == 1:
            chapters.append([])
        elif isinstance(block, Paragraph):
            chapters[-1].append(block.plain())
    written = [chapter for chapter in chapters if chapter] or [[]]
    question = WriteAbstracts(
        headings=[unescape(b.markdown) for b in body.blocks if isinstance(b, Heading)],
        opening=written[0],
        closing=written[-1],
        survey=survey(evidence, body.piece_ids),
        journal=journal,
    )
    reply, known = await models.ask("editor", question), Known.of(library, evidence)
    marked = {
        "title": known.mark(reply.title),
        "abstract": known.mark(reply.abstract),
        "abstract_en": known.mark(reply.abstract_en, english=True),
    }
    return reply.model_copy(update=marked)

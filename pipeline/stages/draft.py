"""Stage 4: code joins anchors to texts and quotes them; the writer supplies the words around."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.contracts.artifacts import OUTLINE
from pipeline.contracts.draft import CITATIONS_HEADING, Block, Draft, Heading, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence, Witness, joined_text, runs
from pipeline.contracts.outline import Chapter, Outline, Section, SubSection
from pipeline.contracts.proposal import Proposal
from pipeline.errors import KaojuError
from pipeline.llm.concurrency import both
from pipeline.llm.protocols import Models
from pipeline.llm.questions.draft import (
    Commentary,
    WriteConclusion,
    WriteIntroduction,
    WriteSubsection,
)
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import UnsourcedError, bind
from pipeline.stages.cards import card, portions, survey
from pipeline.stages.outline import check_anchors
from pipeline.templating import Phrasebook
from pipeline.text.markdown import escape

say = Phrasebook("paper")

MOST_QUOTATIONS = 6
"""In one question: the reply has a paragraph for each, and replies are limited in length."""

Run = list[Witness]


class _Task(NamedTuple):
    subsection: int
    sources: list[Run]
    question: WriteSubsection


async def write_draft(
    proposal: Proposal, outline: Outline, evidence: Evidence, *, models: Models
) -> Draft:
    check_anchors(outline, evidence)
    frame = list(_frame(outline, evidence))
    tasks = list(_tasks(outline, evidence, models))
    replies = await models.ask_each("writer", [task.question for task in tasks])
    subsections: defaultdict[int, list[Block]] = defaultdict(list)
    summaries = {}
    for task, reply in zip(tasks, replies, strict=True):
        for run, commentary in zip(task.sources, reply.paragraphs, strict=True):
            subsections[task.subsection] += _argument(commentary, run, task.sources)
            summaries[task.subsection] = commentary.summary

    counts = survey(evidence, outline.anchors)
    opening = WriteIntroduction(proposal=proposal.body, outline=outline, survey=counts)
    closing = WriteConclusion(outline=outline, summaries=list(summaries.values()), survey=counts)
    introduction, conclusion = await both(
        models.ask("writer", opening), models.ask("writer", closing)
    )

    body = [b for slot in frame for b in (subsections[slot] if isinstance(slot, int) else [slot])]
    return Draft(
        [
            *_prose(Heading(1, say("introduction")), introduction.paragraphs),
            *body,
            *_prose(Heading(1, say("conclusion")), conclusion.paragraphs),
            *_prose(Heading(2, say("limitations")), conclusion.limitations),
            *_citation_list(Draft(body), evidence),
        ]
    )


def _frame(outline: Outline, evidence: Evidence) -> Iterator[Block | int]:
    """Yield the outline's own titles and prose, with each subsection's number in its place."""

    def prose(text: str, anchors: list[str]) -> list[Paragraph]:
        try:
            return [bind(text, runs(evidence.select(anchors)))] if text else []
        except UnsourcedError as words:
            raise KaojuError(
                f"「{words}」 is not in the evidence anchored under it",
                "copy the source's words, or use “ ” for words that are not a source's.",
                OUTLINE.name,
            ) from None

    number = 0
    for chapter in outline.chapters:
        yield Heading(1, escape(chapter.chapter_title))
        yield from prose(chapter.chapter_argument, chapter.anchors)
        for section in chapter.sections:
            yield Heading(2, escape(section.section_title))
            yield from prose(section.section_transition, section.anchors)
            for sub in section.sub_sections:
                yield Heading(3, escape(sub.sub_section_title))
                yield number
                number += 1
            yield from prose(section.counter_arguments_rebuttals, section.anchors)


def _tasks(outline: Outline, evidence: Evidence, models: Models) -> Iterator[_Task]:
    for number, path in enumerate(outline.walk()):
        sources = runs(evidence.select(path[-1].evidence_anchors))

        def fits(some: list[Run], path: tuple[Chapter, Section, SubSection] = path) -> bool:
            return len(some) <= MOST_QUOTATIONS and models.fits(
                "writer", _question(outline, *path, some, evidence)
            )

        for some in portions(sources, fits):
            yield _Task(number, some, _question(outline, *path, some, evidence))


def _question(
    outline: Outline,
    chapter: Chapter,
    section: Section,
    sub: SubSection,
    sources: list[Run],
    evidence: Evidence,
) -> WriteSubsection:
    return WriteSubsection(
        thesis=outline.thesis_statement,
        chapter_title=chapter.chapter_title,
        chapter_argument=chapter.chapter_argument,
        section_title=section.section_title,
        transition=section.section_transition,
        rebuttal=section.counter_arguments_rebuttals,
        title=sub.sub_section_title,
        argument=sub.sub_section_argument,
        themes=evidence.themes,
        cards=[card(run) for run in sources],
    )


def _argument(commentary: Commentary, run: Run, shown: list[Run]) -> list[Block]:
    """Topic sentence, the source whole, then analysis and summary."""
    sources = [run, *shown]
    return [
        bind(commentary.topic_sentence, sources),
        Quotation(joined_text(run), tuple(witness.piece_id for witness in run)),
        bind(commentary.analysis + commentary.summary, sources),
    ]


def _prose(heading: Heading, paragraphs: list[str]) -> list[Block]:
    return [heading, *(Paragraph(escape(paragraph)) for paragraph in paragraphs)]


def _citation_list(body: Draft, evidence: Evidence) -> list[Block]:
    lines = []
    for witness in evidence.select(i for _, cited in body.citations() for i in cited.piece_ids):
        place = Place([witness])
        entry = say(
            "draft_citation", card=card([witness]), position=place.position, edition=place.edition
        )
        lines.append(f"- `{witness.piece_id}` {escape(entry)}")
    return [Heading(1, CITATIONS_HEADING), Paragraph("\n".join(lines))]
